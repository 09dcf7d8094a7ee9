package policy

import (
	"slices"
	"time"

	"github.com/rote/rote/engine/internal/shape"
	"github.com/rote/rote/flow"
	"github.com/rote/rote/internal/recipe"
)

// Window is the time from one step's input until the page has settled.
type Window struct {
	// Step counts from 1. It is 0 for a step that cannot write: one that signs in, checks or reads.
	Step int
	// Turn counts the times that a loop has come to the step before.
	Turn int
	// Write is true for a write step. Shapes are those of any step, once it is learned.
	Write  bool
	Shapes []recipe.Shape
	Facts  shape.Facts
	// Upload is the file that the step gives the page.
	Upload *shape.File

	// navigated ends the step's answerability: what a new page sends is its own.
	navigated bool
	// used counts the requests that each shape has matched, and extra those that an approver released with none.
	used  []int
	extra int
}

// slot is a shape of a window. Index is -1 for none.
type slot struct {
	window *Window
	index  int
}

// Begin opens a step's window, just before its input.
func (p *Policy) Begin(w Window) {
	w.used = make([]int, len(w.Shapes))
	p.locked(func() {
		p.window = &w
		if last := p.lastWindow(); last != nil && last.Step == w.Step && last.Turn == w.Turn {
			w.used, w.extra = last.used, last.extra // the input is being tried again
			*last, p.window = w, last
		} else if w.Step > 0 {
			p.windows = append(p.windows, &w)
		}
	})
}

func (p *Policy) lastWindow() *Window {
	if len(p.windows) == 0 {
		return nil
	}
	return p.windows[len(p.windows)-1]
}

// End closes the open window, unless a write is held: the run then only listens for the rest of it.
// A step's shapes can still be matched, since a page may send late.
func (p *Policy) End() {
	p.locked(func() {
		if len(p.held) == 0 {
			p.window = nil
		}
	})
}

// Confirmed ends the shapes of the steps so far.
func (p *Policy) Confirmed() { p.locked(func() { p.window, p.windows = nil, nil }) }

// Expected counts the writes that the steps since the last confirmation must send.
func (p *Policy) Expected() (n int) {
	p.locked(func() {
		for _, w := range p.windows {
			n += w.expected()
		}
	})
	return n
}

func (w *Window) expected() int {
	if w.Write {
		return max(1, recipe.CountOf(w.Shapes))
	}
	return recipe.CountOf(w.Shapes)
}

func (w *Window) sent() int {
	n := w.extra
	for _, used := range w.used {
		n += used
	}
	return n
}

func (p *Policy) sentAll(w *Window) bool {
	return p.cfg.Kind == flow.KindReplay && w.sent() >= w.expected()
}

// unlearned reports whether a watched run is at a write step whose write nobody has seen yet.
func (p *Policy) unlearned(w *Window) bool {
	return p.cfg.Ask != nil && w != nil && w.Write && len(w.Shapes) == 0 && w.extra == 0
}

// mayBeTheWrite reports whether a navigation could be a write of the step: not if that has sent one, and expects no GET.
func (p *Policy) mayBeTheWrite(w *Window) bool {
	return p.cfg.Kind != flow.KindReplay || w.sent() == 0 || slices.ContainsFunc(w.Shapes, func(s recipe.Shape) bool { return safe(s.Method) }) && !w.navigated
}

// shapeOf returns an unspent shape that r has.
func (p *Policy) shapeOf(r request) slot {
	for _, w := range p.windows {
		for i, s := range w.Shapes {
			if w.used[i] < s.Count && r.targets(w.Shapes[i:i+1]) && len(p.compare(w, s, r).Differences) == 0 {
				return slot{w, i}
			}
		}
	}
	return slot{}
}

func (p *Policy) compare(w *Window, s recipe.Shape, r request) shape.Comparison {
	return shape.Compare(s, r.parsed(), p.facts(w), p.cfg.Redactor)
}

func (p *Policy) facts(w *Window) shape.Facts {
	facts := w.Facts
	facts.Now, facts.Responses = time.Now().In(facts.Start.Location()), slices.Clone(p.responses)
	return facts
}

// keptBytes bounds the responses that a run keeps. The oldest go first.
const keptBytes = 32 << 20

// keeper returns the function that keeps a response for later writes to be checked against, or nil if none will be.
func (p *Policy) keeper(r request, toWrite bool) func([]byte) {
	needed := p.cfg.Recipe.HasWrites() && (p.cfg.Kind == flow.KindLearn || p.cfg.Ask != nil || p.cfg.Trial) || slices.ContainsFunc(p.shapes, func(s recipe.Shape) bool {
		for _, f := range s.Fields() {
			if f.Source == recipe.Read && f.From.Matches(r.method, r.URL) {
				return true
			}
		}
		return s.Fetched != nil && s.Fetched.From.Matches(r.method, r.URL)
	})
	if dest := r.Header.Get("Sec-Fetch-Dest"); !needed || dest != "" && dest != "empty" {
		return nil
	}
	return func(body []byte) {
		p.mu.Lock()
		defer p.mu.Unlock()
		p.responses = append(slices.DeleteFunc(p.responses, func(old *shape.Response) bool {
			return safe(old.Method) && old.Method == r.method && *old.URL == *r.URL
		}), shape.NewResponse(r.method, r.URL, toWrite, body))
		total := 0
		for i, response := range slices.Backward(p.responses) {
			if total += response.Size + 4096; total > keptBytes {
				p.responses = p.responses[i+1:]
				return
			}
		}
	}
}
