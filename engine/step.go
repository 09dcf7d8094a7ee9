package engine

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"strings"
	"time"

	"github.com/rote/rote/engine/internal/browser"
	"github.com/rote/rote/engine/internal/match"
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
	// list has the step, unless that is one of Rote's own.
	list []recipe.Step
	// checks judge the step's write; there are none unless it is a write step.
	checks []recipe.Step
	// answers are for the dialogs that it opens.
	answers []recipe.Step
	// looped is true in a loop, and turn counts the times that the step has been taken before.
	looped bool
	turn   int

	// control describes the one that it found, why says on what evidence, and listing has all that it chose from.
	control, why string
	listing      []observe.Control
	box          browser.Box
	picture      shot
	// unseen is true for a step of Rote's own, which gets no picture.
	unseen  bool
	outcome *checks
	// confirmer is the button that the page asks for before it sends the step's write.
	confirmer match.Guess
	// confirmed describes the control that an approver has let a live browser press.
	confirmed string
	// begun is when it was first given input, and document to which.
	begun    time.Time
	document int
	// missedAt is when its control was first found missing, and hovered counts the icons whose tooltips it has read since.
	missedAt time.Time
	hovered  int
	// patient is true in its second round of those.
	patient bool
	// verify, if set, checks its effect once the page has settled.
	verify func() error
	// holds is the answer of a branch's condition, and items are a loop's.
	holds bool
	items []string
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

// limitOf returns the time that a step may take.
func (p *pass) limitOf(at *place) time.Duration {
	limit := p.engine.opts.StepTimeout
	switch {
	case at.step.Seconds > 0:
		return time.Duration(at.step.Seconds) * time.Second
	case at.step.Verb == recipe.Download:
		return 20 * limit // it has limits of its own, for beginning and for stalling
	case at.writes():
		return 2*limit + 5*holdTime // finding the control must not use up the wait for its confirm
	}
	return limit
}

// step takes one step, waits for the page's reaction, and records both.
func (p *pass) step(ctx context.Context, at *place) error {
	stepCtx, cancel := p.clock.limit(ctx, p.limitOf(at), errStepTimeout)
	defer cancel()
	if at.phase == flow.PhaseSteps {
		at.turn = p.turns[at.number]
		p.turns[at.number]++
	}
	p.dismissed, p.choosing, p.obstacle = nil, false, nil
	tabs, dialogs := p.page.Opened(), len(p.page.Dialogs())
	err := p.perform(stepCtx, at)
	p.policy.End()
	if err == nil && at.hovered > 0 {
		_ = observe.ForgetTips(stepCtx, p.page) // the click may have changed them; a page that has gone has none
	}

	event := flow.Event{Type: flow.EventStep, Phase: at.phase, Step: at.number, Message: at.step.String(), Detail: at.control, Why: at.why}
	if err != nil && !errors.Is(err, errHeld) {
		return p.fail(ctx, event, at.String(), err)
	}
	if at.picture == nil && err == nil && p.pictured() && at.turn == 0 && at.step.Verb != recipe.Else {
		at.picture = p.picture(ctx, at.box)
	}
	if event.Outcome = "done"; at.picture != nil {
		event.Pointer = p.pointerOn(at.box)
	}
	p.log.emit(event, at.picture.jpeg())
	if at.step.Acts() {
		p.logDialogs(at, p.page.Dialogs()[dialogs:])
	}
	if p.page.Opened() > tabs && p.attended() && at.step.Mode != recipe.InNewTab && at.step.Verb != recipe.Download {
		p.log.note("The step opened another tab. The flow stays in this one until `switch to the new tab`.")
	}
	if err == nil {
		p.logChecks(ctx, at)
	}
	return err
}

// fail records a failed step with a picture of the page, and returns its error with the place in front.
func (p *pass) fail(ctx context.Context, event flow.Event, where string, err error) error {
	failure := *p.asFailure(ctx, err)
	event.Outcome, event.Detail, event.Why = "failed", failure.Message, ""
	p.log.emit(event, p.snapshot(ctx, browser.Box{}))
	failure.Message = where + ": " + failure.Message
	return &failure
}

func (p *pass) perform(ctx context.Context, at *place) error {
	if err := at.step.CheckValues(p.values); err != nil {
		return flow.Errorf(flow.CodeCheckFailed, "%v.", err)
	}
	if err := p.catchUp(ctx, at); err != nil {
		return err
	}
	if !at.step.Acts() {
		return p.look(ctx, at)
	}
	if at.writes() && p.kind == flow.KindLearn {
		if err := p.listenForTimers(ctx); err != nil {
			return err
		}
	}
	// Whoever drives a live browser has been told of the fault, and must be able to look on the site, or correct a form.
	if err := p.preparationFault(); err != nil && p.live == nil {
		return err
	}
	defer p.page.Expect(nil)
	if at.step.Verb == recipe.Download {
		return p.download(ctx, at)
	}
	return p.act(ctx, at)
}

