package service

import (
	"maps"

	"github.com/rote/rote/flow"
)

// numbering gives, for each number under which a run may release a write, its step in the approved version. A
// repair renumbers steps but keeps the order of writes, and the journal must know a write under any of its numbers.
type numbering map[int]int

// numberingOf needs a version that does not exceed the approved one, and so has the same writes.
func numberingOf(v, approved *flow.Version) numbering {
	n, own := numbering{}, shapedSteps(approved)
	for i, step := range shapedSteps(v) {
		n[step] = own[i]
	}
	return n
}

// with adds the numbers of a repair that is taken up after a write. The run may go on under either, so none may stand for two writes.
func (n numbering) with(next numbering) (numbering, error) {
	for step, own := range next {
		if earlier, ok := n[step]; ok && earlier != own {
			return nil, flow.Errorf(flow.CodeNotApproved, "the repair needs approval: the run has already written, and it gives step %d to another write.", step)
		}
	}
	maps.Copy(next, n)
	return next, nil
}

func shapedSteps(v *flow.Version) (numbers []int) {
	for i, step := range recipeOf(v).Steps {
		if len(step.Writes) > 0 {
			numbers = append(numbers, i+1)
		}
	}
	return numbers
}

// journalStep returns the step under which a write is journaled.
func (c *Claim) journalStep(step int) (int, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if own, ok := c.numbering[step]; ok {
		return own, nil
	} else if c.numbering != nil && !c.Watched {
		return 0, flow.Errorf(flow.CodeNotApproved, "step %d of the run's repair has no approved write.", step)
	}
	return step, nil
}
