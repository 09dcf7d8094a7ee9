package main

import (
	"embed"
	"fmt"
	"html/template"
	"math/rand/v2"
	"slices"
	"strings"
)

//go:embed pages
var pageFiles embed.FS

var pages = template.Must(template.ParseFS(pageFiles, "pages/*.html"))

// markup is how a generated page is written. It belongs to the base, and is the same for every seed.
type markup struct {
	// Labels ties a label to its field: for, around, aria, cell or placeholder.
	Labels string
	// Posts is form, json, or nameless for JSON from fields without names.
	Posts string
	// IDs is named, numbered or none.
	IDs     string
	TestIDs bool
	// Captions heads sections and tables with a legend or caption.
	Captions bool
	// Values is dl, table, line or tile.
	Values string
	// Grid draws a table with ARIA roles.
	Grid bool
}

// nth steps through each choice at a pace of its own, so that few bases cover many combinations.
func nth(n int) markup {
	return markup{
		Labels:  []string{"for", "around", "aria", "for", "cell", "placeholder", "around"}[n%7],
		Posts:   []string{"form", "json", "nameless", "form", "nameless"}[n%5],
		IDs:     []string{"named", "numbered", "named", "none"}[(n+n/4)%4],
		Values:  []string{"dl", "table", "line", "tile"}[n%4],
		TestIDs: n%3 != 1, Captions: n/2%2 == 0, Grid: n%5 == 2,
	}
}

// drawing is what the templates are given.
type drawing struct {
	markup
	Title, Summary, Heading, Token string
	Sections                       []section
	Submit                         thing
	Pairs                          []datum
	Columns, Actions               []thing
	Rows                           []row
	ids                            map[string]int
}

type datum struct {
	thing
	Text string
}

type row struct {
	Key, ID string
	Cells   []datum
	Page    *drawing
}

// item is a thing with the page that it is on, since a template takes one argument.
type item struct {
	thing
	Page *drawing
}

func (d *drawing) With(t thing) item { return item{t, d} }
func (d *drawing) Of(v datum) item   { return item{v.thing, d} }

func (d *drawing) In(r row) row {
	r.Page = d
	return r
}

// ID is empty on a page without ids, unless the label needs one.
func (i item) ID() string {
	d := i.Page
	if d.IDs == "named" {
		return slug(i.Key(), "-")
	}
	if d.IDs == "none" && (!i.isField() || d.Labels != "for" && d.Labels != "aria") {
		return ""
	}
	if d.ids[i.Key()] == 0 {
		d.ids[i.Key()] = len(d.ids) + 1
	}
	return fmt.Sprint("el-", d.ids[i.Key()])
}

func (t thing) Options() []string { return t.data.options }

func (d drawing) render(name string, r *rand.Rand) (string, error) {
	d.ids, d.Token = map[string]int{}, fmt.Sprintf("%016x", r.Uint64())
	var out strings.Builder
	err := pages.ExecuteTemplate(&out, name, &d)
	return out.String(), err
}

// generatedBases has each form in two kinds of markup, and each ledger with its three tasks.
func generatedBases() []*base {
	var bases []*base
	for i, f := range forms() {
		bases = append(bases, f.base("a", nth(i)), f.base("b", nth(i+len(forms())+1)))
	}
	for i, l := range ledgers() {
		bases = append(bases, l.base("row", nth(3*i), thing.inRow), l.base("columns", nth(3*i+1), func(t thing) bool { return t.is(sortColumn) }),
			l.base("values", nth(3*i+2), func(t thing) bool { return t.is(sortValue) }))
	}
	return bases
}

func (f form) base(variant string, m markup) *base {
	b := &base{name: f.name + "/" + variant, family: familyForms, done: f.done}
	for _, s := range f.sections {
		b.things = append(b.things, s.Things...)
	}
	b.things = append(b.things, f.submit)
	b.page = func(r *rand.Rand) (string, error) {
		return drawing{markup: m, Title: f.title, Sections: f.sections, Submit: f.submit}.render("form.html", r)
	}
	return b
}

func (l ledger) base(task string, m markup, wanted func(thing) bool) *base {
	b := &base{name: l.name + "/" + task, family: familyTables, done: l.done, things: slices.Concat(l.values, l.columns, l.actions)}
	for i, t := range b.things {
		b.things[i].Used = t.Used && wanted(t)
	}
	if m.Posts != "json" {
		b.list = l.heading
	}
	b.page = func(r *rand.Rand) (string, error) {
		d := drawing{markup: m, Title: l.title, Summary: l.summary, Heading: l.heading, Pairs: sample(r, l.values), Columns: l.columns, Actions: l.actions}
		for rows := 4 + r.IntN(4); len(d.Rows) < rows; {
			cells := sample(r, l.columns)
			if !slices.ContainsFunc(d.Rows, func(other row) bool { return other.Key == cells[0].Text }) {
				d.Rows = append(d.Rows, row{Key: cells[0].Text, ID: fmt.Sprint(700000 + 1000*len(d.Rows) + r.IntN(1000)), Cells: cells})
			}
		}
		return d.render("ledger.html", r)
	}
	return b
}

func sample(r *rand.Rand, things []thing) []datum {
	var data []datum
	for _, t := range things {
		data = append(data, datum{t, t.data.next(r)})
	}
	return data
}
