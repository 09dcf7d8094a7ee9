package engine

import (
	"cmp"
	"context"
	"slices"

	"github.com/rote/rote/engine/internal/match"
	"github.com/rote/rote/flow"
	"github.com/rote/rote/internal/recipe"
)

// mender holds what one pass has mended. Words and evidence are changed in the pass's recipe.
// Steps are added and moved only in a list apart, since the gate and the journal go by their numbers.
type mender struct {
	// trial is true for a pass that holds its writes to try a repair. Any other mends only after a write, when it cannot start over.
	trial bool
	// use is asked before a replay relies on its mends. Before a write, the gate is about to prove them.
	use  func(ctx context.Context, p *pass, beforeWrite bool) error
	used int

	mends []mend
	order map[flow.Phase][]*recipe.Step
	// demoted are the write steps whose write now comes with a step after them.
	demoted []*recipe.Step
	// seenBefore gives, for a step, the click before which its control was on show.
	seenBefore map[*recipe.Step]*recipe.Step

	// wanted is true once the pass has met drift of a kind that can be mended, and cause is the first such.
	wanted bool
	cause  error
	// again is true if the mends take effect only in another pass. Unproved is true if no pass can try them before an approval.
	again, unproved bool
	// why says what came nearest for the drift that was not mended.
	why string
	// stuck is the step whose drift was not mended, and plannerErr why a planner gave no answer.
	stuck      *place
	plannerErr error
	// alarm is a failure that must be reported in the place of the drift.
	alarm error
}

// mend is a flow.Mend whose step has no number yet.
type mend struct {
	flow.Mend
	step       *recipe.Step
	confidence match.Confidence
}

func (p *pass) onTrial() bool { return p.mender != nil && p.mender.trial }

// mayMend notes drift that a mend could answer, and reports whether this pass is the one to try.
func (p *pass) mayMend(ctx context.Context, err error) bool {
	m := p.mender
	if m == nil || ctx.Err() != nil || p.policy.Err() != nil || p.shown().Status >= 400 {
		return false
	}
	m.wanted, m.cause = true, cmp.Or(m.cause, err)
	return m.trial || len(p.policy.Releases()) > 0
}

// useMends lets a replay go on with what it has mended, or says why it may not.
func (p *pass) useMends(ctx context.Context, beforeWrite bool) error {
	m := p.mender
	if m == nil || m.trial || len(m.mends) == m.used {
		return nil
	}
	m.used = len(m.mends)
	return m.use(ctx, p, beforeWrite)
}

// noteMend records the change of a step, which is as given in before.
func (p *pass) noteMend(kind flow.MendKind, phase flow.Phase, step *recipe.Step, before string, confidence match.Confidence, evidence string) {
	p.addMend(mend{flow.Mend{Kind: kind, Phase: phase, Before: before, After: step.String(), Evidence: evidence}, step, confidence})
}

func (p *pass) addMend(m mend) {
	m.Evidence = p.redactor.Message(m.Evidence)
	p.mender.mends = append(p.mender.mends, m)
	p.log.emit(flow.Event{Type: flow.EventNote, Message: "Trying `" + m.After + "`.", Why: m.Evidence}, nil)
}

// stepsOf returns the list of a phase's steps, or nil. Data is read after the flow's own.
func stepsOf(r *recipe.Recipe, phase flow.Phase) *[]recipe.Step {
	switch {
	case phase == flow.PhaseLogin && r.Login != nil:
		return &r.Login.Steps
	case phase == flow.PhaseCheck && r.AlreadyDone != nil:
		return &r.AlreadyDone.Steps
	case phase == flow.PhaseSteps:
		return &r.Steps
	}
	return nil
}

var stepPhases = []flow.Phase{flow.PhaseLogin, flow.PhaseCheck, flow.PhaseSteps}

// ordered returns the steps of a phase as the mends have left them.
func (p *pass) ordered(phase flow.Phase) (steps []*recipe.Step) {
	if steps = p.mender.order[phase]; steps != nil {
		return steps
	}
	list := *stepsOf(p.recipe, phase)
	for i := range list {
		steps = append(steps, &list[i])
	}
	return steps
}

// put places a step, which may be new, before another, or with nil at the end.
func (p *pass) put(phase flow.Phase, step, before *recipe.Step) {
	steps := slices.DeleteFunc(p.ordered(phase), func(s *recipe.Step) bool { return s == step })
	at := slices.Index(steps, before)
	if at < 0 {
		at = len(steps)
	}
	if p.mender.order == nil {
		p.mender.order = map[flow.Phase][]*recipe.Step{}
	}
	p.mender.order[phase] = slices.Insert(steps, at, step)
}

// insert adds a step before another, unless an earlier turn of a loop has.
func (p *pass) insert(kind flow.MendKind, phase flow.Phase, step, before *recipe.Step, guess match.Guess) {
	steps := p.ordered(phase)
	for i := slices.Index(steps, before) - 1; i >= 0 && steps[i].Added != ""; i-- {
		if steps[i].String() == step.String() && slices.ContainsFunc(p.mender.mends, func(m mend) bool { return m.step == steps[i] }) {
			return
		}
	}
	p.put(phase, step, before)
	p.noteMend(kind, phase, step, "", guess.Confidence, guess.Why)
}

// draft is a repair in the making.
type draft struct {
	recipe *recipe.Recipe
	mends  []mend
	// was gives, for each step of a phase, its number in the version that failed, or 0. A phase that it lacks is as it was.
	was map[flow.Phase][]int
}

// with returns the draft as a pass over it has mended it.
func (d draft) with(p *pass) draft {
	next := draft{recipe: p.recipe.Clone(), mends: slices.Clone(d.mends), was: map[flow.Phase][]int{}}
	fresh := slices.Clone(p.mender.mends)
	for _, phase := range stepPhases {
		if stepsOf(p.recipe, phase) == nil {
			continue
		}
		old, order := *stepsOf(p.recipe, phase), p.ordered(phase)
		now := func(number int) int {
			if number > len(old) {
				return number + len(order) - len(old) // the check after the login's steps
			}
			return 1 + slices.Index(order, &old[number-1])
		}
		steps, was := make([]recipe.Step, len(order)), make([]int, len(order))
		for i, step := range order {
			if steps[i] = *step; slices.Contains(p.mender.demoted, step) {
				steps[i].Writes = nil
			}
		}
		for i := range old {
			if was[now(i+1)-1] = i + 1; d.was[phase] != nil {
				was[now(i+1)-1] = d.was[phase][i]
			}
		}
		*stepsOf(next.recipe, phase), next.was[phase] = (&recipe.Recipe{Steps: steps}).Clone().Steps, was
		recipe.Renumber(*stepsOf(next.recipe, phase), now)
		for i, m := range next.mends {
			if m.Phase == phase && m.Step > 0 {
				next.mends[i].Step = now(m.Step)
			}
		}
		for i, m := range fresh {
			if at := slices.Index(order, m.step); at >= 0 {
				fresh[i].Step, fresh[i].Was, fresh[i].step = at+1, was[at], nil
			} else if m.step == nil && m.Phase == phase && m.Step > len(old) {
				fresh[i].Step = now(m.Step)
			}
		}
	}
	next.mends = append(next.mends, fresh...)
	return next
}
