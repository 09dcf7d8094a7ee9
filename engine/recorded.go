package engine

import (
	"context"
	"slices"
	"strings"

	"github.com/rote/rote/engine/internal/match"
	"github.com/rote/rote/engine/internal/policy"
	"github.com/rote/rote/flow"
	"github.com/rote/rote/internal/recipe"
)

// A page that has settled may still be about to ask for its data, after a delay that Rote cannot
// see. So learning records what the page asked for in answer to each step, and later runs wait for that.

const maxAwaits = 3

// awaitRecorded records those requests or waits for them. A page that does without them, as when it has the data already, is only noted.
func (p *pass) awaitRecorded(ctx context.Context, at *place) error {
	step := at.step
	if at.begun.IsZero() || at.document != p.page.Document() || at.phase == flow.PhaseLogin {
		return nil
	}
	if p.kind == flow.KindLearn {
		if at.turn == 0 {
			step.Awaits = p.answersTo(at)
		}
		return nil
	}
	missing := func() int {
		passed := p.policy.Passed()
		return slices.IndexFunc(step.Awaits, func(rule recipe.Rule) bool {
			return !slices.ContainsFunc(passed, func(r policy.Passed) bool { return r.At.After(at.begun) && rule.Matches(r.Method, r.URL) })
		})
	}
	if missing() < 0 || at.turn > 0 && p.withoutRecorded[at.number] {
		return nil
	}
	for deadline := p.clock.now().Add(2 * grace); missing() >= 0 && p.clock.now().Before(deadline); {
		if err := pause(ctx, 2*pollEvery); err != nil {
			return err
		}
	}
	if i := missing(); i >= 0 {
		p.withoutRecorded[at.number] = true
		p.log.note("The page did not send " + p.recipe.Line(step.Awaits[i]) + " after `" + step.String() + "`, as it did when it was learned.")
	}
	return p.ready(ctx, stepQuiet)
}

func (p *pass) answersTo(at *place) (rules []recipe.Rule) {
	passed, earlier := p.policy.Passed(), map[string]bool{}
	for _, r := range passed {
		// What is asked for again in the very same words may be a poll.
		if address := r.URL.String(); r.At.Before(at.begun) {
			earlier[address] = r.Method == "GET"
		} else if rule := p.generalRule(r); !earlier[address] && !slices.Contains(rules, rule) {
			rules = append(rules, rule)
		}
	}
	slices.SortFunc(rules, func(a, b recipe.Rule) int { return strings.Compare(a.Line(""), b.Line("")) })
	if len(rules) > maxAwaits {
		return nil // the step loads a whole view, and its first request is waited for like the rest
	}
	return rules
}

// generalRule returns a request's address, with * for the parts that may differ in another run.
func (p *pass) generalRule(r policy.Passed) recipe.Rule {
	rule := p.policy.RuleFor(r.Method, r.URL)
	segments := strings.Split(rule.Path, "/")
	for i, plain := range recipe.Segments(rule.Path) {
		mentions := func(v recipe.Param) bool { return match.Mentions(plain, p.values[v.Name]) }
		if strings.ContainsAny(plain, "0123456789") || slices.ContainsFunc(p.recipe.Variables(), mentions) {
			segments[i+1] = "*"
		}
	}
	rule.Path = strings.Join(segments, "/")
	return rule
}
