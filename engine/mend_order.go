package engine

import (
	"context"
	"slices"

	"github.com/rote/rote/engine/internal/match"
	"github.com/rote/rote/flow"
	"github.com/rote/rote/internal/recipe"
)

func fills(step *recipe.Step) bool {
	return step.Target != nil && step.Target.Row == "" && (step.Enters() || slices.Contains([]recipe.Verb{recipe.Check, recipe.Uncheck, recipe.Clear}, step.Verb))
}

// movable returns the steps that follow one and may change places with it: those that fill a form in or turn its pages, up to its write.
func movable(at *place) (later []*place) {
	for i := at.number; at.phase == flow.PhaseSteps && at.step.Depth == 0 && i < len(at.list); i++ {
		next := placeOf(at.phase, at.list, i)
		if step := next.step; step.Depth > 0 || len(next.answers)+len(next.checks)+len(step.Writes) > 0 || step.Added != "" ||
			!fills(step) && (step.Verb != recipe.Click || step.Target.Row != "") {
			break
		}
		later = append(later, next)
	}
	return later
}

// noteLaterSteps remembers which fields were on show before a click, in case they have moved to the page that it leaves.
func (p *pass) noteLaterSteps(at *place) {
	if at.step.Verb != recipe.Click {
		return
	}
	for _, later := range movable(at) {
		if step := later.step; fills(step) && step.Evidence != nil && step.Target.CSS == "" {
			if guess := match.Reground(p.query(step, step.Target, step.Evidence), at.listing); guess.Anchored && guess.Confidence == match.Sure {
				if p.mender.seenBefore == nil {
					p.mender.seenBefore = map[*recipe.Step]*recipe.Step{}
				}
				p.mender.seenBefore[step] = at.step
			}
		}
	}
}

// reorder follows a form whose fields or pages come in another order. Only a write can show that nothing was left out by that.
func (p *pass) reorder(ctx context.Context, at *place) bool {
	if !p.onTrial() || !fills(at.step) {
		return false
	}
	if click := p.mender.seenBefore[at.step]; click != nil {
		p.put(at.phase, at.step, click)
		p.noteMend(flow.MendOrder, at.phase, at.step, at.step.String(), match.Probable, "Its field is now on show before `"+click.String()+"`, and not after it.")
		p.mender.again = true
		return true
	}
	waiting := slices.DeleteFunc(movable(at), func(later *place) bool { return p.early[later.step] })
	var taken []*recipe.Step
	for goal := p.goalOf(at); len(taken) == 0 || !goal.reached(ctx); {
		// What can be filled in on this page comes before the click that leaves it. Clicks keep their order.
		i := slices.IndexFunc(waiting, func(later *place) bool { return fills(later.step) && p.goalOf(later).reached(ctx) })
		if i < 0 {
			if i = slices.IndexFunc(waiting, func(later *place) bool { return !fills(later.step) }); i < 0 || !p.goalOf(waiting[i]).reached(ctx) {
				return false
			}
		}
		later := waiting[i]
		if waiting = slices.Delete(waiting, i, i+1); p.take(ctx, later) != nil {
			return false
		}
		p.early[later.step], taken = true, append(taken, later.step)
	}
	for _, step := range taken {
		p.put(at.phase, step, at.step)
		p.noteMend(flow.MendOrder, at.phase, step, step.String(), match.Probable, "The control of `"+at.step.String()+"` can now be used only after this step.")
	}
	return true
}
