package flowfile

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/rote/rote/internal/recipe"
	"github.com/rote/rote/internal/words"
)

// MaxRows is the most that a list can have.
const MaxRows = 100_000

// rows reads an extractor that has a list.
func (r *reader) rows(e *recipe.Extractor, n *node, f map[string]*node, in within) {
	what := "extractor " + strconv.Quote(e.Name)
	l := r.source(f, in)
	e.List = l
	r.paging(e, f)
	inner := within{list: cmp.Or(l.Of, recipe.FromTable), depth: in.depth + 1}
	if f["columns"] != nil {
		r.without(f, "a list with columns", "fields")
	}
	fields := cmp.Or(f["columns"], f["fields"])
	switch {
	case f["example"] != nil:
		r.without(f, "a list by example", "row", "count")
		e.Fields = r.exampleRows(f["example"], fields)
	case f["row"] != nil && fields == nil && f["header"] != nil:
		l.Gives = recipe.GivesValue
		e.Fields = []recipe.Extractor{{Name: e.Name, Header: r.text(f["header"], "header")}}
		r.without(f, "a cell", "in", "detail")
		r.single(&e.Fields[0], f, inner)
	case r.yes(f["count"], "count"):
		r.without(f, "a count", "row", "limit", "detail")
		l.Gives, e.Fields = recipe.GivesCount, r.members(fields, "columns", inner)
		if fields == nil && (l.Of == recipe.FromFile || l.Of == recipe.FromCards && l.Selector == "" || l.Of == recipe.FromTable && l.Title == "" && in.list == "") {
			r.fail(n, "add `columns:` or `fields:` with one that each row has", "%s does not say which rows to count", what)
		}
	case fields == nil:
		key := map[bool]string{true: "columns", false: "fields"}[inner.list == recipe.FromTable || inner.list == recipe.FromFile]
		r.fail(n, "add `"+key+": {total: Total}`", "%s has no %s", what, key)
	default:
		e.Fields = r.members(fields, "the columns of "+what, inner)
	}
	if l.Gives != recipe.GivesValue {
		r.without(f, "a list", "label", "text", "link", "heading", "css", "attribute", "type", "in")
	}
	if f["row"] != nil {
		r.without(f, "a keyed row", "limit")
		l.Gives, l.Keys = cmp.Or(l.Gives, recipe.GivesRecord), r.keys(f["row"], e, inner)
	} else if l.Of != recipe.FromJSON {
		r.without(f, "a list, which says `empty:`,", "optional")
	}
	if f["detail"] != nil {
		l.Detail = r.detail(f["detail"], e, inner)
	}
}

func (r *reader) source(f map[string]*node, in within) *recipe.List {
	l := &recipe.List{}
	for _, of := range []string{recipe.FromTable, recipe.FromCards, recipe.FromFile} {
		if f[of] != nil && l.Of != "" {
			r.fail(f[of], "keep one of them", "a list cannot have both %s and %s", l.Of, of)
		} else if f[of] != nil {
			l.Of, l.Title = of, r.text(f[of], of)
		}
	}
	if strings.EqualFold(string(l.Title), "true") {
		l.Title = ""
	}
	if selector, is := strings.CutPrefix(string(l.Title), "css="); is && l.Of == recipe.FromCards {
		l.Selector, l.Title = recipe.Text(strings.TrimSpace(selector)), ""
	} else if l.Of == recipe.FromCards && in.list != "" {
		l.Selector = "li, [role=listitem]"
	}
	// The heading may also be given as a value's is.
	if f["in"] != nil && l.Title == "" && l.Of != recipe.FromFile {
		l.Title = r.text(f["in"], "in")
		delete(f, "in")
	}
	if f["response"] != nil || in.list == recipe.FromJSON {
		l.Of = recipe.FromJSON
	}
	if l.Of != recipe.FromFile {
		r.without(f, "a list that is not a file", "sheet")
		return l
	}
	r.without(f, "a file", "next", "more", "empty", "detail", "example")
	if !slices.ContainsFunc(r.recipe.Steps, func(s recipe.Step) bool { return s.Verb == recipe.Download }) {
		r.fail(f["file"], `add a step such as `+"`"+`download "Export"`+"`", "no step downloads a file to read")
	}
	l.Sheet = r.text(f["sheet"], "sheet")
	return l
}

