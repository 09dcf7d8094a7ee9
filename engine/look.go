package engine

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/rote/rote/engine/internal/match"
	"github.com/rote/rote/engine/internal/observe"
	"github.com/rote/rote/flow"
	"github.com/rote/rote/internal/recipe"
	"github.com/rote/rote/internal/words"
)

// look takes a step that gives the page no input.
func (p *pass) look(ctx context.Context, at *place) error {
	switch at.step.Verb {
	case recipe.FailOn:
		return p.await(ctx, func() error {
			text, err := observe.Text(ctx, p.page)
			if lines := p.phrase(at.step.Value).Lines(strings.Join(append(slices.Clone(p.alerts), text), "\n")); len(lines) > 0 {
				return p.siteSays(at.phase, lines[0])
			}
			return err
		})
	case recipe.WaitFor:
		return p.waitFor(ctx, at)
	case recipe.Expect, recipe.If:
		return p.judge(ctx, at)
	case recipe.ReadValue:
		return p.readValue(ctx, at)
	case recipe.ForEach:
		return p.listItems(ctx, at)
	case recipe.Screenshot, recipe.SavePDF:
		return p.capture(ctx, at)
	}
	return nil
}

func (p *pass) waitFor(ctx context.Context, at *place) error {
	err := p.await(ctx, func() error {
		found, err := p.test(ctx, at)
		if err != nil || found.holds {
			return err
		}
		return notYet{flow.Errorf(flow.CodeTimeout, "%s within %s.", cmp.Or(found.awaited, "it did not come true: "+found.fact+","), p.limitOf(at)), true}
	})
	if err != nil {
		return err
	}
	// What was waited for may be the first sign of more, and an error page has none of what was to go.
	return cmp.Or(p.ready(ctx, stepQuiet), p.checkAbsence(at))
}

func (p *pass) checkAbsence(at *place) error {
	if shown := p.shown(); at.step.Mode == recipe.Gone && shown.Status >= 400 {
		return p.answered(shown)
	}
	return nil
}

// judge takes an `if` or an `expect`, once the page has settled.
func (p *pass) judge(ctx context.Context, at *place) error {
	step := at.step
	found, err := readSteady(ctx, p, func(ctx context.Context) (finding, error) {
		found, err := p.test(ctx, at)
		switch {
		case err == nil && found.denied != "":
			err = flow.Errorf(flow.CodeAmbiguous, "the page has the text only in %s, which says the opposite. Give a text that only one of the two has.", p.quote(found.denied))
		case err == nil && found.absent && step.Target != nil && step.Mode != "" && step.Mode != recipe.Gone:
			err = flow.Errorf(flow.CodeDrift, "the page has no such control. If it is there only sometimes, test for that first.")
		case err == nil && step.Verb == recipe.Expect && !found.holds:
			err = flow.Errorf(flow.CodeCheckFailed, "that is not so: %s.", found.fact)
		}
		return found, err
	})
	// A page that failed to load lacks the text too.
	if shown := p.shown(); err == nil && step.Subject != recipe.OfValue && shown.Status >= 400 && found.absent {
		err = p.answered(shown)
	} else if err == nil && step.Subject != recipe.OfValue {
		err = p.missingData(false)
	}
	if step.Verb == recipe.If {
		at.holds, at.control = found.holds, map[bool]string{true: "yes", false: "no: " + found.fact}[found.holds]
	}
	return err
}

// finding is what the page says of a condition.
type finding struct {
	holds bool
	// absent is true if the text or control is not there.
	absent bool
	// fact says how things are, and awaited, if set, what did not happen. Denied is the line that has the text, if all that do negate it.
	fact, awaited, denied string
}

func (p *pass) test(ctx context.Context, at *place) (finding, error) {
	step := at.step
	negated := step.Mode == recipe.Gone || step.Mode == recipe.Not
	switch {
	case step.Target != nil:
		return p.testControl(ctx, at)
	case step.Subject == recipe.OfValue:
		a, b := step.Value.Expand(p.values), step.More[0].Expand(p.values)
		return finding{holds: sameValue(a, b) != negated, fact: fmt.Sprintf("they are %s and %s", p.quote(a), p.quote(b))}, nil
	case step.Subject == recipe.OfURL:
		a, err := observe.ActivityOf(ctx, p.page)
		return finding{holds: p.isURL(step.Value, a.URL) != negated, fact: "the URL is " + p.address(a.URL)}, err
	}
	text, err := observe.Text(ctx, p.page)
	phrase := p.phrase(step.Value)
	lines := phrase.Lines(text)
	if len(lines) == 0 {
		return finding{holds: negated, absent: true, fact: "the page does not show the text", awaited: "the text did not appear"}, err
	}
	found := finding{holds: !negated, fact: "the page says " + p.quote(lines[0]), awaited: "the text did not go"}
	if len(phrase.Affirmed(text)) == 0 {
		found.denied = lines[0]
	}
	return found, err
}

func sameValue(a, b string) bool {
	x, errX := recipe.Canonical(recipe.TypeNumber, a)
	y, errY := recipe.Canonical(recipe.TypeNumber, b)
	if errX == nil && errY == nil {
		return recipe.Number(x).Cmp(recipe.Number(y)) == 0
	}
	return words.Fold(a) == words.Fold(b)
}

func (p *pass) testControl(ctx context.Context, at *place) (finding, error) {
	step := at.step
	control, _, err := p.locate(ctx, at, step.Target, nil)
	switch code := flow.CodeOf(err); {
	case code == flow.CodeDrift || code == flow.CodeRecordNotFound:
		return finding{holds: step.Mode == recipe.Gone, absent: true, fact: "the page has no such control"}, nil
	case code == flow.CodeAmbiguous && (step.Mode == "" || step.Mode == recipe.Gone):
		return finding{holds: step.Mode == "", fact: "the page has several such controls"}, nil
	case err != nil:
		return finding{}, err
	}
	state, err := observe.StateOf(ctx, control)
	name := "the " + match.Describe(control)
	either := func(is bool, yes, no string) finding {
		mode := map[bool]string{true: yes, false: no}[is]
		return finding{holds: mode == step.Mode, fact: name + " is " + mode}
	}
	switch step.Mode {
	case recipe.Enabled, recipe.Disabled:
		return either(state.Disabled, recipe.Disabled, recipe.Enabled), err
	case recipe.Checked, recipe.Unchecked:
		return either(state.Checked, recipe.Checked, recipe.Unchecked), err
	case recipe.Holds:
		return finding{holds: sameValue(state.Shown, step.Value.Expand(p.values)), fact: name + " holds " + p.quote(state.Shown)}, err
	}
	return finding{holds: step.Mode == "", fact: "the page has " + name}, err
}
