package engine

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"strings"
	"time"

	"github.com/rote/rote/engine/internal/browser"
	"github.com/rote/rote/engine/internal/observe"
	"github.com/rote/rote/engine/internal/policy"
	"github.com/rote/rote/engine/internal/shape"
	"github.com/rote/rote/flow"
	"github.com/rote/rote/internal/recipe"
	"github.com/rote/rote/internal/words"
)

// place is a step being taken, and what has been seen of it.
type place struct {
	phase  flow.Phase
	number int
	step   *recipe.Step
	// checks judge the step's write; there are none unless it is a write step.
	checks []recipe.Step

	control string
	box     browser.Box
	picture []byte
	// unseen is true for a step of Rote's own, which gets no picture.
	unseen  bool
	outcome *checks
}

func (at *place) writes() bool { return len(at.checks) > 0 }

func (at *place) String() string {
	switch {
	case at.phase == flow.PhaseLogin && at.number == 0:
		return "login, " + at.step.String()
	case at.phase == flow.PhaseLogin:
		return fmt.Sprintf("login step %d, %s", at.number, at.step)
	case at.phase == flow.PhaseCheck:
		return "already_done, " + at.step.String()
	case at.number == 0:
		return at.step.String()
	}
	return fmt.Sprintf("step %d, %s", at.number, at.step)
}

// step takes one step, waits for the page's reaction, and records both.
func (p *pass) step(ctx context.Context, at *place) error {
	limit := p.engine.opts.StepTimeout
	if at.writes() {
		limit = 2*limit + 5*holdTime // finding the control must not use up the wait for its confirm
	}
	stepCtx, cancel := p.clock.limit(ctx, limit, errStepTimeout)
	defer cancel()
	popups := p.page.Popups()
	err := p.perform(stepCtx, at)
	p.policy.End()

	event := flow.Event{Type: flow.EventStep, Phase: at.phase, Step: at.number, Message: at.step.String(), Detail: at.control}
	if err != nil && !errors.Is(err, errHeld) {
		return p.fail(ctx, event, at.String(), err)
	}
	if at.picture == nil && err == nil && p.attended() {
		at.picture = p.picture(ctx, at.box)
	}
	event.Outcome = "done"
	p.log.emit(event, at.picture)
	if p.page.Popups() > popups {
		p.log.note("The step opened another tab. The flow goes on in the first; use `open` to go to the other's address.")
	}
	if err == nil {
		p.logChecks(ctx, at)
	}
	return err
}

// fail records a failed step with a picture of the page, and returns its error with the place in front.
func (p *pass) fail(ctx context.Context, event flow.Event, where string, err error) error {
	failure := *p.asFailure(ctx, err)
	event.Outcome, event.Detail = "failed", failure.Message
	p.log.emit(event, p.snapshot(ctx, browser.Box{}))
	failure.Message = where + ": " + failure.Message
	return &failure
}

func (p *pass) perform(ctx context.Context, at *place) error {
	if !at.step.Acts() {
		return p.look(ctx, at)
	}
	if at.writes() && p.kind == flow.KindLearn {
		if err := p.listenForTimers(ctx); err != nil {
			return err
		}
	}
	if err := p.preparationFault(); err != nil {
		return err
	}
	if err := p.await(ctx, func() error { return p.input(ctx, at) }); err != nil {
		return err
	}
	switch {
	case !at.writes():
		return p.ready(ctx, stepQuiet)
	case p.kind == flow.KindReplay:
		return p.awaitOutcome(ctx, at)
	}
	return p.awaitHeld(ctx)
}

// input gives the page the step's input, at most once.
func (p *pass) input(ctx context.Context, at *place) error {
	switch step := at.step; step.Verb {
	case recipe.Open:
		address, err := step.Value.ExpandURL(p.values)
		if err == nil && (at.writes() || at.number > 0 && len(p.recipe.Writes)+len(step.Writes) > 0) {
			err = p.begin(ctx, at)
		}
		if err != nil {
			return err
		}
		p.page.NoteInput()
		return p.page.Navigate(ctx, address)
	case recipe.Press:
		if err := p.begin(ctx, at); err != nil {
			return err
		}
		return p.page.Press(ctx, string(step.Value))
	default:
		return p.useControl(ctx, at)
	}
}

// begin opens the step's window at the gate. It is the last thing before input.
func (p *pass) begin(ctx context.Context, at *place) (err error) {
	if p.policy.Asking() {
		return notYet{flow.Errorf(flow.CodeUndecided, "a request waits for a decision."), true}
	}
	if at.writes() {
		if err := p.checkEcho(ctx, at); err != nil {
			return err
		}
	}
	clicks := at.step.Verb == recipe.Click || at.step.Verb == recipe.DoubleClick
	if at.picture == nil && !at.unseen && (at.writes() || clicks && p.attended()) {
		at.picture = p.picture(ctx, at.box)
	}
	if picture := at.picture; picture != nil {
		p.latest.Store(&picture)
	}
	w := policy.Window{Write: at.writes(), Shapes: at.step.Writes}
	if at.phase == flow.PhaseSteps {
		w.Step, p.reached = at.number, at.number
	}
	if at.step.Verb == recipe.Upload {
		w.Upload = new(p.files[at.step.Value.Refs()[0]])
	}
	w.Facts = shape.Facts{Values: p.values, Files: p.files, Entries: maps.Clone(p.entries), Records: maps.Clone(p.records), Pins: p.recipe.Pins, Start: p.start}
	if w.Write || w.Upload != nil || len(w.Shapes)+len(p.recipe.Writes) > 0 || p.watched() {
		if err := p.notePage(ctx, &w.Facts); err != nil {
			return err
		}
	}
	if at.writes() {
		if at.outcome, err = p.listen(ctx, at.checks); err != nil {
			return err
		}
	}
	if at.phase != flow.PhaseLogin && p.inputDocument != p.page.Document() {
		p.inputDocument, p.inputAt = p.page.Document(), time.Now()
	}
	p.page.NoteInput()
	p.policy.Begin(w)
	return nil
}

// notePage adds what the page holds to facts. Its addresses, whose names are in brackets, are also taken apart.
func (p *pass) notePage(ctx context.Context, facts *shape.Facts) error {
	held, err := observe.Values(ctx, p.page)
	for place, texts := range maps.Clone(held.Values) {
		for _, text := range texts {
			if strings.HasPrefix(place, "(") {
				shape.AddParts(held.Values, place, text)
			}
		}
	}
	facts.Page, facts.Hidden, facts.Choices = held.Values, held.Hidden, held.Choices
	return err
}

// look takes a step that only reads the page.
func (p *pass) look(ctx context.Context, at *place) error {
	phrase := p.phrase(at.step.Value)
	return p.await(ctx, func() error {
		text, err := observe.Text(ctx, p.page)
		switch lines := phrase.Lines(text); {
		case err != nil:
			return err
		case at.step.Verb == recipe.FailOn && len(lines) > 0:
			return p.siteSays(at.phase, lines[0])
		case at.step.Verb == recipe.WaitFor && len(lines) == 0:
			return notYet{flow.Errorf(flow.CodeTimeout, "the text did not appear within %s.", p.engine.opts.StepTimeout), true}
		}
		return nil
	})
}

func (p *pass) siteSays(phase flow.Phase, line string) *flow.Error {
	code := flow.CodeCheckFailed
	if phase == flow.PhaseLogin {
		code = flow.CodeAuthFailed
	}
	return flow.Errorf(code, "the page says %s.", p.quote(line))
}

func (p *pass) phrase(t recipe.Text) words.Phrase { return words.NewPhrase(t.Pattern(p.values)...) }
