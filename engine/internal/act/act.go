// Package act gives a control its input. Each action spends a ticket, which is
// checked against the live page just before, and verifies its effect after.
package act

import (
	"context"
	"errors"
	"regexp"
	"strings"

	"github.com/rote/rote/engine/internal/browser"
	"github.com/rote/rote/flow"
	"github.com/rote/rote/internal/recipe"
	"github.com/rote/rote/internal/words"
)

// Ticket is the right to one action on one control.
type Ticket struct {
	// Box is where the control is, and Origin that of its document.
	Box     browser.Box
	Origin  string
	Options []Option
	// Value is what a checkbox or radio button sends.
	Value string

	page    *browser.Page
	x, y    float64
	checked bool
	picker  bool
}

// Option is one choice of a list.
type Option struct {
	Label, Value string
	Disabled     bool
}

// Refusal says that no input was given, so that trying again is safe.
type Refusal struct {
	Reason   string
	Disabled bool
}

func (r *Refusal) Error() string { return r.Reason }

// Issue checks that a listed control is present, unchanged, visible, enabled
// and uncovered, and with editing set, that it is not read-only.
func Issue(ctx context.Context, page *browser.Page, ref int, editing bool) (*Ticket, error) {
	var t struct {
		Refusal, Origin, Value    string
		X, Y                      float64
		Box                       browser.Box
		Checked, Picker, Disabled bool
		Options                   []Option
	}
	if err := page.Call(ctx, &t, "ticket", ref, editing); err != nil {
		return nil, err
	}
	if t.Refusal != "" {
		return nil, &Refusal{Reason: t.Refusal, Disabled: t.Disabled}
	}
	return &Ticket{Box: t.Box, Origin: t.Origin, Options: t.Options, Value: t.Value, page: page, x: t.X, y: t.Y, checked: t.Checked, picker: t.Picker}, nil
}

// Click clicks count times.
func (t *Ticket) Click(ctx context.Context, count int) error {
	var missed bool
	if err := t.page.Call(ctx, new(any), "guardClick"); err != nil {
		return notGiven(err)
	}
	if err := t.page.Click(ctx, t.x, t.y, count); err != nil {
		return err
	}
	if err := t.page.Call(ctx, &missed, "clickMissed"); err != nil && !errors.Is(err, browser.ErrNavigated) {
		return err
	}
	if missed {
		return &Refusal{Reason: "it moved as it was clicked"}
	}
	return nil
}

func notGiven(err error) error {
	if errors.Is(err, browser.ErrNavigated) {
		return &Refusal{Reason: "it has left the page"}
	}
	return err
}

// Type replaces the field's text. The focus stays in the field.
func (t *Ticket) Type(ctx context.Context, text string) error {
	var err error
	if t.picker {
		err = t.assign(ctx, text, 0)
	} else {
		err = t.enter(ctx, text)
	}
	if err != nil {
		return err
	}
	return t.verify(ctx, func(now state) error {
		if !sameEntry(text, now.Value) {
			return &Mismatch{Holds: now.Value}
		}
		return nil
	})
}

// Mismatch says that a field did not keep what was typed. Holds may be part of a secret.
type Mismatch struct{ Holds string }

func (*Mismatch) Error() string { return "the field did not keep what was typed" }

func (t *Ticket) enter(ctx context.Context, text string) error {
	var focused bool
	if err := t.page.Call(ctx, &focused, "beginTyping"); err != nil {
		return notGiven(err)
	}
	switch {
	case !focused:
		return &Refusal{Reason: "it does not take the focus"}
	case text == "":
		return t.page.Press(ctx, "Delete")
	}
	return t.page.InsertText(ctx, strings.ReplaceAll(text, "\r\n", "\n"))
}

func (t *Ticket) assign(ctx context.Context, value string, index int) error {
	if err := t.page.Call(ctx, new(any), "assign", value, index); !errors.Is(err, browser.ErrNavigated) {
		return err
	}
	return nil
}

// Attach gives a file field one file.
func (t *Ticket) Attach(ctx context.Context, name, mediaType string, content []byte) error {
	taken := true
	if err := t.page.Call(ctx, &taken, "attach", name, mediaType, content); err != nil && !errors.Is(err, browser.ErrNavigated) {
		return err
	}
	if !taken {
		return flow.Errorf(flow.CodeDrift, "the field did not take the file.")
	}
	return nil
}

// Option returns the option that Select would choose.
func (t *Ticket) Option(label string) (Option, error) {
	index, err := findOption(t.Options, label)
	if err != nil {
		return Option{}, err
	}
	return t.Options[index], nil
}

// Select chooses the option with the label.
func (t *Ticket) Select(ctx context.Context, label string) error {
	index, err := findOption(t.Options, label)
	if err == nil {
		err = t.assign(ctx, "", index)
	}
	if err != nil {
		return err
	}
	return t.verify(ctx, func(now state) error {
		if now.Value != t.Options[index].Value {
			return flow.Errorf(flow.CodeDrift, "the list did not keep the option.")
		}
		return nil
	})
}

func findOption(options []Option, label string) (int, error) {
	for _, fold := range []func(string) string{strings.TrimSpace, words.Fold} {
		found := -1
		for i, o := range options {
			if fold(o.Label) != fold(label) {
				continue
			}
			if found >= 0 && options[found].Value != o.Value {
				return 0, flow.Errorf(flow.CodeAmbiguous, "several different options read %q.", label)
			}
			found = i
		}
		if found >= 0 && options[found].Disabled {
			return 0, &Refusal{Reason: "the option " + recipe.Quote(label) + " is disabled"}
		} else if found >= 0 {
			return found, nil
		}
	}
	var labels []string
	for _, o := range options {
		labels = append(labels, o.Label)
	}
	return 0, &Refusal{Reason: "it has no option " + recipe.Quote(label) + ". Nearest: " + recipe.QuoteAll(words.Nearest(label, labels, 5))}
}

// SetChecked clicks a checkbox or radio button unless it is as wanted.
func (t *Ticket) SetChecked(ctx context.Context, checked bool) error {
	if t.checked == checked {
		return nil
	}
	if err := t.Click(ctx, 1); err != nil {
		return err
	}
	return t.verify(ctx, func(now state) error {
		if now.Checked != checked {
			return flow.Errorf(flow.CodeDrift, "the click did not change the control.")
		}
		return nil
	})
}

type state struct {
	Value   string
	Checked bool
}

// verify checks the control's state, unless the input made the page replace it.
func (t *Ticket) verify(ctx context.Context, check func(state) error) error {
	var now *state
	if err := t.page.Call(ctx, &now, "readBack"); err != nil && !errors.Is(err, browser.ErrNavigated) {
		return err
	}
	if now == nil {
		return nil
	}
	return check(*now)
}

var (
	grouped = regexp.MustCompile(`^-?(\d+|\d{1,3}(,\d{3})+)(\.\d+)?$`)
	spacing = regexp.MustCompile(`[\s()/]|\b-`)
)

// sameEntry allows for a field that changes how a value looks, but not what it is.
func sameEntry(typed, holds string) bool {
	if grouped.MatchString(typed) && grouped.MatchString(holds) && !strings.HasPrefix(typed, "00") {
		plain := strings.NewReplacer(",", "").Replace
		return recipe.Number(plain(typed)).Cmp(recipe.Number(plain(holds))) == 0
	}
	return strings.EqualFold(spacing.ReplaceAllString(words.Fold(typed), ""), spacing.ReplaceAllString(words.Fold(holds), ""))
}
