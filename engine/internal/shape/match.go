package shape

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/rote/rote/engine/internal/redact"
	"github.com/rote/rote/flow"
	"github.com/rote/rote/internal/recipe"
	"github.com/rote/rote/internal/words"
)

// Facts are what one run knew when it took a write step.
type Facts struct {
	// Values are the parameters and secrets.
	Values recipe.Values
	// Entries are the values that steps typed or chose, by step.
	Entries map[int]Entry
	// Page is what the page held in fields and meta tags, by name.
	Page map[string][]string
	// Start and Now are in the flow's zone.
	Start, Now time.Time
}

// Entry is what one step put into a control.
type Entry struct {
	// Field is the control's name attribute, and Text the step's value as written.
	Field string
	Text  recipe.Text
	// Option is the value of the option that a select step chose.
	Option *string
}

// holds reports whether v is what the field's source gives in this run.
func holds(f recipe.Field, v Value, facts Facts) bool {
	if f.Kind != v.Kind {
		return false
	}
	switch f.Source {
	case recipe.Constant, recipe.Secret:
		return formatted(f.Format, f.Value.Expand(facts.Values), v.Text)
	case recipe.Parameter:
		want := f.Value.Expand(facts.Values)
		return formatted(f.Format, want, v.Text) || formatted(f.Format, strings.TrimSpace(want), v.Text)
	case recipe.Option:
		option := facts.Entries[f.Step].Option
		return option != nil && *option == v.Text
	case recipe.Clock:
		return onClock(f.Format, v.Text, facts.Start, facts.Now)
	case recipe.Page:
		return slices.ContainsFunc(facts.Page[f.Place], func(s string) bool { return value("", s).Text == v.Text })
	case recipe.Opaque:
		return hasForm(f.Format, v.Text)
	}
	return false
}

// Comparison is a request set against a shape.
type Comparison struct {
	// Fields are the request's, with their sources and without secrets.
	Fields []flow.Field
	// Differences is empty if the request has the shape.
	Differences []flow.Difference
	// SameTarget is true if the request has the shape's method, origin and constant path.
	SameTarget bool

	facts    Facts
	redactor *redact.Redactor
}

// Compare checks every part of m against s.
func Compare(s recipe.Shape, m Message, facts Facts, redactor *redact.Redactor) Comparison {
	c := Comparison{Fields: []flow.Field{}, facts: facts, redactor: redactor}
	if s.Method != m.Method {
		c.differ("method", s.Method, m.Method)
	}
	if s.Origin != m.Origin {
		c.differ("origin", s.Origin, m.Origin)
	}
	samePath := slices.EqualFunc(s.Path, m.Path, func(f recipe.Field, v Value) bool { return f.Source != recipe.Constant || holds(f, v, facts) })
	if !samePath {
		var got []string
		for _, v := range m.Path {
			got = append(got, redactor.Field("", v.Text))
		}
		c.differ("path", strings.TrimPrefix(s.URL(), s.Origin), "/"+strings.Join(got, "/"))
	}
	c.SameTarget = len(c.Differences) == 0
	for i, f := range s.Path {
		if samePath && f.Source != recipe.Constant {
			c.field(recipe.PathName(i), &f, m.Path[i])
		}
	}
	c.part(s.Query, m.Query, recipe.QueryName)
	if s.Encoding != m.Encoding {
		c.differ("encoding", recipe.Quote(s.Encoding), recipe.Quote(m.Encoding))
	}
	c.part(s.Body, m.Body, func(name string) string { return name })
	return c
}

// Describe lists the fields of a request that has no shape.
func Describe(m Message, redactor *redact.Redactor) []flow.Field {
	return Compare(recipe.Shape{}, m, Facts{}, redactor).Fields
}

func (c *Comparison) differ(field, expected, got string) {
	c.Differences = append(c.Differences, flow.Difference{Field: field, Expected: expected, Got: got})
}

// part pairs fields and values by name, and those of one name by their order.
func (c *Comparison) part(fields []recipe.Field, values []Value, shown func(string) string) {
	waiting := map[string][]*recipe.Field{}
	for i, f := range fields {
		waiting[f.Name] = append(waiting[f.Name], &fields[i])
	}
	for _, v := range values {
		var f *recipe.Field
		name := c.redactor.Text(v.Name)
		if queue := waiting[name]; len(queue) > 0 {
			f, waiting[name] = queue[0], queue[1:]
		}
		c.field(shown(name), f, v)
	}
	for i, f := range fields {
		if slices.Contains(waiting[f.Name], &fields[i]) {
			c.differ(shown(f.Name), c.expected(f), "no such field")
		}
	}
}

const maxShown = 2000

func (c *Comparison) field(name string, f *recipe.Field, v Value) {
	source, from, shown := "unknown", "", c.redactor.Field(v.Name, v.Text)
	ok := f != nil && holds(*f, v, c.facts)
	if ok {
		source = string(f.Source)
		switch f.Source {
		case recipe.Parameter:
			from, shown = strings.Join(f.Value.Refs(), ", "), c.redactor.Text(v.Text)
		case recipe.Option:
			chosen := c.facts.Entries[f.Step].Text
			source, shown = string(recipe.Parameter), c.redactor.Text(v.Text)
			from = strings.Join(chosen.Refs(), ", ") + ": " + c.redactor.Text(chosen.Expand(c.facts.Values))
		case recipe.Constant:
			if shown = c.redactor.Text(v.Text); f.Format == recipe.AsSHA256 {
				shown = redact.Mask
			}
		case recipe.Opaque:
			if f.Format == recipe.AsToken {
				shown = redact.Mask
			}
		default:
		}
	}
	c.Fields = append(c.Fields, flow.Field{Name: name, Value: words.Clip(shown, maxShown), Source: source, From: from})
	got := recipe.Quote(words.Clip(shown, 200))
	switch {
	case f == nil:
		c.differ(name, "no such field", got)
	case !ok && f.Kind != v.Kind && v.Kind != "":
		c.differ(name, c.expected(*f), fmt.Sprintf("%s (%s)", got, v.Kind))
	case !ok:
		c.differ(name, c.expected(*f), got)
	}
}

func (c *Comparison) expected(f recipe.Field) string {
	if f.Source == recipe.Parameter {
		f.Value = recipe.Text(c.redactor.Text(f.Value.Expand(c.facts.Values)))
	}
	return words.Clip(f.Expects(), 200)
}
