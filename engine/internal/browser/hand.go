package browser

import "context"

// Wheel turns the wheel at a point.
func (t *tab) Wheel(ctx context.Context, at Point, dx, dy float64) error {
	_, err := t.send(ctx, "Input.dispatchMouseEvent", map[string]any{"type": "mouseWheel", "x": at.X, "y": at.Y, "deltaX": dx, "deltaY": dy})
	return delivered(err)
}

// AskedForFile reports whether the page has asked for a file dialog since CatchChoosers.
func (t *tab) AskedForFile() (asked bool) {
	t.locked(func() { asked = len(t.choosers) > 0 })
	return asked
}

// Offered counts the downloads that pages have begun, whether or not they were allowed.
func (p *Page) Offered() int { return int(p.offered.Load()) }

// Promised counts the tabs that pages have asked for. Opened counts one only once its first page has begun to arrive.
func (p *Page) Promised() int { return int(p.promised.Load()) }

// Has reports whether a point lies in b.
func (b Box) Has(at Point) bool {
	return at.X >= b.X && at.X < b.X+b.Width && at.Y >= b.Y && at.Y < b.Y+b.Height
}
