package shape

import (
	"maps"
	"slices"
	"strings"

	"github.com/rote/rote/flow"
	"github.com/rote/rote/internal/recipe"
	"github.com/rote/rote/internal/words"
)

// A list's items, the options that a step chose and the rows that a loop checked differ in
// number from run to run. One field of a shape then stands for all the values that carry them.

func standsFor(f recipe.Field, v Value) bool {
	return f.Format == recipe.AsEach && (AnyItem(v.Name) == f.Name || v.Kind == "empty" && strings.HasPrefix(f.Name, v.Name+"[*]"))
}

func commaSeparated(text string) []string {
	if text == "" {
		return nil
	}
	return strings.Split(strings.ReplaceAll(text, ", ", ","), ",")
}

func (facts Facts) items(f recipe.Field) []string {
	if f.Source == recipe.Option {
		return facts.Entries[f.Step].Options
	}
	return recipe.Items(f.Value.Expand(facts.Values))
}

// areItems reports whether texts are all that the field's source gives, in any order.
func (facts Facts) areItems(f recipe.Field, texts []string) bool {
	if f.Source == recipe.Record {
		return facts.listsChecked(f.Place, slices.Clone(texts))
	}
	return slices.Equal(slices.Sorted(slices.Values(texts)), slices.Sorted(slices.Values(facts.items(f))))
}

// lists returns a field for each list that the run has used.
func (l learner) lists(format string) (fields []recipe.Field) {
	for _, step := range slices.Sorted(maps.Keys(l.facts[0].Entries)) {
		if l.facts[0].Entries[step].Options != nil {
			fields = append(fields, recipe.Field{Source: recipe.Option, Step: step, Format: format})
		}
	}
	for _, p := range l.recipe.Params {
		if p.Type == recipe.TypeList {
			fields = append(fields, recipe.Field{Source: recipe.Parameter, Value: recipe.Ref(p.Name), Format: format})
		}
	}
	return fields
}

func takeOut(f recipe.Field, body []Value) (texts []string, kindsFit bool, rest []Value) {
	kindsFit = true
	for _, v := range body {
		if !standsFor(f, v) {
			rest = append(rest, v)
		} else if v.Kind != "empty" {
			texts, kindsFit = append(texts, v.Text), kindsFit && v.Kind == f.Kind
		}
	}
	return texts, kindsFit, rest
}

// repeated returns a field for each name whose values are a list's in both runs, and the bodies without them.
func (l learner) repeated(bodies [2][]Value) ([]recipe.Field, [2][]Value) {
	var fields []recipe.Field
	lists, tried := l.lists(recipe.AsEach), map[string]bool{}
	for _, v := range slices.Clone(bodies[0]) {
		name := AnyItem(v.Name)
		if tried[name] || l.redactor.Text(name) != name {
			continue
		}
		tried[name] = true
		for _, f := range slices.Concat(lists, l.checkedInLoops(v)) {
			f.Name, f.Kind = name, v.Kind
			a, aFit, aRest := takeOut(f, bodies[0])
			b, bFit, bRest := takeOut(f, bodies[1])
			// One value under a plain name is as likely the item of a loop's turn, or a list that is joined.
			several := len(a) > 1 || name != v.Name || f.Source == recipe.Option || strings.HasSuffix(name, "[]")
			if several && len(a) > 0 && aFit && bFit && l.facts[0].areItems(f, a) && l.facts[1].areItems(f, b) {
				fields, bodies = append(fields, f), [2][]Value{aRest, bRest}
				break
			}
		}
	}
	return fields, bodies
}

func (l learner) checkedInLoops(v Value) (fields []recipe.Field) {
	for _, step := range slices.Sorted(maps.Keys(l.facts[0].Records)) {
		if record := l.facts[0].Records[step]; record.Checked && record.Looped {
			for _, place := range l.placesOf(record.Values, v, "field "+v.Name) {
				fields = append(fields, recipe.Field{Source: recipe.Record, Place: place, Format: recipe.AsEach})
			}
		}
	}
	return fields
}

// repeated checks the fields that stand for several values, and returns the other fields and values.
func (c *Comparison) repeated(fields []recipe.Field, body []Value) ([]recipe.Field, []Value) {
	var others []recipe.Field
	for _, f := range fields {
		if f.Format != recipe.AsEach {
			others = append(others, f)
			continue
		}
		texts, kindsFit, rest := takeOut(f, body)
		body = rest
		source, from, shown := c.origin(f, Value{Name: f.Name, Text: strings.Join(texts, ", ")})
		pinned := func(text string) bool {
			return !slices.ContainsFunc(c.facts.Pins, func(p recipe.Pin) bool {
				return p.Field == f.Name && !recipe.Joins(p.Value.Pattern(c.facts.Values), text)
			})
		}
		if !kindsFit || !c.facts.areItems(f, texts) || slices.ContainsFunc(texts, func(text string) bool { return !pinned(text) }) {
			source, from = "unknown", ""
			c.differ(f.Name, c.expected(f), recipe.Quote(words.Clip(shown, 200)))
		}
		c.Fields = append(c.Fields, flow.Field{Name: f.Name, Value: words.Clip(shown, maxShown), Source: string(source), From: from})
	}
	return others, body
}
