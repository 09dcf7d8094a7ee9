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

func (p *pass) steps(ctx context.Context, phase flow.Phase, steps []recipe.Step) error {
	return p.block(ctx, phase, steps, 0, len(steps))
}

func placeOf(phase flow.Phase, steps []recipe.Step, i int) *place {
	return &place{
		phase: phase, number: i + 1, step: &steps[i], list: steps, answers: recipe.AnswersOf(steps, i), checks: recipe.Checks(steps, i),
		looped: recipe.MostTurns(steps, i) > 1,
	}
}

// block takes steps[i:end], which are a whole list, or what a branch or loop holds.
func (p *pass) block(ctx context.Context, phase flow.Phase, steps []recipe.Step, i, end int) error {
	taken := false // whether the `if` just before was
	for i < end {
		at := placeOf(phase, steps, i)
		body, next := i+1, recipe.BlockEnd(steps, i)
		if at.step.Verb == recipe.Else && taken {
			i = next
			continue
		}
		i = next + len(at.answers) + len(at.checks)
		if p.attended() {
			for seen := body - 1; seen < body+i-next; seen++ {
				steps[seen].Unseen = false
			}
		}
		err := p.take(ctx, at)
		switch taken = at.holds; {
		case err != nil:
		case at.step.Verb == recipe.ForEach:
			err = p.loop(ctx, at, steps, next)
		case at.holds || at.step.Verb == recipe.Else:
			err = p.block(ctx, phase, steps, body, next)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (p *pass) loop(ctx context.Context, at *place, steps []recipe.Step, end int) error {
	items := at.items
	if slices.ContainsFunc(steps[at.number:end], recipe.Step.Confirms) && len(items) > 1 {
		items, p.spare = items[p.skip:], true
	}
	defer delete(p.values, at.step.Name)
	for n, item := range items {
		p.values[at.step.Name] = item
		p.log.emit(flow.Event{
			Type: flow.EventStep, Phase: at.phase, Step: at.number, Outcome: "done", Message: fmt.Sprintf("%s is %s, %d of %d", at.step.Name, p.quote(item), n+1, len(items)),
		}, nil)
		if err := p.block(ctx, at.phase, steps, at.number, end); err != nil {
			return within(fmt.Sprintf("for %s %s (%d of %d), ", at.step.Name, p.quote(item), n+1, len(items)), err)
		}
	}
	return nil
}

// listItems finds what a loop goes over.
func (p *pass) listItems(ctx context.Context, at *place) (err error) {
	step := at.step
	if step.Subject == recipe.OfValue {
		at.items = recipe.Items(step.Value.Expand(p.values))
	} else if at.items, err = readSteady(ctx, p, func(ctx context.Context) ([]string, error) { return p.keysOnShow(ctx, step) }); err != nil {
		return err
	} else if err := p.checkKeys(ctx, at.items, step); err != nil {
		return err
	}
	at.control = words.Count(len(at.items), "item")
	return nil
}

func (p *pass) keysOnShow(ctx context.Context, step *recipe.Step) (keys []string, err error) {
	if t := step.Target; t != nil {
		controls, err := p.selected(ctx, t.CSS)
		for _, c := range controls {
			if match.InSection(c.Sections, t.Section.Expand(p.values)) {
				keys = append(keys, c.Name())
			}
		}
		// A list that is empty looks the same as a selector that no longer fits, unless what holds it is there or the flow has asked.
		if len(keys) == 0 && err == nil && step.Depth == 0 {
			if emptied, err := observe.Emptied(ctx, p.page, t.CSS.ExpandCSS(p.values)); err != nil || emptied {
				return nil, err
			}
			return nil, flow.Errorf(flow.CodeDrift, "the selector matches nothing. If the list may be empty, start the selector with its container, as in `css=#todo li`, or put the loop under an `if`.")
		}
		return keys, err
	}
	c := p.newCollector(&recipe.Extractor{Fields: []recipe.Extractor{{Header: step.Value, Type: recipe.TypeString}}, List: &recipe.List{Of: recipe.FromTable, Title: cmp.Or(step.More...)}})
	page, err := c.look(ctx, nil)
	for _, row := range page.Rows {
		p.hidePasswords(&row.Cells[0].Text)
		keys = append(keys, strings.ReplaceAll(row.Cells[0].Text, "\n", " "))
	}
	if c.page, c.rows = page, page.Rows; err != nil || step.Mode == recipe.OnThisPage {
		return keys, err
	}
	more, err := c.signOfMore(ctx, len(keys))
	if more != "" {
		err = errMoreRows(more)
	}
	return keys, err
}

func errMoreRows(sign string) error {
	return flow.Errorf(flow.CodeIncomplete, "%s, so there may be more rows, and none was taken. Narrow the list, or write `%s` before the loop's bound.", sign, recipe.OnThisPage)
}

// checkKeys makes sure, before the first turn, that a loop can reach each of its rows and no more than its bound.
func (p *pass) checkKeys(ctx context.Context, keys []string, step *recipe.Step) error {
	if err := p.missingData(len(keys) == 0); err != nil {
		return err
	}
	if len(keys) > step.Most {
		return flow.Errorf(flow.CodeIncomplete, "there are %d rows, which is more than the loop's bound, so none was taken. Narrow the list, or raise the bound.", len(keys))
	}
	for i, key := range keys {
		if words.Fold(key) == "" {
			return flow.Errorf(flow.CodeDrift, "row %d has no key.", i+1)
		} else if slices.ContainsFunc(keys[:i], func(other string) bool { return words.Fold(other) == words.Fold(key) }) {
			return flow.Errorf(flow.CodeAmbiguous, "several rows have %s, so none was taken. Go over a column that tells them apart.", p.quote(key))
		}
	}
	if step.Mode == recipe.OnThisPage || len(keys) == 0 || step.Target == nil {
		return nil
	}
	controls, err := observe.Controls(ctx, p.page, "")
	if i := slices.IndexFunc(controls, isPager); i >= 0 {
		if state, err := observe.StateOf(ctx, controls[i]); err == nil && !state.Disabled {
			return errMoreRows("the page has the " + match.Describe(controls[i]))
		}
	}
	return err
}
