package engine

import (
	"cmp"
	"context"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/rote/rote/engine/internal/extract"
	"github.com/rote/rote/engine/internal/observe"
	"github.com/rote/rote/flow"
	"github.com/rote/rote/internal/recipe"
)

// readValue takes a step that sets a value for later steps.
func (p *pass) readValue(ctx context.Context, at *place) (err error) {
	step := at.step
	typ := cmp.Or(step.Type, recipe.TypeString)
	asked := typ
	if typ == recipe.TypeNumber {
		asked = recipe.TypeMoney // an amount is typed without its currency
	}
	var value any
	if step.Target == nil && !strings.Contains(string(step.Value), "*") {
		e := recipe.Extractor{Label: step.Value, Section: cmp.Or(step.More...), Type: asked, Relation: step.Relation}
		value, err = p.read(ctx, &e)
		if p.attended() {
			step.Relation = e.Relation
		}
	} else if value, err = readSteady(ctx, p, func(ctx context.Context) (any, error) {
		text, err := p.textOf(ctx, at)
		if p.hidePasswords(&text); err != nil {
			return nil, err
		}
		value, err := p.reader().Value(asked, text)
		if err != nil {
			return nil, flow.Errorf(flow.CodeContractViolated, "%v.", err)
		}
		return value, nil
	}); err == nil {
		err = p.missingData(value == "")
	}
	if err != nil {
		return err
	}
	if money, ok := value.(extract.Money); ok {
		value = money.Amount
	}
	text, err := recipe.Canonical(typ, fmt.Sprint(value))
	if err != nil {
		return flow.Errorf(flow.CodeContractViolated, "%v.", err)
	}
	p.set(at, text)
	return nil
}

func (p *pass) set(at *place, text string) {
	p.values[at.step.Name] = text
	at.control = at.step.Name + " is " + p.quote(p.redactor.Field(at.step.Name, text))
}

func (p *pass) textOf(ctx context.Context, at *place) (string, error) {
	step := at.step
	if step.Target != nil {
		control, row, err := p.locate(ctx, at, step.Target, step.Evidence)
		if err != nil {
			return "", err
		}
		if p.grounds(step) {
			step.Evidence, step.Row = p.evidence(control, step.Target, at.listing), row
			step.Evidence.Label, step.Evidence.Link = "", "" // they may be the very value
		}
		state, err := observe.StateOf(ctx, control)
		return state.Shown, err
	}
	parts := step.Value.Pattern(p.values)
	if step.Subject == recipe.OfURL {
		a, err := observe.ActivityOf(ctx, p.page)
		m := regexp.MustCompile("^" + regexp.QuoteMeta(parts[0]) + "([^/?#&]+)" + regexp.QuoteMeta(parts[1]) + "$").FindStringSubmatch(comparableURL(step.Value, a.URL))
		if m == nil {
			return "", cmp.Or(err, error(flow.Errorf(flow.CodeDrift, "the URL is %s.", p.address(a.URL))))
		}
		return m[1], nil
	}
	text, err := observe.Text(ctx, p.page)
	found := p.reader().Between(cmp.Or(step.Type, recipe.TypeString), text, parts[0], parts[1])
	switch found = slices.Compact(slices.Sorted(slices.Values(found))); {
	case err != nil:
		return "", err
	case len(found) == 0:
		return "", flow.Errorf(flow.CodeDrift, "the page has no such text.")
	case len(found) > 1:
		return "", flow.Errorf(flow.CodeAmbiguous, "the page has %d such texts, with %s and %s.", len(found), p.quote(found[0]), p.quote(found[1]))
	default:
		return found[0], nil
	}
}
