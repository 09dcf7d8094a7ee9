package engine

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/rote/rote/engine/internal/policy"
	"github.com/rote/rote/flow"
	"github.com/rote/rote/internal/recipe"
)

// errHeld ends a pass that has reached a write which it may not send.
var errHeld = errors.New("a write is held")

// holdTime is how long a pass listens for a write step's requests.
const holdTime = 2 * time.Second

// walkUntilHeld walks, and stops holdTime after a write is first held. The
// stop comes from outside, because a held request can freeze its page.
func (p *pass) walkUntilHeld(ctx context.Context) error {
	if p.kind == flow.KindReplay {
		return p.walk(ctx)
	}
	whole := ctx
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	go func() {
		for len(p.policy.Held()) == 0 {
			if pause(ctx, pollEvery) != nil {
				return
			}
		}
		// A canary that holds the approved write has seen what it came for.
		if _ = pause(ctx, dataQuiet); p.kind != flow.KindCanary || p.misfit() != nil {
			_ = pause(ctx, holdTime-dataQuiet)
		}
		stop(errHeld)
	}()
	err := p.walk(ctx)
	if errors.Is(err, errHeld) {
		<-ctx.Done()
		if p.kind != flow.KindCanary || p.misfit() != nil {
			p.unload(whole)
		}
		if err = p.checkHeld(); err == nil {
			p.logUnverified()
		}
	}
	if p.kind == flow.KindLearn && ctx.Err() == nil && err == nil && len(p.strays(byStep)) > 0 {
		err = p.listenForTimers(ctx)
	}
	return p.unclassified(err)
}

// misfit says why a replay would not have sent what the pass has held, or returns nil. It would pass over a request to another site.
func (p *pass) misfit() error {
	held, planned := p.policy.Held(), 0
	for _, h := range held {
		if h.Planned {
			planned++
		} else if p.ours(h.URL) || !slices.ContainsFunc(held, func(other policy.Held) bool { return other.Planned }) {
			var parts []string
			for _, d := range h.Write.Differences[:min(5, len(h.Write.Differences))] {
				parts = append(parts, d.String())
			}
			return flow.Errorf(flow.CodeUnapprovedWrite, "step %d: %s %s is not the approved write, so a replay would block it (%s).",
				h.Write.Step, h.Write.Method, h.Write.URL, cmp.Or(strings.Join(parts, "; "), "the step has no approved write"))
		}
	}
	if expected := p.policy.Expected(); len(held) > 0 && planned < expected {
		return flow.Errorf(flow.CodeUnapprovedWrite, "step %d sent %d of its %d writes.", held[0].Write.Step, planned, expected)
	}
	return nil
}

// awaitHeld waits for a write step's request, in a pass that holds it.
func (p *pass) awaitHeld(ctx context.Context, at *place) error {
	// A worker that is slow to start shows no activity. Once a write is held, ctx ends sooner.
	for range 3 * holdTime / stillGrace {
		if err := pause(ctx, stillGrace); err != nil {
			return err
		}
		if err := p.asksToConfirm(ctx, at); err != nil {
			return err
		}
	}
	if err := p.settle(ctx, stepQuiet); err != nil {
		return err
	}
	if p.policy.Reviewed() {
		p.mender.alarm = flow.Errorf(flow.CodeWriteUnknown, "%s: a trial let the step ask for what seemed a review page, and that offered nothing to confirm. "+
			"The site may have taken the request as the write. Check that, and learn the flow again before it next runs.", at)
		return p.mender.alarm
	}
	if err := p.challenged(ctx, true); err != nil {
		return err
	}
	if reads := p.policy.ReadsInWrite(); len(reads) > 0 {
		return p.coveredByRead(reads[0])
	}
	if gets := p.policy.GetsInWrite(); len(gets) > 0 {
		line := p.recipe.Line(gets[0])
		return flow.Errorf(flow.CodeNoWrite, "a confirm follows this step, but it sent only %s, which passed as a read. If that changes something, "+
			"it has done so now: add `writes: [%s]` before learning again. If the step only reads, use `wait for` in place of `confirm`.", line, line)
	}
	return flow.Errorf(flow.CodeNoWrite, "a confirm follows this step, but it sent no write. "+
		"If the page refused the form, the picture shows why. If the step only reads, use `wait for` in place of `confirm`.")
}

