package engine

import (
	"context"
	"errors"
	"maps"
	"slices"
	"time"

	"github.com/rote/rote/engine/internal/browser"
	"github.com/rote/rote/engine/internal/observe"
	"github.com/rote/rote/flow"
	"github.com/rote/rote/internal/recipe"
)

// A timer is waited for twice before it is known to repeat, on each page anew. A clock is one that did nothing in learning, as one
// that keeps "2 minutes ago" up to date. On other data it may do something, so a run leaves it out only on a page that it passes through.

// tick is a repeating timer in one document.
type tick struct {
	document int
	name     string
}

// noteTicks judges each repeating timer as it becomes known: it is idle if neither the page nor the network has stirred since before it first fired.
func (p *pass) noteTicks(a observe.Activity, activeAt time.Time) {
	if p.kind != flow.KindLearn {
		return
	}
	for name, ago := range a.Ticking {
		t := tick{p.page.Document(), name}
		if _, judged := p.idleTicks[t]; !judged {
			p.idleTicks[t] = a.Unaltered > ago && float64(time.Since(activeAt).Milliseconds()) > ago
		}
	}
}

// clocksOf names the timers that were idle in both passes, wherever they ran.
func clocksOf(first, second *pass) []string {
	idle := func(p *pass) map[string]bool {
		names := map[string]bool{}
		for t, was := range p.idleTicks {
			always, seen := names[t.name]
			names[t.name] = was && (always || !seen)
		}
		return names
	}
	one, other := idle(first), idle(second)
	return slices.DeleteFunc(slices.Sorted(maps.Keys(one)), func(name string) bool { return !one[name] || !other[name] })
}

// hurry has a wait leave out the clocks of a page that the step has led to. It does not where a text's absence counts, since a clock may bring that text.
func (p *pass) hurry(at *place, wait func() error) error {
	p.hurrying = at.phase == flow.PhaseSteps && (at.outcome == nil || !at.outcome.reliesOnAbsence()) &&
		!slices.ContainsFunc(at.checks, func(check recipe.Step) bool { return check.Verb == recipe.FailOn || check.Verb == recipe.ConfirmGone })
	defer func() { p.hurrying = false }()
	return wait()
}

func (p *pass) clocksToSkip() []string {
	if !p.hurrying || p.inputDocument == p.page.Document() || len(p.recipe.Background.Clocks) == 0 {
		return nil
	}
	p.hurried = p.page.Document()
	return p.recipe.Background.Clocks
}

// catchUp makes up for the clocks that were left out. A step that only leaves the page does not wait for their time to come.
func (p *pass) catchUp(ctx context.Context, at *place) error {
	step := at.step
	follows := step.Verb == recipe.Click && step.Evidence != nil && step.Evidence.Link != "" && step.Target.Row == ""
	switch {
	case p.hurried == 0, p.hurried != p.page.Document():
		return nil
	case (follows || step.Opens()) && !at.writes():
		return p.hurry(at, func() error { return p.advanceClocks(ctx) })
	}
	p.hurried = 0
	return p.ready(ctx, stepQuiet)
}

// advanceClocks runs the clocks as often as they would be waited for, but at once. One may change where a link leads, or store what the next page needs.
func (p *pass) advanceClocks(ctx context.Context) error {
	for range 2 {
		if err := observe.Advance(ctx, p.page, p.recipe.Background.Clocks); err != nil && !errors.Is(err, browser.ErrNavigated) {
			return err
		}
		if err := p.ready(ctx, stepQuiet); err != nil {
			return err
		}
	}
	return nil
}
