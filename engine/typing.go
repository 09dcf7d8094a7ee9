package engine

import (
	"context"
	"errors"
	"slices"

	"github.com/rote/rote/engine/internal/act"
	"github.com/rote/rote/engine/internal/observe"
	"github.com/rote/rote/engine/internal/shape"
	"github.com/rote/rote/flow"
	"github.com/rote/rote/internal/recipe"
)

// noteEntry records what a step is about to enter and what it was offered, for the gate to recognise.
func (p *pass) noteEntry(at *place, entry shape.Entry, offered []act.Option) {
	if at.phase == flow.PhaseSteps {
		p.entries[at.number], p.options[at.number] = entry, offered
	}
}

// enter gives a field or a slider the step's value.
func (p *pass) enter(ctx context.Context, at *place, control observe.Control, ticket *act.Ticket) error {
	step := at.step
	secret := control.Password || isSecret(step.Value)
	if secret && slices.Contains(p.scripted, p.page.Document()) {
		return flow.Errorf(flow.CodeSecretUnavailable, "a script of the flow's has run in this document, so no secret may be typed in it.")
	}
	text, err := p.textToType(ctx, at, control, ticket.Origin)
	if err != nil {
		return err
	}
	p.noteEntry(at, shape.Entry{Field: control.Field, Text: step.Value}, nil)
	if err := p.begin(ctx, at); err != nil {
		return err
	}
	// A field that sends what is typed, or that takes a code, must not be given it twice.
	how := act.Typing{Keys: step.Mode == recipe.KeyByKey, Once: secret || at.writes()}
	if secret {
		control.Frame.NoteSecret()
	} else if !at.writes() {
		p.typed = append(p.typed, at)
		how.Watch = len(p.typed)
	}
	at.verify = func() error { return p.verifyEntries(ctx) }
	if step.Verb == recipe.Set {
		err = ticket.Slide(ctx, text)
	} else {
		err = ticket.Type(ctx, text, how)
	}
	mismatch, ok := errors.AsType[*act.Mismatch](err)
	switch {
	case !ok:
		return err
	case secret: // a part of a secret would escape redaction
		return flow.Errorf(flow.CodeDrift, "%v.", mismatch)
	case step.Verb == recipe.Set:
		return flow.Errorf(flow.CodeDrift, "the slider does not stop at %s. It came to %s.", text, p.quote(mismatch.Holds))
	}
	return flow.Errorf(flow.CodeDrift, "%v: it holds %s.", mismatch, p.quote(mismatch.Holds))
}

// verifyEntries makes sure that the fields which have been typed into since the last click still hold their values.
func (p *pass) verifyEntries(ctx context.Context) error {
	changes, err := observe.ChangedEntries(ctx, p.page)
	if err != nil {
		return err
	}
	return p.checkEntries(changes)
}

func (p *pass) checkEntries(changes []observe.Change) error {
	for _, c := range changes {
		if !act.SameEntry(c.Was, c.Now) && c.Step <= len(p.typed) {
			return flow.Errorf(flow.CodeDrift, "the field of %s did not keep what was typed: it now holds %s. If it is a list or a date picker, use `select` or `pick`.",
				p.typed[c.Step-1], p.quote(c.Now))
		}
	}
	return nil
}

// keys is the role recorded for a step that presses a key, whose evidence is only whether a dialog took it.
const keys = "keyboard"

func (p *pass) press(ctx context.Context, at *place) error {
	step := at.step
	dialog, err := observe.DialogHasKeys(ctx, p.page)
	if err != nil {
		return err
	}
	layer := recipe.OnPage
	if dialog {
		layer = recipe.InDialog
	}
	if e := step.Evidence; e != nil && e.Layer == recipe.OnPage && dialog {
		// Dismissing it would take the focus from where the key was meant to go.
		return notYet{error: flow.Errorf(flow.CodeDrift, "a dialog that learning never saw is open, and would take the key.")}
	} else if e != nil && e.Layer == recipe.InDialog && !dialog {
		return notYet{error: flow.Errorf(flow.CodeDrift, "the key was learned for a dialog, and none is open.")}
	}
	if err := p.verifyEntries(ctx); err != nil {
		return err
	}
	if step.Value == "Tab" || step.Value == "Shift+Tab" {
		at.verify = func() error { return p.verifyEntries(ctx) }
	} else if err := observe.ForgetEntries(ctx, p.page); err != nil { // what any other key does to a field is meant
		return err
	}
	if err := p.begin(ctx, at); err != nil {
		return err
	}
	if p.grounds(step) {
		step.Evidence = &recipe.Evidence{Role: keys, Layer: layer}
	}
	return p.page.Press(ctx, string(step.Value))
}