// act gives the step's input, and waits for what must follow from it.
func (p *pass) act(ctx context.Context, at *place) error {
	if err := p.await(ctx, func() error { return p.input(ctx, at) }); err != nil {
		return err
	}
	switch {
	case at.writes() && p.kind == flow.KindReplay:
		return p.hurry(at, func() error { return p.awaitOutcome(ctx, at) })
	case at.writes():
		return p.awaitHeld(ctx, at)
	}
	if err := p.hurry(at, func() error { return p.ready(ctx, stepQuiet) }); err != nil {
		return err
	}
	if err := p.awaitRecorded(ctx, at); err != nil {
		return err
	}
	return p.await(ctx, func() error {
		if unused := p.page.Unused(); unused > 0 {
			return notYet{error: flow.Errorf(flow.CodeDrift, "no dialog came for `%s`.", at.answers[len(at.answers)-unused])}
		}
		if at.verify == nil {
			return nil
		}
		return at.verify()
	})
}

// input gives the page the step's input, at most once.
func (p *pass) input(ctx context.Context, at *place) error {
	switch step := at.step; {
	case step.Opens():
		return p.openURL(ctx, at)
	case step.Verb == recipe.Back, step.Verb == recipe.Forward, step.Verb == recipe.Reload:
		return p.travel(ctx, at)
	case step.Verb == recipe.Switch:
		return p.switchTab(ctx, at)
	case step.Verb == recipe.CloseTab:
		return p.closeTab(ctx, at)
	case step.Verb == recipe.Press:
		return p.press(ctx, at)
	case step.Verb == recipe.RunScript:
		return p.runScript(ctx, at)
	case step.Verb == recipe.Scroll && step.Target == nil:
		return p.scroll(ctx, at)
	}
	return p.useControl(ctx, at)
}

// begin opens the step's window at the gate. It is the last thing before input.
func (p *pass) begin(ctx context.Context, at *place) (err error) {
	if p.policy.Asking() {
		return notYet{flow.Errorf(flow.CodeUndecided, "a request waits for a decision."), true}
	}
	if at.writes() || at.step.Echo != "" {
		if err := p.checkEcho(ctx, at); err != nil {
			return err
		}
	}
	if at.writes() || len(at.step.Writes) > 0 {
		if err := p.useMends(ctx, true); err != nil {
			return err
		}
	}
	if at.picture == nil && !at.unseen && (at.writes() || at.step.Clicks() && p.pictured() && at.turn == 0) {
		at.picture = p.picture(ctx, at.box)
	}
	if picture := at.picture; picture != nil {
		p.latest.Store(&picture)
	}
	w := policy.Window{Write: at.writes(), Shapes: at.step.Writes, Turn: at.turn}
	if at.phase == flow.PhaseSteps {
		w.Step, p.reached = at.number, at.number
	}
	if at.step.Verb == recipe.Upload {
		w.Upload = new(p.files[at.step.Value.Refs()[0]])
	}
	w.Facts = shape.Facts{Values: maps.Clone(p.values), Derived: p.recipe.Derived(), Files: p.files, Entries: maps.Clone(p.entries), Records: maps.Clone(p.records), Pins: p.recipe.Pins, Start: p.start}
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
	p.expectDialogs(at)
	p.openWindow(at, w)
	return nil
}

// prepare is begin for input that only leads up to the step's own, as opening its list does. It cannot write.
func (p *pass) prepare(at *place) { p.openWindow(at, policy.Window{}) }

func (p *pass) openWindow(at *place, w policy.Window) {
	if at.phase != flow.PhaseLogin && p.inputDocument != p.page.Document() {
		p.inputDocument, p.inputAt = p.page.Document(), time.Now()
	}
	if p.noteInput(); at.begun.IsZero() {
		at.begun, at.document = p.lastInput, p.page.Document()
	}
	p.announce(at)
	p.policy.Begin(w)
}

// announce tells a live browser that requests are the step's from here on.
func (p *pass) announce(at *place) {
	if p.live != nil {
		p.live.publish(at)
	}
}

func (p *pass) noteInput() {
	p.lastInput = time.Now()
	p.page.NoteInput()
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

func (p *pass) siteSays(phase flow.Phase, line string) *flow.Error {
	code := flow.CodeCheckFailed
	if phase == flow.PhaseLogin {
		code = flow.CodeAuthFailed
	}
	return flow.Errorf(code, "the page says %s.", p.quote(line))
}

func (p *pass) phrase(t recipe.Text) words.Phrase { return words.NewPhrase(t.Pattern(p.values)...) }
