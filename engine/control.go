package engine

import (
	"context"
	"errors"
	"slices"

	"github.com/rote/rote/engine/internal/act"
	"github.com/rote/rote/engine/internal/browser"
	"github.com/rote/rote/engine/internal/match"
	"github.com/rote/rote/engine/internal/observe"
	"github.com/rote/rote/engine/internal/shape"
	"github.com/rote/rote/flow"
	"github.com/rote/rote/internal/recipe"
)

// useControl finds the step's control and gives it its input.
func (p *pass) useControl(ctx context.Context, at *place) error {
	control, row, err := p.find(ctx, at)
	if err != nil {
		return err
	}
	at.control = match.Describe(control)
	err = p.operate(ctx, at, control)
	if refusal, ok := errors.AsType[*act.Refusal](err); ok {
		p.policy.End()
		return notYet{error: flow.Errorf(flow.CodeDrift, "the %s cannot be used: %s.", at.control, refusal)}
	}
	if (p.kind == flow.KindLearn || p.watched() && at.step.Evidence == nil) && (err == nil || errors.Is(err, errHeld)) {
		at.step.Evidence, at.step.Row = p.evidence(control, at.step.Target), row
	}
	return err
}

// evidence leaves out what holds only for the parameters that learning happened to use.
func (p *pass) evidence(control observe.Control, t *recipe.Target) *recipe.Evidence {
	e := match.EvidenceOf(control, p.redactor)
	if t != nil && len((t.Name+t.CSS+t.Section).Refs()) > 0 {
		return &recipe.Evidence{Role: e.Role}
	}
	if t != nil && t.Row != "" {
		return &recipe.Evidence{Role: e.Role, Field: e.Field}
	}
	if p.watched() {
		e.Label, e.Section, e.Link = "", "", "" // one sighting cannot tell the page's words from its record's
	}
	if t != nil && t.Name != "" {
		e.Label = "" // the step itself says it
	}
	for _, param := range p.recipe.Params {
		for _, clue := range []*string{&e.Label, &e.Section, &e.Link, &e.Form} {
			if match.Mentions(*clue, p.values[param.Name]) {
				*clue = ""
			}
		}
	}
	return &e
}

// find returns the control that a step means, and where its record shows its key if it has one.
func (p *pass) find(ctx context.Context, at *place) (observe.Control, *recipe.RowEvidence, error) {
	step := at.step
	q := match.Query{Verb: step.Verb, Evidence: step.Evidence, Redactor: p.redactor}
	css := ""
	if t := step.Target; t != nil {
		q.Name, q.Section, css = t.Name.Expand(p.values), t.Section.Expand(p.values), t.CSS.ExpandCSS(p.values)
	}
	controls, err := observe.Controls(ctx, p.page, css)
	if _, thrown := errors.AsType[browser.ScriptError](err); thrown && css != "" {
		return observe.Control{}, nil, flow.Errorf(flow.CodeInvalidFlow, "%q is not a CSS selector.", css)
	} else if err != nil {
		return observe.Control{}, nil, err
	}
	if step.Target == nil {
		controls = slices.DeleteFunc(controls, func(c observe.Control) bool { return !c.Focused || c.Role != "textbox" })
		if len(controls) == 0 {
			return observe.Control{}, nil, notYet{error: flow.Errorf(flow.CodeDrift, "no text field has the focus. Name one with `into`.")}
		}
	}
	if step.Target != nil && step.Target.Row != "" {
		return p.findInRow(ctx, at, q, controls)
	}
	control, err := match.Find(q, controls)
	if err != nil {
		return control, nil, notYet{error: err}
	}
	if step.Target != nil && len(step.Target.Name.Refs()) > 0 && step.Verb != recipe.Check && step.Verb != recipe.Type {
		err = p.noteRecord(ctx, at, step.Target.Name, -1, control)
	}
	return control, nil, err
}

func (p *pass) operate(ctx context.Context, at *place, control observe.Control) error {
	step := at.step
	ticket, err := act.Issue(ctx, p.page, control.Ref, step.Verb == recipe.Type)
	if err != nil {
		return err
	}
	if !p.recipe.Allows(ticket.Origin) {
		return flow.Errorf(flow.CodeOriginNotAllowed, "the control is on %s, which is not one of the flow's origins.", ticket.Origin)
	}
	at.box = ticket.Box
	text, err := p.textToType(ctx, at, control, ticket.Origin)
	if err != nil {
		return err
	}
	if err := p.noteEntry(at, control, ticket, text); err != nil {
		return err
	}
	if err := p.begin(ctx, at); err != nil {
		return err
	}
	switch step.Verb {
	case recipe.Type:
		return p.explainMismatch(ticket.Type(ctx, text), step, control)
	case recipe.Select:
		return ticket.Select(ctx, text)
	case recipe.Check, recipe.Uncheck:
		return ticket.SetChecked(ctx, step.Verb == recipe.Check)
	case recipe.Upload:
		file := p.files[step.Value.Refs()[0]]
		return ticket.Attach(ctx, file.Name, file.MediaType(), file.Content)
	case recipe.DoubleClick:
		return ticket.Click(ctx, 2)
	default:
		return ticket.Click(ctx, 1)
	}
}

// noteEntry checks and records what a step is about to enter, for the gate to recognise.
func (p *pass) noteEntry(at *place, control observe.Control, ticket *act.Ticket, text string) error {
	step := at.step
	entry := shape.Entry{Field: control.Field, Text: step.Value}
	if step.Verb == recipe.Select {
		option, err := ticket.Option(text)
		if err != nil {
			return err
		}
		entry.Option = &option.Value
	}
	if step.Verb == recipe.Check && step.Target.Name != "" && step.Target.Row == "" {
		entry.Text, entry.Option = step.Target.Name, &ticket.Value
	} else if step.Verb == recipe.Uncheck && step.Target.Row == "" {
		entry.Text, entry.Option = "unchecked", new("")
	}
	switch {
	case at.phase == flow.PhaseSteps && (step.Verb == recipe.Type || entry.Option != nil):
		p.entries[at.number], p.options[at.number] = entry, ticket.Options
	}
	return nil
}

func (p *pass) explainMismatch(err error, step *recipe.Step, control observe.Control) error {
	mismatch, ok := errors.AsType[*act.Mismatch](err)
	switch {
	case !ok:
		return err
	case control.Password || isSecret(step.Value): // a part of a secret would escape redaction
		return flow.Errorf(flow.CodeDrift, "%v.", mismatch)
	}
	return flow.Errorf(flow.CodeDrift, "%v: it holds %s.", mismatch, p.quote(mismatch.Holds))
}
