package observe

import (
	"context"
	"slices"

	"github.com/rote/rote/engine/internal/browser"
)

// Lister keeps a page's controls, so that a form is not listed anew for each of its fields.
type Lister struct {
	frame    *browser.Frame
	controls []Control
}

// Controls lists the page's controls. If it looks just as it did at the last call, they are those of then, with the same refs.
// A kept listing that lacks what is wanted is made anew, so that it is never the reason for a control's absence.
func (l *Lister) Controls(ctx context.Context, page *browser.Page, hasWanted func([]Control) bool) ([]Control, error) {
	frames, err := page.Frames(ctx)
	if err != nil {
		return nil, err
	} else if len(frames) > 1 {
		return Controls(ctx, page, "")
	}
	frame := frames[0]
	if frame != l.frame {
		*l = Lister{}
	}
	now, err := call[struct {
		// Fresh is nil if the kept ones still hold. The rest are refs of those.
		Fresh                 *[]Control
		Focused, InActiveForm []int
	}](ctx, frame, "relist", l.frame != nil)
	if err != nil {
		*l = Lister{} // the script may have made a new one
		return nil, err
	} else if now.Fresh != nil {
		l.frame, l.controls = frame, *now.Fresh
	}
	controls := slices.Clone(l.controls)
	for i := range controls {
		c := &controls[i]
		c.Frame, c.Focused, c.InActiveForm = frame, slices.Contains(now.Focused, c.Ref), slices.Contains(now.InActiveForm, c.Ref)
	}
	if now.Fresh == nil && !hasWanted(controls) {
		*l = Lister{}
		return l.Controls(ctx, page, hasWanted)
	}
	return controls, nil
}
