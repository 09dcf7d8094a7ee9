package flowfile

import (
	"cmp"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/rote/rote/internal/recipe"
)

// within is what an extractor looks in: the page, or a row of a list of some kind.
type within struct {
	list  string
	depth int
	// detail is true on the page of a row.
	detail bool
}

const maxDataDepth = 3

var (
	valueKeys = []string{"label", "text", "link", "heading", "css", "attribute", "header", "path", "response", "example", "in", "type", "optional"}
	listKeys  = []string{"table", "cards", "file", "sheet", "columns", "fields", "next", "more", "empty", "total", "limit", "row", "count", "detail"}

	attributeName = regexp.MustCompile(`^[A-Za-z][\w:.-]*$`)
)

func (r *reader) extractors(n *node) []recipe.Extractor { return r.members(n, "extract", within{}) }

func (r *reader) members(n *node, what string, in within) (all []recipe.Extractor) {
	if n != nil && n.kind == mapping && len(n.keys) == 0 && what != "extract" {
		r.fail(n, "name at least one", "%s is empty", what)
	}
	for key, value := range r.entries(n, what) {
		all = append(all, r.extractor(key, value, in))
	}
	return all
}

// named returns the extractor that a bare name stands for in a row.
func (r *reader) named(n *node, in within) recipe.Extractor {
	e, text := recipe.Extractor{Type: recipe.TypeString}, r.text(n, "a name")
	switch in.list {
	case recipe.FromTable, recipe.FromFile:
		e.Header = text
	case recipe.FromJSON:
		e.Path = r.path(n)
	default:
		e.Label = text
	}
	return e
}

func (r *reader) extractor(key, n *node, in within) recipe.Extractor {
	name := r.identifier(key, "a value")
	what := "extractor " + strconv.Quote(name)
	if n.kind == scalar && in.list != "" {
		e := r.named(n, in)
		e.Name = name
		return e
	}
	e := recipe.Extractor{Name: name}
	if n.kind != mapping {
		r.fail(key, "write it as `"+name+": {label: …}` or give it `table:` and `columns:`", "%s must be a map", what)
		return e
	}
	before := len(r.problems)
	f := r.fields(n, what, slices.Concat(valueKeys, listKeys, questionKeys)...)
	misspelt := len(r.problems) > before
	e.Optional = r.yes(f["optional"], "optional")
	schema := f["schema"]
	if alone := r.question(&e, f, in); alone {
		return e
	}
	if f["example"] != nil && r.recipe.HasWrites() {
		r.fail(f["example"], "say where it is, as with `label:`", "learning cannot see the page that follows a write, so it cannot find an example there")
	}
	if in.list != "" {
		r.without(f, "a field of a row", "in", "response", "file", "example", "next", "more", "total", "limit", "row", "detail")
	} else if in.detail {
		r.without(f, "a field of a detail page", "file", "example", "next", "limit", "detail")
	}
	if tabular := in.list == recipe.FromTable || in.list == recipe.FromFile; tabular && !misspelt {
		e.Header = r.text(r.required(key, f, "header", "column "+strconv.Quote(name), "Total"), "header")
	} else if f["header"] != nil && f["row"] == nil {
		r.fail(f["header"], "for one cell, add `table:` and `row: {Header: key}`", "only a column has a header")
	}
	if f["response"] != nil {
		if rules := r.rules(f["response"], "response"); len(rules) == 1 {
			e.Response = &rules[0]
		} else if len(rules) > 1 {
			r.fail(f["response"], "give one, such as `GET /api/orders`", "%s has several responses", what)
		}
	}
	if e.Path = r.path(f["path"]); f["path"] != nil && f["response"] == nil && in.list != recipe.FromJSON {
		r.fail(f["path"], "add `response: GET /api/…`", "a path needs the response that it is in")
	}
	isJSON := f["response"] != nil || in.list == recipe.FromJSON
	if isJSON {
		r.without(f, "a value of a response", "label", "link", "heading", "css", "attribute", "example", "in", "table", "cards", "file", "empty")
	} else if in.list == recipe.FromFile {
		r.without(f, "a column of a file", "label", "link", "heading", "css", "attribute", "table", "cards", "fields", "columns", "count")
	}
	switch rows := cmp.Or(f["columns"], f["fields"]); {
	case in.depth >= maxDataDepth && rows != nil:
		r.fail(key, "read it in another flow", "data is nested more than %d deep", maxDataDepth)
	case f["example"] != nil && f["example"].kind != scalar, cmp.Or(f["table"], f["cards"], f["file"]) != nil, isJSON && cmp.Or(rows, f["count"]) != nil:
		r.rows(&e, n, f, in)
	case rows != nil && in.list == "":
		r.only(f, "a record", "fields", "in")
		in.depth++
		e.Fields = r.members(rows, "fields", in)
		for i := range e.Fields {
			e.Fields[i].Section = cmp.Or(e.Fields[i].Section, r.text(f["in"], "in"))
		}
	default:
		r.without(f, "a single value", listKeys...)
		r.single(&e, f, in)
		if !misspelt && !isJSON && e.Header == "" && cmp.Or(f["label"], f["text"], f["link"], f["css"], f["heading"], f["example"]) == nil && (in.list == "" || e.Type != recipe.TypeURL && e.Attribute == "") {
			r.fail(key, "add `label:` or `text:` for one value, `table:` or `cards:` for rows, or `ask:` with a question", "%s does not say what to read", what)
		}
	}
	if e.Schema != nil && len(r.problems) == before {
		r.sameForm(&e, schema)
	}
	return e
}

