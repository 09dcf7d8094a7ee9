package engine

import (
	"context"
	"slices"

	"github.com/rote/rote/engine/internal/act"
	"github.com/rote/rote/engine/internal/match"
	"github.com/rote/rote/engine/internal/observe"
	"github.com/rote/rote/flow"
	"github.com/rote/rote/internal/recipe"
)

// How a run takes the steps that a repair has added.

// sought finds a step's control without leaving a trace in its place.
func (p *pass) sought(ctx context.Context, at *place) (observe.Control, error) {
	look := &place{phase: flow.PhaseExtract, step: at.step, unseen: true}
	control, _, err := p.locate(ctx, look, at.step.Target, at.step.Evidence)
	return control, err
}

// usable reports whether a step's control is on the page, and whether it could be given input now.
func (p *pass) usable(ctx context.Context, at *place) (found, usable bool) {
	control, err := p.sought(ctx, at)
	if err != nil {
		return false, false
	}
	_, err = p.issue(ctx, control, act.Needs{})
	return true, err == nil
}

// takeDetour takes a step that opens a menu or passes a notice, unless the flow can go on without it. Nothing unsafe that it sends leaves.
func (p *pass) takeDetour(ctx context.Context, at *place) error {
	stepCtx, cancel := p.stepTime(ctx)
	defer cancel()
	needed := false
	err := p.await(stepCtx, func() error {
		waits := false
		for i := at.number; i < len(at.list) && at.list[i].Target != nil; i++ {
			if _, usable := p.usable(stepCtx, placeOf(at.phase, at.list, i)); usable && !at.list[i].IsDetour() {
				return nil
			} else if waits = !usable; !at.list[i].IsDetour() || usable {
				break
			}
		}
		control, err := p.sought(stepCtx, at)
		if needed = err == nil && control.Disclosure != "open"; !waits {
			return nil
		}
		return err
	})
	if code := flow.CodeOf(err); err != nil && !slices.Contains([]flow.Code{flow.CodeDrift, flow.CodeAmbiguous, flow.CodeRecordNotFound}, code) {
		return p.fail(ctx, flow.Event{Type: flow.EventStep, Phase: at.phase, Step: at.number, Message: at.step.String()}, at.String(), err)
	}
	if !needed {
		p.log.emit(flow.Event{Type: flow.EventStep, Phase: at.phase, Step: at.number, Message: at.step.String(), Outcome: "done", Detail: "not needed this time"}, nil)
		return nil
	}
	p.policy.SetDismissing(true)
	defer p.policy.SetDismissing(false)
	return p.step(ctx, at)
}

// guardConfirmation keeps a run from confirming past a warning, on a page that a repair has found and no author has put a check on.
func (p *pass) guardConfirmation(ctx context.Context, at *place) error {
	next := at.number + len(at.answers)
	leads := next < len(at.list) && at.list[next].Added == recipe.Confirmation
	if !leads && at.step.Added != recipe.Confirmation {
		return nil
	}
	text, err := observe.Text(ctx, p.page)
	if warning := p.warningIn(newLines(p.textBefore, text)); err == nil && at.step.Added == recipe.Confirmation && warning != "" {
		err = flow.Errorf(flow.CodeCheckFailed, "the page warns %s, so nothing was confirmed.", p.quote(warning))
	}
	if p.textBefore = text; err != nil {
		return p.fail(ctx, flow.Event{Type: flow.EventStep, Phase: at.phase, Step: at.number, Message: at.step.String()}, at.String(), err)
	}
	return nil
}

// warningIn returns the first line that warns in other words than those which the run has entered itself, or "".
func (p *pass) warningIn(lines []string) string {
	for _, line := range lines {
		if match.Warns(p.withoutValues(line, "")) {
			return line
		}
	}
	return ""
}
