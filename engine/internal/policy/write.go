package policy

import (
	"errors"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/google/uuid"

	"github.com/rote/rote/engine/internal/gate"
	"github.com/rote/rote/engine/internal/shape"
	"github.com/rote/rote/flow"
	"github.com/rote/rote/internal/recipe"
)

// Held is a write that did not leave because the run sends none.
type Held struct {
	Write  flow.Write
	Sample shape.Sample
	URL    *url.URL
	// Incidental is true for a navigation, which is the write only if its step sends nothing else.
	Incidental bool
}

// Release is a write that a replay let go.
type Release struct {
	Write flow.Write
	// Sent is true once the journal has the write; from then on it may have arrived.
	Sent bool
	// Answer is nil until the request has ended.
	Answer *gate.Answer

	url string
}

// Refused is a request of a replay's write step that did not have an approved shape.
type Refused struct {
	Write flow.Write
	Err   error
}

// Held returns the writes that were held.
func (p *Policy) Held() (held []Held) {
	p.locked(func() { held = slices.Clone(p.held) })
	if slices.ContainsFunc(held, func(h Held) bool { return !h.Incidental }) {
		held = slices.DeleteFunc(held, func(h Held) bool { return h.Incidental })
	}
	for i := range held {
		held[i].Write.Occurrence = i + 1
	}
	return held
}

// ReadsInWrite returns the unsafe requests that a reads rule let pass during a write step.
func (p *Policy) ReadsInWrite() (rules []recipe.Rule) {
	p.locked(func() { rules = slices.Clone(p.readsInWrite) })
	return rules
}

// GetsInWrite returns the safe requests for data that passed during a write step.
func (p *Policy) GetsInWrite() (rules []recipe.Rule) {
	p.locked(func() { rules = slices.Clone(p.getsInWrite) })
	return rules
}

// Releases returns the writes that were let go.
func (p *Policy) Releases() (releases []Release) {
	p.locked(func() {
		for _, r := range p.releases {
			releases = append(releases, *r)
		}
	})
	return releases
}

// Refused returns the would-be writes that were blocked.
func (p *Policy) Refused() (refused []Refused) {
	p.locked(func() { refused = slices.Clone(p.refused) })
	return refused
}

func (p *Policy) sentAll(w *Window) bool {
	for i, s := range w.Shapes {
		if w.used[i] < s.Count {
			return false
		}
	}
	return p.cfg.Kind == flow.KindReplay
}

// repeats reports whether r is a GET that was released as a write, as when its page reloads.
func (p *Policy) repeats(r request) bool {
	return safe(r.method) && slices.ContainsFunc(p.releases, func(sent *Release) bool {
		return sent.Write.Method == r.method && sent.url == r.URL.String()
	})
}

// overtakes reports whether r is a navigation that may have got ahead of its step's write.
func (p *Policy) overtakes(r request) bool {
	w := p.window
	return p.cfg.Kind == flow.KindReplay && !p.shut && w != nil && w.Write && !p.sentAll(w) &&
		safe(r.method) && r.Navigation() && p.shapeOf(r) < 0
}

func (p *Policy) facts() shape.Facts {
	facts := p.window.Facts
	facts.Now = time.Now().In(facts.Start.Location())
	return facts
}

// shapeOf returns the index of an unspent shape of the open window that r has, or -1.
func (p *Policy) shapeOf(r request) int {
	if w := p.window; w != nil {
		for i, s := range w.Shapes {
			if w.used[i] < s.Count && s.Method == r.method && len(p.compare(s, r).Differences) == 0 {
				return i
			}
		}
	}
	return -1
}

func (p *Policy) aimsAtShape(r request) bool {
	return slices.ContainsFunc(p.window.Shapes, func(s recipe.Shape) bool { return p.compare(s, r).SameTarget })
}

func (p *Policy) compare(s recipe.Shape, r request) shape.Comparison {
	return shape.Compare(s, r.parsed(), p.facts(), p.cfg.Redactor)
}