func (r *reader) single(e *recipe.Extractor, f map[string]*node, in within) {
	e.Label, e.Link, e.Section = r.text(f["label"], "label"), r.text(f["link"], "link"), r.text(f["in"], "in")
	e.CSS = recipe.Text(strings.TrimPrefix(string(r.text(f["css"], "css")), "css="))
	e.Heading, e.Text, e.Attribute = r.yes(f["heading"], "heading"), r.pattern(f["text"], "text"), r.scalar(f["attribute"], "attribute")
	places := slices.DeleteFunc([]string{"label", "link", "heading", "css", "example"}, func(key string) bool { return f[key] == nil })
	if len(places) > 1 {
		r.fail(f[places[1]], "keep one of them", "a value cannot have both %s and %s", places[0], places[1])
	}
	for _, key := range []string{"label", "link", "css", "example"} {
		if f[key] != nil && strings.TrimSpace(f[key].text) == "" {
			r.fail(f[key], "fill it in, or remove it", "%s is empty", key)
		}
	}
	if e.Attribute != "" && (!attributeName.MatchString(e.Attribute) || len(places) == 0 && in.list == "") {
		r.fail(f["attribute"], "write it as `{css: time, attribute: datetime}`, or with `label:` or `link:`", "%q is not the attribute of something", e.Attribute)
	}
	typ := recipe.TypeString
	if f["link"] != nil && e.Attribute == "" && e.Text == "" {
		typ = recipe.TypeURL
	}
	if f["example"] != nil {
		r.only(f, "an example", "example", "in", "type")
		e.Examples = []string{strings.TrimSpace(r.scalar(f["example"], "example"))}
		typ = typeOfExamples(e.Examples)
	}
	e.Type = r.oneOf(f["type"], "the type", typ, recipe.ValueTypes...)
}

var (
	exampleNumber = regexp.MustCompile(`^[-−]?(0|[1-9]\d{0,8}|[1-9]\d{0,2}([,. ]\d{3})+)([.,]\d+)?$`)
	exampleAmount = regexp.MustCompile(`^[-−(]?(\p{Sc} ?[-\d][\d,. ]*|[\d,. ]+ ?\p{Sc})\)?$`)
	exampleDate   = regexp.MustCompile(`^\d{4}-\d\d-\d\d$`)
	exampleShare  = regexp.MustCompile(`^[-−+]?[\d,.]+ ?%$`)
)

// typeOfExamples returns the type that all of the examples plainly have.
func typeOfExamples(examples []string) string {
	forms := map[string]*regexp.Regexp{recipe.TypeNumber: exampleNumber, recipe.TypeMoney: exampleAmount, recipe.TypeDate: exampleDate, recipe.TypePercent: exampleShare}
	for typ, form := range forms {
		if !slices.ContainsFunc(examples, func(text string) bool { return !form.MatchString(text) }) {
			return typ
		}
	}
	return recipe.TypeString
}

// pattern reads a text in which one * stands for a value.
func (r *reader) pattern(n *node, what string) recipe.Text {
	t := r.text(n, what)
	if n != nil && (strings.Count(string(t), "*") != 1 || t == "*") {
		r.fail(n, `put * where the value stands, as in "* open issues"`, "%s must have one * among other words", what)
	}
	return t
}

var jsonPath = regexp.MustCompile(`^(\.|(\.?([^.\[\]"]+|"[^"]*")|\[(\d+|[^=\]]+=[^\]]*)\])+)$`)

func (r *reader) path(n *node) recipe.Text {
	t := recipe.Text(strings.TrimPrefix(string(r.text(n, "path")), "$."))
	if t == "$" {
		t = "."
	}
	if n != nil && !jsonPath.MatchString(string(t)) {
		r.fail(n, "write it as `order.total`, `items[0].name` or `metrics[key=loss].value`", "%q is not a path", string(t))
	}
	return t
}

func (r *reader) yes(n *node, what string) bool {
	return slices.Contains([]string{"true", "yes"}, r.oneOf(n, what, "false", "true", "false", "yes", "no"))
}

func (r *reader) without(f map[string]*node, what string, keys ...string) {
	for _, key := range keys {
		if f[key] != nil {
			r.fail(f[key], "remove it", "%s takes no %q", what, key)
			delete(f, key)
		}
	}
}

func (r *reader) only(f map[string]*node, what string, keys ...string) {
	r.without(f, what, slices.DeleteFunc(slices.Sorted(maps.Keys(f)), func(key string) bool { return slices.Contains(keys, key) })...)
}
