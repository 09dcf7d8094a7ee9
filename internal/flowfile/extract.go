package flowfile

import (
	"strconv"
	"strings"

	"github.com/rote/rote/internal/recipe"
)

func (r *reader) extractors(n *node) []recipe.Extractor {
	var all []recipe.Extractor
	for key, value := range r.entries(n, "extract") {
		e := recipe.Extractor{Name: r.identifier(key, "a value")}
		what := "extractor " + strconv.Quote(e.Name)
		if value.kind != mapping {
			r.fail(key, "write it as `"+e.Name+": {label: …}` or give it `table:` and `columns:`", "%s must be a map", what)
			continue
		}
		before := len(r.problems)
		f := r.fields(value, what, "label", "in", "type", "table", "columns", "next", "more", "empty")
		switch {
		case f["table"] != nil:
			r.without(f, "a table", "label", "type", "in")
			e.Table = r.table(value, f, what)
		case f["label"] != nil:
			r.without(f, "a labelled value", "columns", "next", "more", "empty")
			e.Label = r.text(r.required(value, f, "label", what, "Total"), "label")
			e.Section, e.Type = r.text(f["in"], "in"), r.valueType(f["type"])
		case len(r.problems) == before:
			r.fail(key, "add `label:` for one value or `table:` for rows", "%s does not say what to read", what)
		}
		all = append(all, e)
	}
	return all
}

func (r *reader) without(f map[string]*node, what string, keys ...string) {
	for _, key := range keys {
		if f[key] != nil {
			r.fail(f[key], "remove it", "%s takes no %q", what, key)
		}
	}
}

func (r *reader) valueType(n *node) string {
	return r.oneOf(n, "the type", recipe.TypeString, recipe.TypeString, recipe.TypeNumber,
		recipe.TypeInteger, recipe.TypeMoney, recipe.TypeBoolean, recipe.TypeDate)
}

func (r *reader) table(n *node, f map[string]*node, what string) *recipe.Table {
	t := &recipe.Table{
		Title: r.text(f["table"], "table"),
		Next:  r.text(f["next"], "next"),
		More:  r.text(f["more"], "more"),
		Empty: r.text(f["empty"], "empty"),
	}
	if strings.EqualFold(string(t.Title), "true") {
		t.Title = ""
	}
	if t.Next != "" && t.More != "" {
		r.fail(f["more"], "keep `next:` if the control turns the page, `more:` if it appends rows", "a table cannot have both next and more")
	}
	columns := r.required(n, f, "columns", what, "{total: {header: Total, type: number}}")
	if columns != nil && columns.kind == mapping && len(columns.keys) == 0 {
		r.fail(columns, "name at least one column", "%s has no columns", what)
	}
	for key, value := range r.entries(columns, "columns") {
		c := recipe.Column{Name: r.identifier(key, "a column"), Type: recipe.TypeString}
		if value.kind == scalar {
			c.Header = r.text(value, "header")
		} else {
			column := "column " + strconv.Quote(c.Name)
			cf := r.fields(value, column, "header", "type")
			c.Header = r.text(r.required(key, cf, "header", column, "Total"), "header")
			c.Type = r.valueType(cf["type"])
		}
		t.Columns = append(t.Columns, c)
	}
	return t
}