func (p *pass) coveredByRead(rule recipe.Rule) error {
	return flow.Errorf(flow.CodeNoWrite, "a reads rule covers %s, which the write step sends. "+
		"A write must not pass as a read: remove the rule, or narrow it, as in `POST /api where action=list`.", p.recipe.Line(rule))
}

// checkHeld refuses a held write that the flow also calls a read.
func (p *pass) checkHeld() error {
	for _, h := range p.policy.Held() {
		if reads := p.policy.ReadsInWrite(); h.Incidental && len(reads) > 0 {
			return p.coveredByRead(reads[0])
		}
		if slices.ContainsFunc(p.recipe.Reads, func(rule recipe.Rule) bool { return rule.Covers(h.Write.Method, h.URL, h.Sample.Message.Fields) }) {
			return p.coveredByRead(p.policy.RuleFor(h.Write.Method, h.URL))
		}
	}
	return nil
}

// unload leaves the page if all that is held is a GET. Had that been let
// go, the page would have unloaded, and some pages send their write only then.
func (p *pass) unload(ctx context.Context) {
	if slices.ContainsFunc(p.policy.Held(), func(h policy.Held) bool { return h.Write.Method != http.MethodGet }) {
		return
	}
	ctx, cancel := p.stepTime(ctx)
	defer cancel()
	p.policy.Unloading()
	if p.page.Navigate(ctx, "about:blank") == nil {
		_ = pause(ctx, holdTime) // a run that is stopped fails later
	}
}

// logUnverified lists what the held write kept the pass from reaching, and warns of a write that a replay would block.
func (p *pass) logUnverified() {
	for _, h := range p.policy.Held() {
		if p.kind == flow.KindDryRun && !h.Planned {
			p.log.warn(h.Write.Method+" "+h.Write.URL, "it is not the write that was learned, so a replay would block it")
		}
	}
	for _, number := range p.unverified() {
		p.log.emit(flow.Event{Type: flow.EventStep, Phase: flow.PhaseSteps, Step: number, Message: p.recipe.Steps[number-1].String(), Outcome: flow.OutcomeUnverified}, nil)
	}
	for i, e := range p.recipe.Extract {
		p.log.emit(flow.Event{Type: flow.EventStep, Phase: flow.PhaseExtract, Step: i + 1, Message: fmt.Sprint("read ", e.Name), Outcome: flow.OutcomeUnverified}, nil)
	}
}

// unverified lists the steps after the one that the pass stopped at.
func (p *pass) unverified() []int {
	numbers := []int{}
	for number := p.reached + 1 + p.answersAt(p.reached); len(p.policy.Held()) > 0 && number <= len(p.recipe.Steps); number++ {
		numbers = append(numbers, number)
	}
	return numbers
}

func (p *pass) answersAt(number int) int {
	if number == 0 {
		return 0
	}
	return len(recipe.AnswersOf(p.recipe.Steps, number-1))
}

// coverage counts the pass's writes against those that r plans. It is nil unless the pass is one that holds writes.
func (p *pass) coverage(r *recipe.Recipe) *flow.Coverage {
	if !r.HasWrites() || p.kind == flow.KindReplay || p.kind == flow.KindCheck {
		return nil
	}
	held := p.policy.Held()
	c := &flow.Coverage{Planned: r.PlannedWrites(), Held: len(held), Unverified: p.unverified()}
	for i, step := range r.Steps {
		inStep := slices.DeleteFunc(slices.Clone(held), func(h policy.Held) bool { return h.Write.Step != i+1 })
		c.Reached += min(len(inStep), max(1, recipe.CountOf(step.Writes)))
	}
	c.Reached = min(c.Reached, c.Planned)
	return c
}
