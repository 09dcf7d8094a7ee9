package engine

import (
	"context"
	"errors"
	"regexp"
	"slices"
	"strings"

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

var likeThousands = regexp.MustCompile(`^-?[1-9]\d{0,2}\.\d{3}$`)

// watch returns the number under which a later change of the step's field is reported, or 0 for a write step's.
func (p *pass) watch(at *place) int {
	if at.writes() {
		return 0
	}
	p.typed = append(p.typed, at)
	return len(p.typed)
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
	comma := p.reader().WritesComma()
	if param, _ := p.recipe.Param(strings.Join(step.Value.Refs(), " ")); comma && !ticket.Numeric && param.Type == recipe.TypeNumber && likeThousands.MatchString(text) {
		return flow.Errorf(flow.CodeAmbiguous, "in this locale the field may take %s for a number of thousands. Write {{%s as %s}}.", text, param.Name, recipe.DecimalComma)
	}
	p.noteEntry(at, shape.Entry{Field: control.Field, Text: step.Value}, nil)
	if err := p.begin(ctx, at); err != nil {
		return err
	}
	// A field that sends what is typed, or that takes a code, must not be given it twice.
	how := act.Typing{Keys: step.Mode == recipe.KeyByKey, Once: secret || at.writes(), Comma: comma && !ticket.Numeric}
	if secret {
		control.Frame.NoteSecret()
	} else {
		how.Watch = p.watch(at)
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
		if c.Step > len(p.typed) || act.SameEntry(c.Was, c.Now, p.reader().WritesComma()) {
			continue
		}
		if at := p.typed[c.Step-1]; at.step.Verb != recipe.Type && at.step.Verb != recipe.Clear {
			return flow.Errorf(flow.CodeDrift, "the page has undone %s: the control is now %s. If a later step resets it, take that one first.", at, p.quote(c.Now))
		}
		return flow.Errorf(flow.CodeDrift, "the field of %s did not keep what was typed: it now holds %s. If it is a list or a date picker, use `select` or `pick`.",
			p.typed[c.Step-1], p.quote(c.Now))
	}
	return nil
}

// keys is the role recorded for a step that presses a key, whose evidence is only whether a dialog took it.
const keys = "keyboard"

func (p *pass) press(ctx context.Context, at *place) error {
	if p.live != nil {
		if err := p.live.beforeInput(ctx, at, nil); err != nil {
			return err
		}
	}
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
