package engine

import (
	"context"
	"slices"
	"strings"

	"github.com/rote/rote/engine/internal/match"
	"github.com/rote/rote/flow"
	"github.com/rote/rote/internal/flowfile"
	"github.com/rote/rote/internal/recipe"
	"github.com/rote/rote/internal/words"
)

// replan is the top of the ladder. A model plans the steps anew from the one that a trial is stuck at,
// and if that comes to nothing, from the first page. It returns a draft, which trials must then prove like any other.
func (r *repairer) replan(ctx context.Context, d draft, t *trial) (draft, bool) {
	m := t.mender
	if !r.first.in.Models.repairs() || !m.wanted || flow.CodeOf(t.err) != flow.CodeDrift && m.stuck == nil {
		return d, false
	}
	if m.plannerErr != nil {
		m.why += " The model could not be asked: " + m.plannerErr.Error()
		return d, false
	}
	from := len(t.ordered(flow.PhaseSteps))
	if at := m.stuck; at != nil {
		// A name that a value gives may be missing only because there is no such record.
		if from = slices.Index(t.ordered(flow.PhaseSteps), at.step); from < 0 || slices.ContainsFunc(at.step.Places(), func(t recipe.Text) bool { return len(t.Refs()) > 0 }) {
			return d, false
		}
	} else if !strings.HasPrefix(t.err.Error(), "extract ") {
		return d, false
	}
	mended := d.with(t.pass)
	rungs := distinct([]int{from, 0})
	for _, from := range rungs[min(r.replans, len(rungs)):] {
		r.replans++
		end, ok := replannable(mended.recipe.Steps, from)
		if !ok {
			m.why += " No model may plan these steps anew, since they have a guard, a branch, a loop or an earlier write."
			return d, false
		}
		next, err := r.planAnew(ctx, mended, from, end, t.err)
		if err == nil {
			return next, true
		}
		if m.why += " A model found no other way: " + err.Error(); endsAll(err) {
			break
		}
	}
	return d, false
}

// replannable returns the end of the steps that a model may replace: the first write, or the last step. A guard is never dropped.
func replannable(steps []recipe.Step, from int) (end int, ok bool) {
	for i := from; i < len(steps); i++ {
		step := steps[i]
		plain := step.Acts() && step.Verb != recipe.RunScript || step.Answers() || step.Verb == recipe.WaitFor
		if !plain || step.Depth > 0 || len(step.Writes) > 0 && !recipe.IsWrite(steps, i) || slices.ContainsFunc(step.Texts(), recipe.Text.Confidential) {
			return 0, false
		} else if recipe.IsWrite(steps, i) {
			return i + 1 + len(recipe.AnswersOf(steps, i)), true
		}
	}
	return len(steps), true
}

// planAnew has a model replace the draft's steps[from:end].
func (r *repairer) planAnew(ctx context.Context, d draft, from, end int, cause error) (draft, error) {
	old, in := d.recipe, r.first.in
	writes := end < len(old.Steps)
	if in.Journal = nil; in.Observe != nil {
		in.Observe = func(event flow.Event, picture []byte) {
			event.Trial = true
			r.first.in.Observe(event, picture)
		}
	}
	q := &quest{engine: r.first.engine, base: old.Clone(), in: in, purpose: flow.PurposeRepair, task: taskOf(old, from, end, writes), depth: flowfile.DefaultExplore.Depth}
	if q.base.Steps = q.base.Steps[:from]; writes {
		q.base.Extract = nil
	}
	before := old.Clone()
	before.Steps, before.Extract, before.AlreadyDone, before.Pins = before.Steps[:end], q.base.Extract, nil, nil
	q.optional = before.Unused()

	s := q.newScout("")
	s.last = "The recorded steps failed at " + words.Clip(r.first.redactor.Message(cause.Error()), 400)
	s.log.note(map[bool]string{true: "A model learns the flow anew.", false: "A model plans the rest of the flow anew."}[from == 0 && r.replans > 1])
	c, err := s.explore(ctx)
	switch {
	case err != nil:
		return d, err
	case writes != (len(c.checks) > 0):
		return d, flow.Errorf(flow.CodeGoalNotReached, "its steps %s.", map[bool]string{true: "send no write", false: "send a write, and the flow only reads"}[writes])
	}
	c.checks = nil
	short := q.pruned(c)
	steps, err := s.rehearse(ctx, short, writes)
	if err != nil && len(short.moves) < len(c.moves) {
		steps, err = s.rehearse(ctx, c, writes)
	}
	if err != nil {
		return d, err
	}
	next := d.spliced(steps, from, end, writes)
	next.recipe.Ignore, next.recipe.Writes = withRules(next.recipe.Ignore, c.ignore), withRules(next.recipe.Writes, c.writes)
	for i, e := range c.extract {
		if was := old.Extract[i].Describe(old.Origins[0]); e.Describe(old.Origins[0]) != was {
			next.recipe.Extract[i] = e
			next.mends = append(next.mends, mend{Mend: flow.Mend{
				Kind: flow.MendReplan, Phase: flow.PhaseExtract, Step: i + 1, Was: i + 1, Before: was, After: e.Describe(old.Origins[0]), Evidence: "A model answered its question anew.",
			}, confidence: match.Doubtful})
		}
	}
	return next, nil
}

