package engine

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/rote/rote/engine/internal/act"
	"github.com/rote/rote/engine/internal/browser"
	"github.com/rote/rote/engine/internal/match"
	"github.com/rote/rote/engine/internal/observe"
	"github.com/rote/rote/engine/internal/policy"
	"github.com/rote/rote/engine/internal/shape"
	"github.com/rote/rote/flow"
	"github.com/rote/rote/internal/recipe"
)

// useControl finds the step's control and gives it its input.
func (p *pass) useControl(ctx context.Context, at *place) error {
	step := at.step
	control, row, err := p.locate(ctx, at, step.Target, step.Evidence)
	if err != nil {
		return err
	}
	if at.control = match.Describe(control); p.live != nil {
		if err := p.live.beforeInput(ctx, at, &control); err != nil {
			return err
		}
	}
	listing := at.listing
	err = p.refused(ctx, control, p.operate(ctx, at, control))
	if p.grounds(step) && (err == nil || errors.Is(err, errHeld)) {
		step.Evidence, step.Row = p.evidence(control, step.Target, listing), row
		if step.Verb == recipe.Select && control.Role == "radio" {
			step.Evidence = groupEvidence(step.Evidence)
		}
	}
	return err
}

// refused turns the news that a control got no input into a failure that waiting may mend, and clears the way if it can.
func (p *pass) refused(ctx context.Context, control observe.Control, err error) error {
	if altered, ok := errors.AsType[*act.Altered](err); ok {
		p.policy.End()
		if err := p.checkEntries(altered.Changes); err != nil {
			return err
		}
		return notYet{error: flow.Errorf(flow.CodeDrift, "%v.", altered)}
	}
	refusal, ok := errors.AsType[*act.Refusal](err)
	if !ok {
		return err
	}
	p.policy.End()
	if p.obstacle = refusal; refusal.Kind == act.Covered {
		if err := p.clearWay(ctx, refusal.Frame); err != nil {
			return err
		}
	}
	advice := ""
	if refusal.Kind == act.ReadOnly {
		advice = " If it opens a calendar or a list, use `pick` or `select`."
	}
	return notYet{error: flow.Errorf(flow.CodeDrift, "the %s cannot be used: %s.%s", match.Describe(control), p.redactor.Text(refusal.Reason), advice)}
}

// issue gets a ticket for a control on one of the flow's origins.
func (p *pass) issue(ctx context.Context, control observe.Control, needs act.Needs) (*act.Ticket, error) {
	ticket, err := act.Issue(ctx, p.page, control, needs)
	if err == nil && !p.recipe.Allows(ticket.Origin) {
		return nil, flow.Errorf(flow.CodeOriginNotAllowed, "the control is on %s, which is not one of the flow's origins.", ticket.Origin)
	}
	return ticket, err
}

func pointOf(at *recipe.Point) *browser.Point {
	if at == nil {
		return nil
	}
	return &browser.Point{X: float64(at.X), Y: float64(at.Y)}
}

func (p *pass) operate(ctx context.Context, at *place, control observe.Control) error {
	step := at.step
	needs := act.Needs{Editing: step.Verb == recipe.Type || step.Verb == recipe.Clear, Unaimed: step.Verb == recipe.Scroll}
	if step.At != nil && step.Verb != recipe.Drag {
		if needs.At = pointOf(step.At); control.Role != "canvas" {
			return flow.Errorf(flow.CodeDrift, "a point can be clicked only in a canvas, and this is the %s. Name the control itself.", match.Describe(control))
		}
	}
	ticket, err := p.issue(ctx, control, needs)
	if err != nil {
		return err
	}
	at.box = ticket.Box
	switch verb := step.Verb; {
	case verb == recipe.Type, verb == recipe.Clear, verb == recipe.Set:
		return p.enter(ctx, at, control, ticket)
	case step.Mode == recipe.ByValue && !ticket.Native:
		return flow.Errorf(flow.CodeDrift, "only a native list has values to select by. Name the option by its label, or for a field write `type`.")
	case verb == recipe.Check, verb == recipe.Uncheck, verb == recipe.Select && control.Role == "radio":
		return p.tick(ctx, at, control, ticket)
	case verb == recipe.Select && ticket.Native:
		return p.selectNative(ctx, at, control, ticket)
	case verb == recipe.Select:
		return p.selectCustom(ctx, at, control, ticket)
	case verb == recipe.Pick:
		return p.pick(ctx, at, control, ticket)
	}
	if err := p.begin(ctx, at); err != nil {
		return err
	}
	switch step.Verb {
	case recipe.Upload:
		return p.upload(ctx, at, control, ticket)
	case recipe.Hover:
		return ticket.Hover(ctx)
	case recipe.Scroll:
		return ticket.Scroll(ctx, step.Mode)
	case recipe.Drag:
		return p.drag(ctx, at, ticket)
	}
	if control.Role == match.Text && step.Verb != recipe.Download {
		p.expectAnswer(at, inertText, func() (bool, error) { return ticket.Answered(ctx) })
	}
	switch step.Verb {
	case recipe.DoubleClick:
		return ticket.Click(ctx, "left", 2)
	case recipe.RightClick:
		return ticket.Click(ctx, "right", 1)
	}
	return ticket.Click(ctx, "left", 1)
}

