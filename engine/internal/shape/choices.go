package shape

import (
	"maps"
	"slices"

	"github.com/rote/rote/internal/recipe"
)

// Checkboxes and multiple lists send as many values as are chosen, and none if none is. On a record's
// form that number is the record's own, so one field of a shape stands for all that the page holds.

func isChoices(f recipe.Field) bool { return f.Source == recipe.Page && f.Format == recipe.AsList }

// choices returns a field for each of the form's choices that no step sets and that belongs to the record, and the bodies without them.
func (l learner) choices(encoding string, bodies [2][]Value) ([]recipe.Field, [2][]Value) {
	var fields []recipe.Field
	for _, name := range l.facts[0].Choices {
		named := func(v Value) bool { return v.Name == name }
		// A box that was never seen ticked may be an extra, so it must be named.
		own := l.steered && (slices.ContainsFunc(bodies[0], named) || slices.ContainsFunc(bodies[1], named)) || slices.Contains(l.recipe.Varies, name) || slices.Contains(l.known, name)
		set := slices.ContainsFunc(slices.Collect(maps.Values(l.facts[0].Entries)), func(e Entry) bool { return e.Field == name })
		for _, record := range l.facts[0].Records {
			set = set || record.Checked && len(record.Values["field "+name]) > 0
		}
		if own && !set && (encoding == "form" || encoding == "multipart") && l.redactor.Text(name) == name &&
			asHeld(name, bodies[0], l.facts[0]) && asHeld(name, bodies[1], l.facts[1]) {
			fields = append(fields, recipe.Field{Name: name, Source: recipe.Page, Place: name, Format: recipe.AsList})
			bodies = [2][]Value{slices.DeleteFunc(slices.Clone(bodies[0]), named), slices.DeleteFunc(slices.Clone(bodies[1]), named)}
		}
	}
	return fields, bodies
}

func asHeld(name string, body []Value, facts Facts) bool {
	var sent []string
	for _, v := range body {
		if v.Name == name {
			sent = append(sent, v.Text)
		}
	}
	return slices.Equal(sent, facts.Page[name])
}

// spelledOut replaces each field of choices with one for each value that the page holds now.
func spelledOut(fields []recipe.Field, facts Facts) []recipe.Field {
	var all []recipe.Field
	for _, f := range fields {
		if !isChoices(f) {
			all = append(all, f)
			continue
		}
		f.Format = ""
		all = append(all, slices.Repeat([]recipe.Field{f}, len(facts.Page[f.Place]))...)
	}
	return all
}
