// Package act gives a control its input. Each action spends a ticket, which is
// checked against the live page just before, and verifies its effect after.
package act

import (
	"context"
	"errors"

	"github.com/rote/rote/engine/internal/browser"
	"github.com/rote/rote/engine/internal/observe"
)

// Ticket is the right to one action on one control.
type Ticket struct {
	// Box is where the control is, and Origin that of its document.
	Box    browser.Box
	Origin string
	// Options are those of a native list. Native is false if a widget is drawn in its place.
	Options          []Option
	Native, Multiple bool
	// Value is what a checkbox or radio button sends.
	Value string
	// Doubtful is true for one that is only drawn, and may be checked although it does not look so.
	Checked, Doubtful bool
	// Entry is "picker", "editor" or "boxes" for a field that takes text in a way of its own.
	Entry string
	// Numeric is true for a field whose value is a number with a decimal point, whatever it shows.
	Numeric bool

	page  *browser.Page
	frame *browser.Frame
	point browser.Point
}

// The kinds of refusal that a caller may act on.
const (
	Disabled = "disabled"
	ReadOnly = "read-only"
	Covered  = "covered"
)

// Refusal says that no input was given, so that trying again is safe.
type Refusal struct {
	Reason string `json:"refusal"`
	Kind   string
	// Frame is where it was refused.
	Frame *browser.Frame `json:"-"`
}

func (r *Refusal) Error() string { return r.Reason }

// Needs are what an action asks of a control, besides being present, unchanged, visible and enabled.
type Needs struct {
	// Editing refuses one that is read-only. Unaimed accepts one that the pointer cannot reach.
	Editing bool `json:"editing"`
	Unaimed bool `json:"unaimed"`
	// At is the point to use, from its top left corner.
	At *browser.Point `json:"at"`
}

// aim is where a control takes the pointer in one frame's viewport, or why it does not.
type aim struct {
	Refusal
	browser.Point
	Box browser.Box
}

// Issue checks a listed control on the live page.
func Issue(ctx context.Context, page *browser.Page, c observe.Control, needs Needs) (*Ticket, error) {
	t := &Ticket{page: page, frame: c.Frame}
	reply := struct {
		aim
		Origin, Value, Entry                         string
		Checked, Doubtful, Native, Multiple, Numeric bool
		Options                                      []Option
	}{}
	if err := c.Frame.Call(ctx, &reply, "ticket", c.Ref, needs); err != nil {
		return nil, err
	}
	c.Frame.Activate()
	t.Origin, t.Value, t.Entry, t.Options = reply.Origin, reply.Value, reply.Entry, reply.Options
	t.Checked, t.Doubtful, t.Native, t.Multiple = reply.Checked, reply.Doubtful, reply.Native, reply.Multiple
	t.Numeric = reply.Numeric
	err := t.locate(ctx, reply.aim, needs)
	// The control may be in view in its frame while the frame is not.
	if refusal, ok := errors.AsType[*Refusal](err); ok && refusal.Frame != c.Frame {
		var again aim
		if err = c.Frame.Call(ctx, &again, "aim", true); err == nil {
			err = t.locate(ctx, again, needs)
		}
	}
	if err != nil {
		return nil, err
	}
	return t, nil
}

// locate follows a point of the control's frame out to the top page.
func (t *Ticket) locate(ctx context.Context, at aim, needs Needs) error {
	t.Box = at.Box.MovedBy(t.frame.Box)
	for frame := t.frame; ; frame = frame.Parent {
		if at.Reason != "" {
			return &Refusal{at.Reason, at.Kind, frame}
		}
		if t.point = at.Point; frame.Parent == nil || needs.Unaimed {
			return nil
		}
		if err := frame.Parent.Call(ctx, &at, "through", frame.ID, t.point); err != nil {
			return err
		}
	}
}

// ask calls a function of the page script that gives no input, and returns a refusal or null.
func (t *Ticket) ask(ctx context.Context, name string, args ...any) error {
	err := t.give(ctx, name, args...)
	if errors.Is(err, browser.ErrNavigated) {
		return &Refusal{Reason: "it has left the page"}
	}
	return err
}

// give is ask for a function that gives input, after which the page may have navigated.
func (t *Ticket) give(ctx context.Context, name string, args ...any) error {
	var refusal *Refusal
	if err := t.frame.Call(ctx, &refusal, name, args...); err != nil || refusal == nil {
		return err
	}
	refusal.Frame = t.frame
	return refusal
}

func given(err error) error {
	if errors.Is(err, browser.ErrNavigated) {
		return nil
	}
	return err
}

// verify checks the control's state, unless the input made the page replace it. A step's number keeps a field under watch.
func (t *Ticket) verify(ctx context.Context, step int, check func(observe.State) error) error {
	var now *observe.State
	if err := t.frame.Call(ctx, &now, "readBack", step); err != nil || now == nil {
		return given(err)
	}
	return check(*now)
}

// Scroll moves the scroller around the control "up", "down", to the "top" or to the "bottom".
func (t *Ticket) Scroll(ctx context.Context, way string) error {
	if err := t.ask(ctx, "take"); err != nil {
		return err
	}
	return given(t.frame.Call(ctx, new(any), "scroll", way, true))
}

// ScrollPage is Scroll for the page's main scroller, or else a frame's.
func ScrollPage(ctx context.Context, page *browser.Page, way string) error {
	frames, err := page.Frames(ctx)
	for moved, i := false, 0; i < len(frames) && !moved && err == nil; i++ {
		err = frames[i].Call(ctx, &moved, "scroll", way, false)
	}
	return err
}
