package act

import (
	"context"
	"errors"

	"github.com/rote/rote/engine/internal/browser"
	"github.com/rote/rote/engine/internal/observe"
	"github.com/rote/rote/flow"
)

// Altered says that a click was swallowed, because fields that were typed into changed as they lost the focus.
type Altered struct{ Changes []observe.Change }

func (*Altered) Error() string { return "a field changed as it was left" }

// Click clicks the "left" or "right" button count times.
func (t *Ticket) Click(ctx context.Context, button string, count int) error {
	return t.guarded(ctx, func() error { return t.page.Click(ctx, t.point, button, count) })
}

// guarded gives pointer input that the page script swallows if it arrives anywhere but at the control.
func (t *Ticket) guarded(ctx context.Context, input func() error) error {
	if err := t.ask(ctx, "guardClick"); err != nil {
		return err
	}
	var err error
	for outer := t.frame.Parent; outer != nil && err == nil; outer = outer.Parent {
		err = outer.Call(ctx, new(any), "guardAround")
	}
	if err == nil {
		err = input()
	}
	for frame := t.frame; frame != nil; frame = frame.Parent {
		var outcome struct {
			Missed  bool
			Changes []observe.Change
		}
		switch endErr := given(frame.Call(ctx, &outcome, "endGuard")); {
		case err != nil:
		case endErr != nil:
			err = endErr
		case outcome.Missed:
			err = &Refusal{Reason: "it moved as it was clicked"}
		case len(outcome.Changes) > 0:
			err = &Altered{outcome.Changes}
		}
	}
	return err
}

// Answered reports whether the control's document has changed or gone since it was clicked.
func (t *Ticket) Answered(ctx context.Context) (bool, error) {
	changed := true
	err := t.frame.Call(ctx, &changed, "answeredClick")
	return changed, given(err)
}

// Hover moves the pointer onto the control.
func (t *Ticket) Hover(ctx context.Context) error {
	if err := t.ask(ctx, "take"); err != nil {
		return err
	}
	return t.page.Hover(ctx, t.point)
}

// ReadTip hovers over the control, and reports whether anything had come up once settle returned. A tooltip is then one of its hints.
func (t *Ticket) ReadTip(ctx context.Context, settle func() error) (shown bool, err error) {
	if err = t.frame.Call(ctx, new(any), "beforeTip"); err == nil {
		err = t.Hover(ctx)
	}
	if err == nil {
		err = settle()
	}
	if err == nil {
		err = t.frame.Call(ctx, &shown, "afterTip")
	}
	return shown, err
}

// Arrangement sums up where the control is and what its frame shows. Rearrangement does so again for the same control.
func (t *Ticket) Arrangement(ctx context.Context) (sum string, err error) {
	err = t.frame.Call(ctx, &sum, "arrangement", true)
	return sum, err
}

// Rearrangement is described at Arrangement.
func (t *Ticket) Rearrangement(ctx context.Context) (sum string, err error) {
	err = t.frame.Call(ctx, &sum, "arrangement", false)
	return sum, given(err)
}

// Grab begins to drag the control.
func (t *Ticket) Grab(ctx context.Context) error {
	return t.guarded(ctx, func() error { return t.page.Grab(ctx, t.point) })
}

// Receive drops on the control what has been grabbed.
func (t *Ticket) Receive(ctx context.Context) error {
	if err := t.ask(ctx, "take"); err != nil {
		return err
	}
	if err := t.page.DragTo(ctx, t.point); err != nil {
		return err
	}
	return t.page.Drop(ctx)
}

// SetChecked clicks a checkbox or radio button unless it is as wanted.
func (t *Ticket) SetChecked(ctx context.Context, checked bool) error {
	if t.Doubtful && !checked {
		return flow.Errorf(flow.CodeDrift, "the box is only drawn, and nothing tells whether it is checked. Use `click`, with an `expect` after it.")
	}
	if t.Checked == checked {
		return nil
	}
	return t.Click(ctx, "left", 1)
}

// VerifyChecked checks the outcome of SetChecked, which a page may show a moment later.
func (t *Ticket) VerifyChecked(ctx context.Context, checked bool, watch int) error {
	return t.verify(ctx, watch, func(now observe.State) error {
		if now.Checked != checked {
			return flow.Errorf(flow.CodeDrift, "the click did not change the control.")
		}
		return nil
	})
}

// File is a file to give a page.
type File struct {
	Name, MediaType string
	Content         []byte
}

// Attach gives a file field one file.
func (t *Ticket) Attach(ctx context.Context, f File) error {
	return given(t.give(ctx, "attach", f.Name, f.MediaType, f.Content))
}

// AnswerChooser gives the file to the file dialog that the page has asked for, and reports false if it has not.
func AnswerChooser(ctx context.Context, page *browser.Page, f File) (bool, error) {
	var refusal *Refusal
	asked, err := page.AnswerChooser(ctx, &refusal, "giveFile", f.Name, f.MediaType, f.Content)
	if refusal != nil || errors.Is(err, browser.ErrNavigated) {
		return true, flow.Errorf(flow.CodeDrift, "the page did not take the file.")
	}
	return asked, err
}