// describe sets r against the shape at index, or else the nearest of the window's.
func (p *Policy) describe(r request, index int, state flow.WriteState) flow.Write {
	w := flow.Write{
		ID: uuid.NewString(), Step: p.window.Step, Method: r.method, URL: p.cfg.Redactor.URL(r.URL), State: state,
		Fields: shape.Describe(r.parsed(), p.cfg.Redactor), Files: append([]flow.File{}, r.parsed().Files...),
	}
	for i, s := range p.window.Shapes {
		c := p.compare(s, r)
		if i == index || index < 0 && (i == 0 || len(c.Differences) < len(w.Differences)) {
			w.Fields, w.Differences = c.Fields, c.Differences
		}
	}
	if index < 0 && len(p.window.Shapes) > 0 && len(w.Differences) == 0 {
		w.Differences = []flow.Difference{{Field: "count", Expected: "no more of this write", Got: "one more"}}
	}
	return w
}

// declaredWrite deals with a request that the flow calls a write and that has no shape.
func (p *Policy) declaredWrite(r request) gate.Verdict {
	if p.window == nil || p.signIn.active || p.window.Write && p.sentAll(p.window) {
		return p.stray(r, false)
	}
	return p.write(r, -1)
}

const maxWrites = 50

// write holds, releases or refuses a request of the open window. Index is that of its shape, or -1.
func (p *Policy) write(r request, index int) gate.Verdict {
	if index >= 0 {
		p.window.used[index]++
	}
	switch {
	case p.cfg.Kind != flow.KindReplay:
		if len(p.held) < maxWrites {
			p.held = append(p.held, Held{
				Write: p.describe(r, index, flow.WriteHeld), Sample: shape.Sample{Message: r.parsed(), Facts: p.facts()},
				URL: r.URL, Incidental: index < 0 && safe(r.method) && r.Navigation(),
			})
		}
		return gate.Verdict{Action: gate.Hold}
	case index < 0:
		p.refuse(r)
	case p.violation == nil:
		return p.release(p.describe(r, index, flow.WriteSent), r.URL)
	}
	return keepPage(r)
}

// keepPage blocks a request without replacing the page with an error.
func keepPage(r request) gate.Verdict {
	if r.Navigation() {
		return gate.Verdict{Action: gate.Hold}
	}
	return gate.Verdict{}
}

// refuse stops the run's writes. A request to another site does so only if the
// approved write then fails to come: it is far more often a new tracker.
func (p *Policy) refuse(r request) {
	if len(p.refused) >= maxWrites {
		return
	}
	w := p.describe(r, -1, flow.WriteBlocked)
	w.Occurrence = len(p.refused) + 1
	var parts []string
	hint := "If the site has changed, learn the flow again and review the difference."
	for _, d := range w.Differences[:min(5, len(w.Differences))] {
		parts = append(parts, d.String())
		if len(p.window.Facts.Page[d.Field]) > 0 && d.Expected != "no such field" && d.Got != "no such field" {
			hint = "If the page fills " + d.Field + " differently on each run, add `varies: [" + d.Field + "]`. Either way, learn the flow again."
		}
	}
	if len(parts) == 0 {
		parts = []string{"the step has no approved write"}
	}
	err := flow.Errorf(flow.CodeUnapprovedWrite, "%s %s is not the approved write, and was blocked (%s). %s", w.Method, w.URL, strings.Join(parts, "; "), hint)
	p.refused = append(p.refused, Refused{w, err})
	if r.ours {
		p.violate(err)
	}
}

var errShut = errors.New("the run has ended")

func (p *Policy) release(w flow.Write, u *url.URL) gate.Verdict {
	for _, earlier := range p.releases {
		if earlier.Write.Step == w.Step {
			w.Occurrence++
		}
	}
	w.Occurrence++
	release := &Release{Write: w, url: u.String()}
	p.releases = append(p.releases, release)
	return gate.Verdict{
		Action: gate.Pass,
		// The lock is kept while journaling, so that after Shut every sent write is known.
		Commit: func() (err error) {
			p.locked(func() {
				if p.shut || p.violation != nil {
					err = errShut
				} else if err = p.cfg.Journal(w); err != nil {
					p.violate(err)
				}
				release.Sent = err == nil
			})
			return err
		},
		Done: func(a gate.Answer) { p.locked(func() { release.Answer = &a }) },
	}
}
