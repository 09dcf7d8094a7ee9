package shape

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/rote/rote/internal/recipe"
	"github.com/rote/rote/internal/words"
)

// files lists the ways in which a field could come from a file.
func (l learner) files() []recipe.Field {
	var fields []recipe.Field
	for _, name := range slices.Sorted(maps.Keys(l.facts[0].Files)) {
		for _, format := range fileFormats {
			fields = append(fields, recipe.Field{Source: recipe.File, Value: recipe.Ref(name), Format: format})
		}
	}
	return fields
}

// entered lists the sources that lie in the flow's own input. A control of the
// field's name comes first, since two parameters may have one value.
func (l learner) entered(a, b Value) []recipe.Field {
	var own, other []recipe.Field
	elsewhere := map[string]bool{}
	for _, step := range slices.Sorted(maps.Keys(l.facts[0].Entries)) {
		e := l.facts[0].Entries[step]
		sameName := e.Field != "" && e.Field == a.Name
		switch refs := e.Text.Refs(); {
		case len(refs) == 0 && sameName:
			return nil
		case len(refs) == 0:
		case slices.Contains(e.Filled, a.Name):
			own = append(own, recipe.Field{Source: recipe.Option, Step: step}, recipe.Field{Source: recipe.Option, Step: step, Format: recipe.AsList})
			own = append(append(own, l.spellings(e.Text)...), recipe.Field{Source: recipe.Page, Place: a.Name})
		case e.Option != nil && sameName:
			own = append(own, recipe.Field{Source: recipe.Option, Step: step})
		case e.Option != nil && (a.Text != b.Text || len(l.facts[0].Page[a.Name]) == 0 && *e.Option != ""):
			other = append(other, recipe.Field{Source: recipe.Option, Step: step})
		case e.Options != nil:
		case sameName:
			own = append(own, l.spellings(e.Text)...)
		default:
			elsewhere[refs[0]] = e.Field != ""
		}
	}
	for _, p := range l.recipe.Variables() {
		if p.Type == recipe.TypeFile || p.Type == recipe.TypeList {
			continue
		}
		// A short value that did not vary proves nothing about a field that has a control of its own.
		if a.Text == b.Text && (a.Text == "" || len(a.Text) < 4 && (elsewhere[p.Name] || l.steered) && len(l.facts[0].Page[a.Name]) > 0) {
			continue
		}
		// Nor does one that a path only has in another spelling, as in /api/2.0/.
		if a.Text == b.Text && a.Name == "" && len(a.Text) < 4 && a.Text != l.facts[0].Values[p.Name] {
			continue
		}
		other = append(other, l.spellings(recipe.Ref(p.Name))...)
	}
	if strings.Contains(a.Text, ",") {
		other = append(other, l.lists(recipe.AsList)...)
	}
	return slices.Concat(own, other, l.spellings(l.template(a.Text, true)), l.spellings(l.template(a.Text, false)))
}

// spellings lists the fields that could carry t: none if t has no reference.
func (l learner) spellings(t recipe.Text) []recipe.Field {
	refs := t.Refs()
	if len(refs) == 0 {
		return nil
	}
	if len(t.Secrets()) == len(refs) {
		return []recipe.Field{{Source: recipe.Secret, Value: t}}
	}
	typ := recipe.TypeString
	for _, p := range l.recipe.Variables() {
		if t == recipe.Ref(p.Name) {
			typ = p.Type
		}
	}
	var fields []recipe.Field
	for _, format := range paramFormats(typ) {
		fields = append(fields, recipe.Field{Source: recipe.Parameter, Value: t, Format: format})
	}
	return fields
}

// template replaces the secrets, and if asked the parameters, that stand in text as whole words.
func (l learner) template(text string, params bool) recipe.Text {
	values := l.facts[0].Values
	names := slices.SortedFunc(maps.Keys(values), func(x, y string) int { return cmp.Or(len(values[y])-len(values[x]), cmp.Compare(x, y)) })
	names = slices.DeleteFunc(names, func(name string) bool {
		if strings.HasPrefix(name, recipe.SecretPrefix) {
			return values[name] == ""
		}
		p, _ := l.recipe.Param(name)
		return !params || p.Type == recipe.TypeList || values[name] == "" || len(values[name]) < 4 && values[name] == l.facts[1].Values[name]
	})
	var out recipe.Text
	start := 0
	for at := 0; at < len(text); at++ {
		for _, name := range names {
			value := lineEnds(values[name])
			if strings.HasPrefix(text[at:], value) && !words.SplitsWord(text, at) && !words.SplitsWord(text, at+len(value)) {
				out += recipe.Literal(text[start:at]) + recipe.Ref(name)
				start = at + len(value)
				at = start - 1
				break
			}
		}
	}
	return out + recipe.Literal(text[start:])
}

// typedAsIs reports whether a step spells out the value, which then has no other source.
func (l learner) typedAsIs(v Value) bool {
	for _, e := range l.facts[0].Entries {
		chose := e.Option != nil && *e.Option == v.Text && e.Field == v.Name && len(e.Text.Refs()) == 0
		if chose || e.Text == recipe.Literal(v.Text) {
			return true
		}
	}
	return false
}
