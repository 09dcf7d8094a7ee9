package engine

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/rote/rote/engine/internal/match"
	"github.com/rote/rote/engine/internal/policy"
	"github.com/rote/rote/flow"
	"github.com/rote/rote/internal/recipe"
)

// The mends in this file change what may leave the browser, so each of them waits for an approver.

// reshape gives a trial's recipe the shapes of the writes that it held, which are not the approved ones.
func (r *repairer) reshape(ctx context.Context, t *trial) error {
	held := t.policy.Held()
	step := &t.recipe.Steps[held[0].Write.Step-1]
	switch {
	case len(held) == 1 && held[0].Review:
		t.proposeRead(t.generalRule(policy.Passed{Method: held[0].Write.Method, URL: held[0].URL}),
			"`"+step.String()+"` sends this in the place of its write, and its address speaks of a review. Approve it only if the site stores nothing when it gets it.")
		// A review page hands on the form's fields. If those have changed, the same approval can cover them.
		if approved := step.Writes; len(approved) == 1 && approved[0].Method == held[0].Write.Method && len(held[0].Write.Differences) > 1 {
			if r.learnAnew(ctx, t, step, "The form's fields have changed, and the review page is expected to hand them on to the approved address.") != nil {
				step.Writes = approved
			} else {
				step.Writes[0].Origin, step.Writes[0].Path, step.Writes[0].Query = approved[0].Origin, approved[0].Path, approved[0].Query
			}
		}
		return nil
	case slices.ContainsFunc(held, func(h policy.Held) bool { return !t.ours(h.URL) }):
		return errors.New("it goes to another site")
	case slices.ContainsFunc(held, func(h policy.Held) bool { return h.Incidental || h.Write.Step != held[0].Write.Step }):
		return errors.New("the step no longer sends it")
	}
	return r.learnAnew(ctx, t, step, "The write differs from the approved one.")
}

// learnAnew learns a step's shapes from a trial and a second one, which has other parameters if it can.
func (r *repairer) learnAnew(ctx context.Context, t *trial, step *recipe.Step, why string) error {
	held, unchanged := t.policy.Held(), t.recipe.Clone()
	unchanged.Reads = r.first.recipe.Reads // a rule that is only proposed lets nothing pass
	var second *trial
	for _, params := range []flow.Params{t.variedParams(), t.in.Params} {
		if params != nil && (second == nil || second.err != nil) {
			second = r.try(ctx, unchanged, params, true)
		}
	}
	if second.err != nil || len(second.mender.mends) > 0 {
		return errors.New("a second trial did not get to it")
	}
	approved := step.Writes
	step.Writes = nil
	if err := learnShapes(t.recipe, t.pass, second.pass); err != nil {
		return errors.New(t.redactor.Text(err.Error()))
	}
	if lost := lostSource(approved, step.Writes); lost != "" {
		return fmt.Errorf("it no longer has %s", lost)
	}
	var changes []string
	for _, h := range held {
		for _, d := range h.Write.Differences[:min(8, len(h.Write.Differences))] {
			if !h.Review || d.Field != "path" {
				changes = append(changes, d.String())
			}
		}
	}
	t.noteMend(flow.MendWrite, flow.PhaseSteps, step, step.String(), match.Doubtful, why+" "+strings.Join(changes, "; ")+".")
	return nil
}

// lostSource names a value that the approved shapes tie to the run and the new ones do not. That is the sign of a wrong write, not of a new form.
func lostSource(approved, now []recipe.Shape) string {
	carried := func(was recipe.Field) bool {
		for _, s := range now {
			for _, f := range s.Fields() {
				if f.Source == was.Source && f.Step == was.Step && slices.Equal(f.Value.Refs(), was.Value.Refs()) {
					return true
				}
			}
		}
		return false
	}
	for _, s := range approved {
		if s.Fetched != nil && !slices.ContainsFunc(now, func(other recipe.Shape) bool { return other.Fetched != nil }) {
			return s.Fetched.Expects()
		}
		for name, f := range s.Fields() {
			tied := slices.Contains([]recipe.Source{recipe.Parameter, recipe.Secret, recipe.Option, recipe.File, recipe.Record}, f.Source)
			if tied && !carried(f) || loosened(name, f, now) {
				return f.Expects() + " in " + recipe.Quote(name)
			}
		}
	}
	return ""
}

// loosened reports whether a field that was checked against something of the run's is still sent, and is now checked against less.
func loosened(name string, was recipe.Field, now []recipe.Shape) bool {
	for _, s := range now {
		for other, f := range s.Fields() {
			if other == name && f.Source != was.Source && was.Source != recipe.Constant && was.Source != recipe.Opaque && (f.Source == recipe.Constant || f.Source == recipe.Opaque) {
				return true
			}
		}
	}
	return false
}

func (p *pass) proposeRead(rule recipe.Rule, evidence string) {
	p.recipe.Reads, p.mender.unproved = withRules(p.recipe.Reads, []recipe.Rule{rule}), true
	p.addMend(mend{Mend: flow.Mend{Kind: flow.MendRule, Phase: flow.PhaseSteps, After: "reads: " + p.recipe.Line(rule), Evidence: evidence}, confidence: match.Doubtful})
}

// moveRules proposes a rule for each blocked request that ends as an approved read does, and reports whether there was one.
func (p *pass) moveRules() bool {
	tail := func(rule recipe.Rule) string {
		segments := strings.Split(strings.Trim(rule.Path, "/"), "/")
		return rule.Method + " " + strings.Join(segments[max(0, len(segments)-2):], "/")
	}
	reads := slices.Clone(p.recipe.Reads)
	for _, stray := range p.strays(p.unexpected) {
		if i := slices.IndexFunc(reads, func(rule recipe.Rule) bool { return rule.Path != stray.Path && tail(rule) == tail(stray) }); i >= 0 {
			moved := reads[i]
			moved.Origin, moved.Path = stray.Origin, stray.Path
			p.proposeRead(moved, "The page sent this, which was blocked. It ends as the approved read "+p.recipe.Line(reads[i])+" does.")
		}
	}
	return p.mender.unproved
}
