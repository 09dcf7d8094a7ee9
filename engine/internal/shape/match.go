package shape

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/rote/rote/engine/internal/redact"
	"github.com/rote/rote/flow"
	"github.com/rote/rote/internal/recipe"
	"github.com/rote/rote/internal/words"
)

// Comparison is a request set against a shape.
type Comparison struct {
	// Fields are the request's, with their sources and without secrets.
	Fields []flow.Field
	// Differences is empty if the request has the shape.
	Differences []flow.Difference
	// Files are the files that it carries.
	Files []flow.File

	facts    Facts
	redactor *redact.Redactor
	// unchanged stands for all fields that are as fetched.
	unchanged *flow.Field
	// listedAs gives the shape's own name for a field of a list's item.
	listedAs map[string]string
}

// Targets reports whether m has the shape's method, origin and constant path.
func Targets(s recipe.Shape, m Message) bool {
	return s.Method == m.Method && s.Origin == m.Origin && samePath(s, m)
}

func samePath(s recipe.Shape, m Message) bool {
	return slices.EqualFunc(s.Path, m.Path, func(f recipe.Field, v Value) bool { return f.Source != recipe.Constant || holds(f, v, Facts{}) })
}

// as returns m taken apart as the shape's own write was. What a parameter or a file looks like must not decide that.
func (m Message) as(s recipe.Shape) Message {
	if len(m.raw) > 0 && (s.Encoding == "text" || s.Encoding == "file") {
		m = m.whole(s.Encoding)
	}
	return m.expanded(s.Nested)
}

// Compare checks every part of m against s.
func Compare(s recipe.Shape, m Message, facts Facts, redactor *redact.Redactor) Comparison {
	m = m.as(s)
	c := Comparison{Fields: []flow.Field{}, Files: append([]flow.File{}, m.Files...), facts: facts, redactor: redactor}
	if s.Method != m.Method {
		c.differ("method", s.Method, m.Method)
	}
	if s.Origin != m.Origin {
		c.differ("origin", s.Origin, m.Origin)
	}
	samePath := samePath(s, m)
	if !samePath {
		var got []string
		for _, v := range m.Path {
			got = append(got, redactor.Field("", v.Text))
		}
		c.differ("path", strings.TrimPrefix(s.URL(), s.Origin), "/"+strings.Join(got, "/"))
	}
	for i, f := range s.Path {
		if samePath && f.Source != recipe.Constant {
			c.field(recipe.PathName(i), &f, m.Path[i])
		}
	}
	c.part(s.Query, m.Query, recipe.QueryName)
	if s.Encoding != m.Encoding {
		c.differ("encoding", recipe.Quote(s.Encoding), recipe.Quote(m.Encoding))
	}
	if s.Fetched != nil {
		s.Body, m.Body = c.asFetched(s, m.Body)
	}
	s.Body, m.Body = c.repeated(s.Body, m.Body)
	c.part(spelledOut(s.Body, facts), m.Body, func(name string) string { return name })
	if c.unchanged != nil {
		c.Fields = append(c.Fields, *c.unchanged)
	}
	if more := len(c.Fields) - maxListed; more > 0 {
		c.Fields = append(c.Fields[:maxListed], flow.Field{Name: "…", Value: words.Count(more, "more field"), Source: "unknown"})
	}
	return c
}

// A shape lists at most this many fields, and a comparison as many differences.
const maxListed = 5000

func (c *Comparison) differ(field, expected, got string) {
	if len(c.Differences) < maxListed {
		c.Differences = append(c.Differences, flow.Difference{Field: field, Expected: expected, Got: got})
	}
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

// origin returns the source of a field that holds, as it is shown, with what lies behind it and the value to show.
func (c *Comparison) origin(f recipe.Field, v Value) (source recipe.Source, from, shown string) {
	plain, masked := c.redactor.Text(v.Text), c.redactor.Field(v.Name, v.Text)
	switch f.Source {
	case recipe.Parameter:
		if source = recipe.ShownSource(f, c.facts.Derived); source != recipe.Parameter {
			return source, "(" + string(f.Value) + ")", plain
		}
		return f.Source, strings.Join(f.Value.Refs(), ", "), plain
	case recipe.Option:
		chosen := c.facts.Entries[f.Step].Text
		return recipe.Parameter, strings.Join(chosen.Refs(), ", ") + ": " + c.redactor.Text(chosen.Expand(c.facts.Values)), plain
	case recipe.File:
		name := f.Value.Refs()[0]
		if file := c.facts.Files[name]; slices.Contains([]string{recipe.AsContent, recipe.AsBase64, recipe.AsDataURL}, f.Format) && v.Kind != "file" {
			c.Files = append(c.Files, flow.File{Field: v.Name, Name: file.Name, Size: len(file.Content), SHA256: file.SHA256})
			plain = file.Name + ", SHA-256 " + file.SHA256
		}
		return f.Source, name, plain
	case recipe.Record:
		return f.Source, c.redactor.Text(c.facts.Records[f.Step].Key.Expand(c.facts.Values)), masked
	case recipe.Read:
		return f.Source, f.From.Method + " " + f.From.Path, masked
	case recipe.Constant, recipe.Opaque:
		if f.Format == recipe.AsSHA256 || f.Format == recipe.AsToken {
			return f.Source, "", redact.Mask
		} else if f.Source == recipe.Constant {
			return f.Source, "", plain
		}
	default:
	}
	return f.Source, "", masked
}

func (c *Comparison) field(name string, f *recipe.Field, v Value) {
	source, from, shown := recipe.Source("unknown"), "", c.redactor.Field(v.Name, v.Text)
	ok := f != nil && holds(*f, v, c.facts)
	if ok {
		source, from, shown = c.origin(*f, v)
	}
	c.Fields = append(c.Fields, flow.Field{Name: name, Value: words.Clip(shown, maxShown), Source: string(source), From: from})
	got := recipe.Quote(words.Clip(shown, 200))
	switch {
	case f == nil:
		c.differ(name, "no such field", got)
	case !ok && f.Kind != v.Kind && v.Kind != "":
		c.differ(name, c.expected(*f), fmt.Sprintf("%s (%s)", got, v.Kind))
	case !ok:
		c.differ(name, c.expected(*f), got)
	default:
		c.checkPins(name, v, got)
	}
}

func (c *Comparison) checkPins(name string, v Value, got string) {
	for _, pin := range c.facts.Pins {
		if pin.Field == cmp.Or(c.listedAs[name], name) && !recipe.Joins(pin.Value.Pattern(c.facts.Values), v.Text) {
			c.differ(name, pin.Value.Quoted()+", as pinned", got)
		}
	}
}

func (c *Comparison) expected(f recipe.Field) string {
	if f.Source == recipe.Parameter {
		f.Value = recipe.Text(c.redactor.Text(f.Value.Expand(c.facts.Values)))
	}
	expects := f.Expects()
	if values := c.facts.inRecord(f.Step, f.Place); f.Source == recipe.Record && len(values) > 0 {
		expects = recipe.Quote(c.redactor.Field(f.Name, values[0])) + ", " + expects
	}
	return words.Clip(expects, 200)
}
