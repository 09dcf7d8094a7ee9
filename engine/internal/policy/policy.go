// Package policy decides what one run's gate does with each request.
// docs/gate.md has the table that Judge follows.
package policy

import (
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/rote/rote/engine/internal/gate"
	"github.com/rote/rote/engine/internal/redact"
	"github.com/rote/rote/engine/internal/shape"
	"github.com/rote/rote/flow"
	"github.com/rote/rote/internal/recipe"
)

// Config sets a policy up.
type Config struct {
	Recipe   *recipe.Recipe
	Kind     flow.Kind
	Redactor *redact.Redactor
	// Journal records a write before it leaves. Only a replay calls it.
	Journal func(flow.Write) error
	// Note is told of each decision on a request that is not a plain read. It must not block.
	Note func(flow.Event)
}

// Window is the time from one step's input until the page has settled.
type Window struct {
	// Step counts from 1.
	Step int
	// Write is true for a write step, which has Shapes once it is learned.
	Write  bool
	Shapes []recipe.Shape
	Facts  shape.Facts

	// navigated ends the step's answerability: what a new page sends is its own.
	navigated bool
	used      []int
}

// Policy holds one run's state at the gate.
type Policy struct {
	cfg Config

	mu        sync.Mutex
	window    *Window
	idle      bool
	shut      bool
	violation error
	signIn    signIn
	strays    []Stray
	noted     map[string]bool
	held      []Held
	releases  []*Release
	refused   []Refused

	readsInWrite, getsInWrite []recipe.Rule
}

// New returns a policy that has no window open.
func New(cfg Config) *Policy { return &Policy{cfg: cfg, noted: map[string]bool{}} }

func (p *Policy) locked(do func()) {
	p.mu.Lock()
	defer p.mu.Unlock()
	do()
}

// Begin opens a step's window, just before its input.
func (p *Policy) Begin(w Window) {
	w.used = make([]int, len(w.Shapes))
	p.locked(func() { p.window = &w })
}

// End closes the open window.
func (p *Policy) End() { p.locked(func() { p.window = nil }) }

// SetIdle marks a time in which nothing is being done, so that what is sent comes from a timer.
func (p *Policy) SetIdle(idle bool) { p.locked(func() { p.idle = idle }) }

// Shut blocks everything from now on.
func (p *Policy) Shut() { p.locked(func() { p.shut = true }) }

// Err returns the violation that ends the run, if there has been one.
func (p *Policy) Err() (err error) {
	p.locked(func() { err = p.violation })
	return err
}

func (p *Policy) violate(err error) {
	if p.violation == nil {
		p.violation = err
	}
}

var pass = gate.Verdict{Action: gate.Pass}

// request is a gate.Request under judgement.
type request struct {
	*gate.Request
	// method is the one that the site will act on.
	method  string
	ours    bool
	graphQL operation
	parsed  func() shape.Message
}

func (p *Policy) inspect(r *gate.Request) request {
	method := r.Method
	if override := r.Header.Get("X-HTTP-Method-Override"); override != "" && safe(method) {
		method = override
	}
	return request{
		Request: r, method: method, ours: p.cfg.Recipe.Allows(recipe.Origin(r.URL)),
		graphQL: graphQL(method, r),
		parsed:  sync.OnceValue(func() shape.Message { return shape.Parse(method, r.URL, r.Header.Get("Content-Type"), r.Body) }),
	}
}

func safe(method string) bool {
	return method == http.MethodGet || method == http.MethodHead || method == http.MethodOptions
}

// A page may start to navigate just before its write reaches the gate.
const overtaking = 2 * time.Second

// Judge decides one request.
func (p *Policy) Judge(gr *gate.Request) gate.Verdict {
	r := p.inspect(gr)
	for deadline := time.Now().Add(overtaking); ; time.Sleep(10 * time.Millisecond) {
		p.mu.Lock()
		if p.overtakes(r) && time.Now().Before(deadline) {
			p.mu.Unlock()
			continue
		}
		verdict := p.judge(r)
		if verdict.Action == gate.Pass && r.Navigation() && !strings.HasSuffix(r.Header.Get("Sec-Fetch-Dest"), "frame") && p.window != nil {
			p.window.navigated = true
		}
		p.mu.Unlock()
		return verdict
	}
}

// judge goes through the table's rows in order.
func (p *Policy) judge(r request) gate.Verdict {
	rec, w := p.cfg.Recipe, p.window
	if p.shut {
		return gate.Verdict{}
	}
	// A write step is open to writes until it has sent them all.
	writing := w != nil && w.Write && !p.sentAll(w)

	if i := p.shapeOf(r); i >= 0 {
		return p.write(r, i)
	}
	if p.repeats(r) {
		p.note(r, "blocked", "it repeats the write")
		return keepPage(r)
	}
	if recipe.MatchAny(rec.Writes, r.method, r.URL) {
		return p.declaredWrite(r)
	}
	if p.signsIn(r) {
		return p.passSignIn(r)
	}
	if p.reads(r, writing) {
		if writing && recipe.MatchAny(rec.Reads, r.method, r.URL) {
			p.readsInWrite = append(p.readsInWrite, p.RuleFor(r.method, r.URL))
		}
		p.note(r, "passed", "it is a read")
		return pass
	}
	if recipe.MatchAny(rec.Ignore, r.method, r.URL) {
		p.note(r, "blocked", "the flow ignores it")
		return gate.Verdict{}
	}
	unsafe := !safe(r.method) || r.graphQL == mutation
	timer := unsafe && p.onTimer(r) && (!writing || !p.aimsAtShape(r))
	switch {
	case writing && !timer && (unsafe || r.Navigation()):
		return p.write(r, -1)
	case !unsafe && r.Navigation() && !r.ours:
		p.note(r, "blocked", "pages open only on the flow's origins")
		return gate.Verdict{}
	case !unsafe:
		if dest := r.Header.Get("Sec-Fetch-Dest"); writing && r.ours && (dest == "" || dest == "empty") {
			p.getsInWrite = append(p.getsInWrite, p.RuleFor(r.method, r.URL))
		}
		return p.passRead()
	}
	return p.stray(r, w != nil && !w.Write && !w.navigated && r.ours && !timer)
}

func (p *Policy) reads(r request, writing bool) bool {
	rules := p.cfg.Recipe.Reads
	if writing {
		rules = slices.DeleteFunc(slices.Clone(rules), func(rule recipe.Rule) bool { return !rule.Exact() })
	}
	return recipe.MatchAny(rules, r.method, r.URL) && r.graphQL != mutation || !safe(r.method) && r.graphQL == query
}

// Line names a request for a person.
func (p *Policy) Line(method string, u *url.URL) string { return method + " " + p.cfg.Redactor.URL(u) }

const maxNotes = 200

// note logs the first of each decision on each address.
func (p *Policy) note(r request, outcome, why string) {
	key := fmt.Sprint(outcome, why, p.RuleFor(r.method, r.URL))
	if p.noted[key] || len(p.noted) >= maxNotes {
		return
	}
	p.noted[key] = true
	address := *r.URL
	address.RawQuery = ""
	p.cfg.Note(flow.Event{Type: flow.EventRequest, Message: p.Line(r.method, &address), Outcome: outcome, Detail: why})
}