const inertText = "the click changed nothing, so the text is probably not a control."

// expectAnswer makes the step fail unless the page reacts to it in some way.
func (p *pass) expectAnswer(at *place, complaint string, answered func() (bool, error)) {
	tabs, dialogs := p.page.Opened(), len(p.page.Dialogs())
	at.verify = func() error {
		changed, err := answered()
		asked := slices.ContainsFunc(p.policy.Passed(), func(r policy.Passed) bool { return r.At.After(at.begun) })
		if err != nil || changed || asked || p.page.Opened() > tabs || len(p.page.Dialogs()) > dialogs {
			return err
		}
		return notYet{error: flow.Errorf(flow.CodeDrift, "%s", complaint)}
	}
}

func (p *pass) tick(ctx context.Context, at *place, control observe.Control, ticket *act.Ticket) error {
	step, checked := at.step, at.step.Verb != recipe.Uncheck
	entry := shape.Entry{Field: control.Field, Text: step.Target.Name, Option: &ticket.Value}
	if step.Verb == recipe.Select {
		entry.Text = step.Value
	} else if !checked {
		entry.Text, entry.Option = "unchecked", new("")
	}
	if entry.Text != "" && step.Target.Row == "" {
		p.noteEntry(at, entry, nil)
	}
	if err := p.begin(ctx, at); err != nil {
		return err
	}
	watch := 0
	if step.Target.Row == "" { // a list may reuse a row's box for another record
		watch = p.watch(at)
	}
	at.verify = func() error { return cmp.Or(ticket.VerifyChecked(ctx, checked, watch), p.verifyEntries(ctx)) }
	return ticket.SetChecked(ctx, checked)
}

func (p *pass) upload(ctx context.Context, at *place, control observe.Control, ticket *act.Ticket) error {
	given := p.files[at.step.Value.Refs()[0]]
	file := act.File{Name: given.Name, MediaType: given.MediaType(), Content: given.Content}
	if control.Role == "file" {
		return ticket.Attach(ctx, file)
	}
	if err := p.page.CatchChoosers(ctx); err != nil {
		return err
	}
	if err := ticket.Click(ctx, "left", 1); err != nil {
		return err
	}
	return p.await(ctx, func() error {
		if asked, err := act.AnswerChooser(ctx, p.page, file); asked || err != nil {
			return err
		}
		return notYet{error: flow.Errorf(flow.CodeDrift, "the %s did not ask for a file.", match.Describe(control))}
	})
}

// drag finds the place to drop on only after it has begun, since some appear only then. If there is none, it never lets go.
func (p *pass) drag(ctx context.Context, at *place, ticket *act.Ticket) error {
	step := at.step
	before, err := ticket.Arrangement(ctx)
	if err == nil {
		err = ticket.Grab(ctx)
	}
	if err != nil {
		return err
	}
	p.expectAnswer(at, "the drag moved nothing, so the page has probably refused it.", func() (bool, error) {
		after, err := ticket.Rearrangement(ctx)
		return after != before, err
	})
	return p.await(ctx, func() error {
		place, _, err := p.locate(ctx, at, step.To, step.ToEvidence)
		if err != nil {
			return err
		}
		drop, err := p.issue(ctx, place, act.Needs{At: pointOf(step.At)})
		if err == nil {
			err = drop.Receive(ctx)
		}
		if refusal, ok := errors.AsType[*act.Refusal](err); ok {
			return notYet{error: flow.Errorf(flow.CodeDrift, "nothing can be dropped on the %s: %s.", match.Describe(place), refusal)}
		}
		if at.control += ", onto " + match.Describe(place); p.grounds(step) {
			step.ToEvidence = p.evidence(place, step.To, nil)
		}
		return err
	})
}
