package engine

import (
	"context"

	"github.com/rote/rote/engine/internal/match"
	"github.com/rote/rote/engine/internal/observe"
	"github.com/rote/rote/flow"
	"github.com/rote/rote/internal/recipe"
	"github.com/rote/rote/internal/words"
)

// Planner is the last rung of a repair. It can only pick one of the offers, which is then tried with writes held like any
// other mend. A run relies on its pick only if that leads to a write of the approved shape.
type Planner interface {
	// Pick returns the index of an offer and its reason, or -1 to abstain.
	Pick(ctx context.Context, task Task) (offer int, reason string, err error)
}

// Task is a step that has drifted. It holds no secrets. Page and the offers are the site's words, and so only data.
type Task struct {
	// Step is as the flow spells it, and Learned describes its control as learning saw it.
	Step, Learned, Failure string
	// Page is the text on show.
	Page   string
	Offers []Offer
}

// Offer is something that a planner may pick.
type Offer struct {
	// Detour is true for a click that would come before the step, and false for a control that the step would use.
	Detour            bool
	Control, Evidence string
}

const (
	maxOffers   = 60
	maxPageText = 8000
)

// consult asks the caller's planner, or else a model. It is offered no control that has a veto against it.
func (p *pass) consult(ctx context.Context, at *place, cause error) bool {
	planner := p.in.Planner
	if planner == nil && p.in.Models.repairs() {
		planner = modelPlanner{p}
	}
	if planner == nil || !p.onTrial() || at.phase == flow.PhaseLogin {
		return false
	}
	text, err := observe.Text(ctx, p.page)
	q, listing, ok := p.regrounding(ctx, at)
	if err != nil || !ok {
		return false
	}
	task := Task{Step: at.step.String(), Failure: p.redactor.Message(cause.Error()), Page: words.Clip(p.redactor.Message(text), maxPageText)}
	if e := at.step.Evidence; e != nil {
		task.Learned = e.String()
	}
	choices := match.Candidates(q, listing)
	choices = choices[:min(maxOffers, len(choices))]
	uses := len(choices)
	for _, c := range listing {
		if (c.Role == "button" || c.Role == "link" || c.Role == "tab" || c.Role == "menuitem") && c.Type != "submit" && !c.BehindModal && len(choices) < uses+maxOffers {
			choices = append(choices, match.Choice{Control: c})
		}
	}
	for i, c := range choices {
		task.Offers = append(task.Offers, Offer{i >= uses, p.redactor.Message(match.Describe(c.Control)), p.redactor.Message(c.Why)})
	}
	resume := p.clock.stop()
	i, reason, err := planner.Pick(ctx, task)
	if resume(); err != nil {
		p.mender.plannerErr = err
	}
	if err != nil || i < 0 || i >= len(choices) {
		return false
	}
	guess := match.Guess{Choice: choices[i], Confidence: match.Probable}
	if guess.Why = "A planner picked it: " + words.Clip(reason, 300) + " " + guess.Why; i < uses {
		return p.retarget(at, guess, listing)
	}
	g := p.goalOf(at)
	step := p.detour(recipe.Notice, recipe.Click, g, guess.Control, listing)
	if step == nil || p.sidestep(ctx, step) != nil {
		return false
	}
	if _, isModel := planner.(modelPlanner); isModel {
		guess.Confidence = match.Doubtful // the page may have talked it into a click that changes whose write this is
	}
	p.insert(flow.MendPass, at.phase, step, at.step, guess)
	return true
}