// taskOf says what a model is to do in the place of steps[from:end].
func taskOf(r *recipe.Recipe, from, end int, writes bool) string {
	var b strings.Builder
	if r.Goal != "" {
		b.WriteString(string(r.Goal) + "\n")
	}
	b.WriteString("The site has changed since a flow was recorded on it. ")
	if from < end {
		b.WriteString("Do what these steps did, to the same records and with the same values:\n")
	}
	for _, step := range r.Steps[from:end] {
		b.WriteString("- " + words.Clip(step.String(), 160) + "\n")
	}
	if writes {
		return b.String() + "The last of them made the change."
	}
	return b.String() + "The flow only reads. Get to the page that has its data, and finish."
}

// rehearse takes a course twice, and returns its steps with the evidence on which both passes agree.
func (s *scout) rehearse(ctx context.Context, c course, writes bool) ([]recipe.Step, error) {
	s.course = c
	var seen [2][]recipe.Step
	for i := range seen {
		r := s.recipeSoFar()
		err := s.visit(ctx, r, func(ctx context.Context, p *pass) error {
			err := s.arrive(ctx, p)
			// The write's request is kept back, after which its page may do anything.
			if _, sent := p.keptBackSince(nil); writes && sent && p.reached >= len(r.Steps)-len(c.moves[len(c.moves)-1].steps)+1 {
				return nil
			}
			return err
		})
		if seen[i] = r.Steps[len(s.base.Steps):]; err != nil {
			return nil, err
		}
	}
	shareEvidence(seen[1], seen[0])
	return seen[1], nil
}

// spliced returns the draft with steps in the place of its [from:end]. The write keeps its approved shapes and its checks.
func (d draft) spliced(steps []recipe.Step, from, end int, writes bool) draft {
	next := draft{recipe: d.recipe.Clone(), was: map[flow.Phase][]int{}}
	old, was := next.recipe.Steps, d.was[flow.PhaseSteps]
	// now gives the new number of each old step, or 0.
	now, paired := make([]int, len(old)+1), make([]int, len(steps))
	for i := range old {
		if now[i+1] = i + 1; i >= end {
			now[i+1] += len(steps) - (end - from)
		} else if i >= from {
			now[i+1] = 0
		}
	}
	lastAction := func(steps []recipe.Step) (last int) {
		for i, step := range steps {
			if step.Acts() {
				last = i
			}
		}
		return last
	}
	pair := func(i, j int) { now[i+1], paired[j], steps[j].Added = from+j+1, i+1, old[i].Added }
	if writes {
		i, j := lastAction(old[:end]), lastAction(steps)
		pair(i, j)
		steps[j].Writes, steps[j].Awaits, steps[j].Echo = old[i].Writes, nil, old[i].Echo
	}
	for _, same := range []func(a, b recipe.Step) bool{
		func(a, b recipe.Step) bool { return a.String() == b.String() },
		func(a, b recipe.Step) bool { return a.Enters() && b.Enters() && a.Value == b.Value },
		func(a, b recipe.Step) bool { return a.Verb == b.Verb && !a.Enters() && !a.IsDetour() },
	} {
		for i := from; i < end; i++ {
			for j := range steps {
				if now[i+1] == 0 && paired[j] == 0 && same(old[i], steps[j]) {
					pair(i, j)
				}
			}
		}
	}
	all := slices.Concat(old[:from], steps, old[end:])
	recipe.Renumber(all, func(number int) int { return now[number] })
	for phase, numbers := range d.was {
		next.was[phase] = numbers
	}
	next.recipe.Steps, next.was[flow.PhaseSteps] = all, make([]int, len(all))
	for i := range old {
		if now[i+1] > 0 {
			next.was[flow.PhaseSteps][now[i+1]-1] = was[i]
		}
	}
	for _, m := range d.mends {
		if m.Phase == flow.PhaseSteps && m.Step > 0 {
			if m.Step = now[m.Step]; m.Step == 0 {
				continue
			}
		}
		next.mends = append(next.mends, m)
	}
	note := func(step, number int, before, after string) {
		// An approved shape does not vouch for where another way has led, such as into another company's books.
		next.mends = append(next.mends, mend{Mend: flow.Mend{
			Kind: flow.MendReplan, Phase: flow.PhaseSteps, Step: step, Was: number, Before: before, After: after, Evidence: "A model planned these steps anew.",
		}, confidence: match.Doubtful})
	}
	for j, step := range steps {
		if i := paired[j]; i == 0 {
			note(from+j+1, 0, "", step.String())
		} else if old[i-1].String() != step.String() {
			note(from+j+1, was[i-1], old[i-1].String(), step.String())
		}
	}
	for i := from; i < end; i++ {
		if now[i+1] == 0 && was[i] > 0 {
			note(0, was[i], old[i].String(), "")
		}
	}
	if len(steps) > 0 && !slices.ContainsFunc(next.mends, func(m mend) bool { return m.Kind == flow.MendReplan }) {
		note(from+1, was[paired[0]-1], steps[0].String(), steps[0].String())
	}
	return next
}
