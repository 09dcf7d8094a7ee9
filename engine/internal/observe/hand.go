package observe

import (
	"context"
	"slices"

	"github.com/rote/rote/engine/internal/browser"
)

// Touched is what a person's pointer or keys are on. Its frame keeps the element under a name, past any listing.
type Touched struct {
	frame *browser.Frame
	name  string
	// Inner is true for a frame of another origin.
	Inner bool
	// Role is empty if it is no control. Called has its field name, id and autocomplete hint.
	Role, Type, Called string
	// Text is what was hit, and Option the label of the open list's entry that this is in.
	Text, Option string
	// Fresh is true if it was not on show at NoteShown, and Floating if it lies over the page.
	Fresh, Floating bool
	// Editor is true for a code editor, whose Value is only what it draws.
	Secret, Editor, Multiline, ReadOnly bool
	// Listy is true if it says that it opens a list, and Native if the browser draws that.
	Listy, Native, Multiple, Checked, Disabled bool
	Value                                      string
	// Options are those of a list or of a radio's group, and Blank those of them that send nothing.
	Options, Blank                                []string
	Min, Max, Step, Pattern, MaxLength, InputMode string
}

// Touch returns what is at a point, or with nil what has the focus. It returns nil for a frame that has no page.
func Touch(ctx context.Context, page *browser.Page, name string, at *browser.Point) (*Touched, error) {
	frames, err := page.Frames(ctx)
	if err != nil {
		return nil, err
	}
	var around *browser.Frame
	for _, f := range frames {
		if f.Parent != around || around != nil && at != nil && !f.Box.Has(*at) {
			continue
		}
		var local *browser.Point
		if at != nil {
			local = &browser.Point{X: at.X - f.Box.X, Y: at.Y - f.Box.Y}
		}
		switch t, err := call[*Touched](ctx, f, "touch", name, local); {
		case err != nil:
			return nil, err
		case t != nil && t.Inner:
			around = f
		case t != nil:
			t.frame, t.name = f, name
			return t, nil
		}
	}
	return nil, nil
}

// NoteShown notes what is on show, for Touched.Fresh.
func NoteShown(ctx context.Context, page *browser.Page) error {
	return each(ctx, page, func(*browser.Frame, any) {}, "noteShown")
}

// Now returns the element's facts as they are now, or nil if it has left the page.
func (t *Touched) Now(ctx context.Context) *Touched {
	now, _ := call[*Touched](ctx, t.frame, "retouch", t.name) // an error means that its document has gone
	if now != nil {
		now.frame, now.name = t.frame, t.name
	}
	return now
}

// KeepAs keeps the element under another name too.
func (t *Touched) KeepAs(ctx context.Context, name string) (*Touched, error) {
	other := *t
	other.name = name
	return &other, t.frame.Call(ctx, new(any), "keepAs", t.name, name)
}

// Is reports whether both are the same element.
func (t *Touched) Is(ctx context.Context, other *Touched) bool {
	if t == nil || other == nil || t.frame != other.frame {
		return false
	}
	same, _ := call[bool](ctx, t.frame, "keptAlike", t.name, other.name)
	return same
}

// Shown reports whether what was hit is still on show.
func (t *Touched) Shown(ctx context.Context) bool {
	shown, _ := call[bool](ctx, t.frame, "keptShown", t.name)
	return shown
}

// Focus gives the element the focus.
func (t *Touched) Focus(ctx context.Context) error {
	return t.frame.Call(ctx, new(any), "focusKept", t.name)
}

// Blur takes the focus from whatever has it in the element's frame.
func (t *Touched) Blur(ctx context.Context) error { return Blur(ctx, t.frame) }

// Copy returns the text that is selected in the editor, or nil.
func (t *Touched) Copy(ctx context.Context) (*string, error) {
	return call[*string](ctx, t.frame, "copy")
}

// Listed lists the page's controls, and returns the element as one of them, or nil.
func (t *Touched) Listed(ctx context.Context, page *browser.Page) (*Control, error) {
	all, err := Controls(ctx, page, "")
	if err == nil && t.Role == "" && t.Text != "" {
		all, err = Texts(ctx, page, t.Text)
	}
	if err != nil {
		return nil, err
	}
	ref, err := call[int](ctx, t.frame, "keptRef", t.name)
	if i := slices.IndexFunc(all, func(c Control) bool { return c.Ref == ref && c.Frame == t.frame }); i >= 0 {
		return &all[i], err
	}
	return nil, err
}

// Words are those of the element that was hit, and of the whole block around it.
type Words struct{ Own, Line string }

// Words returns what was hit.
func (t *Touched) Words(ctx context.Context) (Words, error) {
	return call[Words](ctx, t.frame, "keptWords", t.name)
}

// Table returns the first three rows of the table that was hit, if one was.
func (t *Touched) Table(ctx context.Context) ([][]string, error) {
	return call[[][]string](ctx, t.frame, "keptTable", t.name)
}
