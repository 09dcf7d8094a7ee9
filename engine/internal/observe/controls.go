package observe

import (
	"context"
	"slices"

	"github.com/rote/rote/engine/internal/browser"
)

// Control is something on the page that a person could act on.
type Control struct {
	// Ref is good for one ticket in Frame, until the controls are listed again. Only a Lister gives one twice.
	Ref   int
	Frame *browser.Frame `json:"-"`
	Role  string
	// Names are its label or text. Hints are its placeholder, its tooltip, or the only text beside it.
	// Clues are the weakest: the names of its icons, and other texts nearby.
	Names, Hints, Clues []string
	// Uncounted is its text without a count that stands in an element of its own, as on a tab.
	Uncounted []string
	// Icon is a digest of its icon, if only a tooltip that a script draws could name it. Hovered is true once the pointer has looked for that.
	Icon    string
	Hovered bool
	// Sections are the headings and named containers around it, innermost first.
	Sections []string
	// Around are the refs of the controls that it lies within.
	Around                                                 []int
	Field, ID, TestID, Link, Form                          string
	Password, InDialog, BehindModal, InActiveForm, Focused bool
	// Action is the address that it asks for, if it is no link and says so.
	Action string
	// Type is an input's or a button's, and Value what a box or a named button sends.
	Type, Value string
	// Group is the same for the controls of one form, dialog or bar, and 0 for the rest.
	Group int
	// Disclosure is "open" or "shut" if it says that it opens something.
	Disclosure string
}

// Name returns what to call the control in a message.
func (c Control) Name() string {
	for _, names := range [][]string{c.Names, c.Hints, c.Clues} {
		if len(names) > 0 {
			return names[0]
		}
	}
	return ""
}

// Refs returns the refs of the controls.
func Refs(controls []Control) []int {
	refs := make([]int, len(controls))
	for i, c := range controls {
		refs[i] = c.Ref
	}
	return refs
}

func placeControl(frame *browser.Frame, c *Control) {
	c.Frame, c.Sections, c.InDialog = frame, slices.Concat(c.Sections, frame.Sections), c.InDialog || frame.InDialog
}

// Controls lists the page's controls, or the visible elements that match css.
func Controls(ctx context.Context, page *browser.Page, css string) ([]Control, error) {
	return gather(ctx, page, placeControl, "controls", css)
}

// Emptied reports whether the container that a selector starts with is on the page, with at most a message in it.
func Emptied(ctx context.Context, page *browser.Page, css string) (bool, error) {
	return anywhere(ctx, page, "emptied", css)
}

// Texts adds to the latest listing what has no role and may be called name. Their role is "text".
func Texts(ctx context.Context, page *browser.Page, name string) ([]Control, error) {
	return gather(ctx, page, placeControl, "texts", name)
}

// Opener is a listed control that keeps something out of sight.
type Opener struct {
	Ref int
	// Declared is true if the markup says that it opens something.
	Declared bool
	// Hides are the texts and the controls' names, ids and links in that, as far as the page has them yet.
	Hides []string
}

// Openers returns those of the latest listing.
func Openers(ctx context.Context, page *browser.Page) ([]Opener, error) {
	return gather(ctx, page, func(*browser.Frame, *Opener) {}, "openers")
}

// Phrases lists the short texts on show, any of which may be a label, a header or a heading.
func Phrases(ctx context.Context, page *browser.Page) ([]string, error) {
	return gather(ctx, page, func(*browser.Frame, *string) {}, "phrases")
}

// State is what a control holds.
type State struct {
	// Value is what it sends, and Values the same for each chosen option of a list. Shown is what a person reads in it.
	Value, Shown      string
	Values            []string
	Checked, Disabled bool
}

// StateOf returns the state of a listed control.
func StateOf(ctx context.Context, c Control) (State, error) {
	state, err := call[*State](ctx, c.Frame, "state", c.Ref)
	if state == nil {
		if err == nil {
			err = browser.ErrNavigated
		}
		return State{}, err
	}
	return *state, err
}

// Change is a field that no longer holds what it did when a step had typed into it.
type Change struct {
	Step     int
	Was, Now string
}

// ChangedEntries lists the changes since it was last called.
func ChangedEntries(ctx context.Context, page *browser.Page) ([]Change, error) {
	return gather(ctx, page, func(*browser.Frame, *Change) {}, "changedEntries")
}

// ForgetEntries ends the watch over the fields that have been typed into.
func ForgetEntries(ctx context.Context, page *browser.Page) error {
	return each(ctx, page, func(*browser.Frame, any) {}, "forgetEntries")
}

// ForgetTips drops the tooltips that the pointer has found.
func ForgetTips(ctx context.Context, page *browser.Page) error {
	return each(ctx, page, func(*browser.Frame, any) {}, "forgetTips")
}

// Notice is something that lies over the page.
type Notice struct {
	Text string
	// Alert is true for a dialog that asks for a decision, and Popup for a list or tip that a control has opened.
	Cookies, Dialog, Alert, Fields, Popup bool
	Controls                              []Control
}

// NoticeIn returns what was in the way of the latest ticket in the frame, or nil.
func NoticeIn(ctx context.Context, frame *browser.Frame) (*Notice, error) {
	notice, err := call[*Notice](ctx, frame, "notice")
	if notice != nil {
		for i := range notice.Controls {
			placeControl(frame, &notice.Controls[i])
		}
	}
	return notice, err
}

// DialogHasKeys reports whether keys would go to a dialog.
func DialogHasKeys(ctx context.Context, page *browser.Page) (bool, error) {
	return anywhere(ctx, page, "dialogHasKeys")
}

// Challenge is how a page asks for proof of a person.
type Challenge struct {
	// Sign is empty if it does not. Dominant is true if the page offers nothing else.
	Sign     string
	Dominant bool
}

// Blur takes the focus from whatever has it in the frame.
func Blur(ctx context.Context, frame *browser.Frame) error { return frame.Call(ctx, new(any), "blur") }

// ChallengeOf looks for a CAPTCHA. Unless thorough, it passes over a page that is too large to be only that.
func ChallengeOf(ctx context.Context, page *browser.Page, thorough bool) (found Challenge, err error) {
	err = each(ctx, page, func(frame *browser.Frame, c Challenge) {
		if found.Sign == "" {
			found = Challenge{c.Sign, c.Dominant && (frame.Parent == nil || frame.InDialog)}
		}
	}, "challenge", thorough)
	return found, err
}

// ScrollAll moves every scroller of the page "down" or to the "top", and reports whether any had further to go.
func ScrollAll(ctx context.Context, page *browser.Page, way string) (bool, error) {
	return anywhere(ctx, page, "scrollAll", way)
}

// Reveal scrolls a text into view.
func Reveal(ctx context.Context, page *browser.Page, text string) error {
	_, err := anywhere(ctx, page, "reveal", text)
	return err
}