func (r *reader) paging(e *recipe.Extractor, f map[string]*node) {
	l := e.List
	l.Next, l.More, l.Empty = r.text(f["next"], "next"), r.text(f["more"], "more"), r.text(f["empty"], "empty")
	if strings.EqualFold(string(l.Next), "false") {
		l.Next, l.OnePage = "", true
	}
	if l.Next != "" && l.More != "" {
		r.fail(f["more"], "keep `next:` if the control turns the page, `more:` if it appends rows", "a list cannot have both next and more")
	}
	if n := f["limit"]; n != nil {
		var err error
		if l.Limit, err = strconv.Atoi(r.scalar(n, "limit")); err != nil || l.Limit < 1 || l.Limit > MaxRows {
			r.fail(n, "give a whole number from 1 to "+strconv.Itoa(MaxRows), "the limit cannot be %q", n.text)
		}
	}
	n := f["total"]
	if n == nil {
		return
	}
	l.Total = &recipe.Extractor{Name: "total", Type: recipe.TypeInteger}
	switch {
	case n.kind == mapping:
		before := len(r.problems)
		*l.Total = r.extractor(&node{kind: scalar, line: n.line, text: "total"}, n, within{detail: true, depth: maxDataDepth})
		if l.Total.Type = recipe.TypeInteger; l.Total.List != nil && len(r.problems) == before {
			r.fail(n, `write it as `+"`"+`total: "* results"`+"`", "the total must be a single value")
		}
	case strings.Contains(n.text, "*"):
		l.Total.Text, l.Total.OfAll = r.pattern(n, "total"), true
	case e.Response != nil:
		l.Total.Response, l.Total.Path = e.Response, r.path(n)
	default:
		l.Total.Label = r.text(n, "total")
	}
}

func (r *reader) keys(n *node, e *recipe.Extractor, in within) (keys []recipe.Key) {
	if n.kind != mapping || len(n.keys) == 0 {
		r.fail(n, "write it as `row: {Invoice: {{number}}}`", "row must give a column and its value")
		return nil
	}
	for name, value := range r.entries(n, "row") {
		key := recipe.Key{Value: r.text(value, "a key")}
		if i := slices.IndexFunc(e.Fields, func(f recipe.Extractor) bool { return f.Name == name.text && f.List == nil }); i >= 0 && e.List.Gives == "" {
			key.Field = e.Fields[i]
		} else {
			key.Field = r.named(name, in)
		}
		key.Field.Name, key.Field.Type = "key", recipe.TypeString
		keys = append(keys, key)
	}
	return keys
}

func (r *reader) detail(n *node, e *recipe.Extractor, in within) *recipe.Detail {
	f := r.fields(n, "detail", "link", "click", "fields")
	d := &recipe.Detail{Click: r.text(f["click"], "click")}
	d.Fields = r.members(r.required(n, f, "fields", "detail", "{status: {label: Status}}"), "the fields of detail", within{depth: in.depth, detail: true})
	field := func(name string) int {
		return slices.IndexFunc(e.Fields, func(f recipe.Extractor) bool { return f.Name == name })
	}
	for _, more := range d.Fields {
		if field(more.Name) >= 0 {
			r.fail(f["fields"], "rename one of them", "both the row and its detail have %q", more.Name)
		}
	}
	switch link := r.text(f["link"], "link"); {
	case (link == "") == (d.Click == "") || d.Click != "" && in.list == recipe.FromJSON:
		r.fail(n, "give `link:` with the field or the text of the row's link, or `click:` with its button", "detail must say in one way how a row is opened")
	case link == "":
	case field(string(link)) >= 0 && len(e.Fields[field(string(link))].Examples) == 0:
		d.Link = new(e.Fields[field(string(link))])
		if d.Link.Name, d.Link.Type, d.Link.Optional = "link", recipe.TypeURL, false; in.list != recipe.FromJSON {
			d.Link.Text = ""
		}
	case in.list == recipe.FromJSON || field(string(link)) >= 0:
		r.fail(f["link"], "name a field that says where it is read", "%q gives no address", string(link))
	default:
		d.Link = &recipe.Extractor{Name: "link", Type: recipe.TypeURL, Link: link}
	}
	return d
}

// exampleRows returns a field for each name in the rows. Types is the optional map that gives some their type.
func (r *reader) exampleRows(n, types *node) (fields []recipe.Extractor) {
	rows := []*node{n}
	if n.kind != mapping {
		rows = r.list(n, "example", 10)
	}
	var names []string
	for i, row := range rows {
		for key, value := range r.entries(row, "a row of the example") {
			if i == 0 {
				names, fields = append(names, key.text), append(fields, recipe.Extractor{Name: r.identifier(key, "a field")})
			}
			if at := slices.Index(names, key.text); at >= 0 {
				fields[at].Examples = append(fields[at].Examples, strings.TrimSpace(r.scalar(value, "an example")))
			} else {
				r.fail(key, words.Suggest(key.text, names), "the first row has no %q", key.text)
			}
		}
	}
	if len(rows) < 2 || len(fields) == 0 || slices.ContainsFunc(fields, func(f recipe.Extractor) bool { return len(f.Examples) != len(rows) || slices.Contains(f.Examples, "") }) {
		r.fail(n, "write it as `example: [{name: Acme, total: 120.50}, {name: Birch, total: 80}]`", "a list's example needs two rows, with a value for each of the same fields")
	}
	for i := range fields {
		fields[i].Type = typeOfExamples(fields[i].Examples)
	}
	for key, value := range r.entries(types, "fields") {
		if at := slices.Index(names, key.text); at < 0 {
			r.fail(key, "add it to the example's rows", "the example has no %q", key.text)
		} else {
			f := r.fields(value, "a field by example", "type", "optional")
			fields[at].Type, fields[at].Optional = r.oneOf(f["type"], "the type", fields[at].Type, recipe.ValueTypes...), r.yes(f["optional"], "optional")
		}
	}
	return fields
}
