package policy

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/rote/rote/engine/internal/gate"
	"github.com/rote/rote/engine/internal/shape"
	"github.com/rote/rote/flow"
	"github.com/rote/rote/internal/recipe"
)

// Decided are the rules that an approver's answers have made.
type Decided struct{ Reads, Ignore []recipe.Rule }

// Decided returns the rules made so far.
func (p *Policy) Decided() (d Decided) {
	p.locked(func() { d = Decided{slices.Clone(p.decided.Reads), slices.Clone(p.decided.Ignore)} })
	return d
}

// Asking reports whether a request waits for an approver.
func (p *Policy) Asking() (asking bool) {
	p.locked(func() { asking = p.asking > 0 })
	return asking
}

// question is a request that only an approver can decide.
type question struct {
	// slot is where it belongs if it is released. Its window is nil before the first step and just after a confirmation.
	slot
	// needed is true if it is, or stands in for, a write that the flow cannot do without.
	needed bool
}

// standsInFor returns the index of an unspent shape that goes where r does and names the same action, or -1.
func (w *Window) standsInFor(r request) int {
	for i, s := range w.Shapes {
		otherAction := slices.ContainsFunc(slices.Concat(s.Query, s.Body), func(f recipe.Field) bool {
			m := r.parsed()
			return shape.NamesAction(f.Name) && f.Source == recipe.Constant &&
				!slices.ContainsFunc(slices.Concat(m.Query, m.Body), func(v shape.Value) bool { return v.Name == f.Name && v.Text == f.Value.Expand(nil) })
		})
		if w.used[i] < s.Count && r.targets(w.Shapes[i:i+1]) && !otherAction {
			return i
		}
	}
	return -1
}

// isNew reports whether a watched run asks about a request that no rule or shape covers.
// What goes to other sites is blocked unasked, unless a write may depend on it.
func (p *Policy) isNew(r request) bool {
	w, known := p.window, p.cfg.Recipe.Background
	return p.cfg.Ask != nil && p.violation == nil && (!p.signIn.active || p.cfg.Live) && !r.coveredBy(known.Timers) && !r.coveredBy(known.Blocked) &&
		!r.coveredBy(p.decided.Ignore) && (r.ours || w != nil && (w.Write || w.Upload != nil) && !w.navigated)
}

// abandonsQuestion reports whether r would take the page away from a request that is being decided.
func (p *Policy) abandonsQuestion(r request) bool {
	return p.asking > 0 && !p.shut && safe(r.method) && r.Navigation()
}

// ask puts a request to the approver, for which rule has counted the run as asking.
func (p *Policy) ask(r request) gate.Verdict {
	p.turn.Lock()
	defer p.turn.Unlock()
	p.mu.Lock()
	defer p.mu.Unlock()
	defer func() { p.asking-- }()
	// The answers that came before its turn may cover it.
	ruled := p.judge(r)
	if q := ruled.question; q != nil {
		open, rule := p.pose(r, *q)
		p.mu.Unlock()
		decision, err := p.cfg.Ask(open, r.Withdrawn)
		p.mu.Lock()
		if err == nil && !slices.Contains(open.Choices, decision) {
			err = flow.Errorf(flow.CodeInvalidRequest, "%q is not one of the choices for %s.", decision, p.Line(r.method, r.URL))
		}
		if err != nil {
			p.keepBack(open.Request, err, true)
			return keepPage(r).Verdict
		}
		ruled = p.obey(r, *q, open.Request, decision, rule)
	}
	return p.follow(r, ruled.Verdict)
}

var number = regexp.MustCompile(`^\d+$`)

// pose words a question, and returns the rule that an answer may make.
func (p *Policy) pose(r request, q question) (flow.Question, recipe.Rule) {
	rule := p.ruleOf(r)
	segments := strings.Split(rule.Path, "/")
	for i, segment := range segments {
		segments[i] = number.ReplaceAllString(segment, "#")
	}
	rule.Path = strings.Join(segments, "/")

	w := p.describe(r, q.slot, flow.WriteHeld)
	open := flow.Question{ID: w.ID, Digest: r.digest(w.ID), Choices: []flow.Decision{flow.DecisionBlock}}
	// A write needs a confirm after it.
	if q.window != nil && (p.cfg.Live || q.window.Step <= slices.Max(append(p.cfg.Recipe.WriteSteps(), 0))) {
		open.Choices = slices.Insert(open.Choices, 0, flow.DecisionRelease)
	}
	if !q.needed {
		open.Rule = p.cfg.Recipe.Line(rule)
		// Before a step's write, only an exact rule would let it pass in a replay.
		usable := rule.Exact() || p.window == nil || !p.window.Write || p.sentAll(p.window)
		if usable && r.graphQL != mutation && p.tellsFromWrites(rule, r) && !p.coversRelease(rule) && !r.coveredBy(p.cfg.Recipe.Writes) {
			open.Choices = append(open.Choices, flow.DecisionRead)
		}
		if p.cfg.Live {
			open.Choices = append(open.Choices, flow.DecisionIgnore)
		}
	}
	switch {
	case q.index >= 0:
		open.Reason = fmt.Sprintf("It is the write of step %d, as it was learned.", w.Step)
	case q.needed && len(w.Differences) > 0:
		open.Reason = fmt.Sprintf("It differs from the write that was learned for step %d.", w.Step)
	case q.window == nil:
		open.Reason = "The page sent it on its own, and the version has no rule for it."
	case p.unlearned(q.window):
		open.Reason = fmt.Sprintf("Step %d sent it. That step's write has not been seen before.", w.Step)
	case slices.ContainsFunc(p.releases, func(sent *Release) bool { return sent.request.sameAddress(r) }):
		open.Reason, w.Differences = fmt.Sprintf("It came after step %d, and goes where a write that has been sent went. It may be the page trying that again.", w.Step), nil
	default:
		open.Reason, w.Differences = fmt.Sprintf("It came after step %d, and the version has no rule for it.", w.Step), nil
	}
	open.Request = w
	return open, rule
}

// coversRelease reports whether a rule would let a write that this run has sent pass as a read.
func (p *Policy) coversRelease(rule recipe.Rule) bool {
	return slices.ContainsFunc(p.releases, func(sent *Release) bool { return sent.request.coveredBy([]recipe.Rule{rule}) })
}

// CoversRelease is coversRelease for a run that has ended.
func (p *Policy) CoversRelease(rule recipe.Rule) (covers bool) {
	p.locked(func() { covers = p.coversRelease(rule) })
	return covers
}

func (p *Policy) obey(r request, q question, w flow.Write, decision flow.Decision, rule recipe.Rule) ruling {
	switch {
	case decision == flow.DecisionRelease:
		return ruling{Verdict: p.release(r, q.slot, w)}
	case decision == flow.DecisionRead:
		p.decided.Reads = append(p.decided.Reads, rule)
		p.note(r, "passed", "an approver marked it as a read")
		return ruling{Verdict: pass}
	case p.cfg.Live && decision == flow.DecisionBlock:
		p.note(r, "blocked", "an approver blocked it")
	case q.needed:
		p.keepBack(w, flow.Errorf(flow.CodeWriteBlocked, "an approver blocked %s %s.", w.Method, w.URL), true)
	default:
		p.decided.Ignore = append(p.decided.Ignore, rule)
		p.note(r, "blocked", "an approver blocked it")
		if p.unlearned(q.window) {
			p.keepBack(w, flow.Errorf(flow.CodeWriteBlocked, "an approver blocked %s %s, and the step sent no other write.", w.Method, w.URL), false)
		}
	}
	return keepPage(r)
}
