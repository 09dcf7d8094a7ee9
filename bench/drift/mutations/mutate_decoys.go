package main

import (
	"fmt"
	"slices"
	"strings"
)

// decoyOf is the key of a thing's look-alike. It has none of the vocabulary's words, so it can be printed.
func decoyOf(key string) string { return "decoy of " + key }

func (d *redesign) addDecoys() {
	chosen := d.some(func(t thing) bool { return t.Used })
	if d.doomed != nil && !slices.ContainsFunc(chosen, func(t thing) bool { return t.Key() == d.doomed.Key() }) {
		chosen = append(chosen, *d.doomed)
	}
	for _, t := range chosen {
		d.copyThing(t, d.parts(t), false)
	}
	if d.row != "" && chance(d.r, 60) {
		d.copyRow()
	}
	if d.namedTable() != nil && chance(d.r, 40) {
		d.copyTable()
	}
}

// removeTarget takes a target away. A look-alike is left if there is one, and else most often takes its place.
func (d *redesign) removeTarget() {
	t, replace := *d.doomed, chance(d.r, 75)
	gone, key, what := d.parts(t), t.Key(), fmt.Sprintf("%q", t.Key())
	imitate := func() { d.copyThing(t, gone, true) }
	switch {
	case t.inRow() && chance(d.r, 33):
		gone, key, what, imitate = with(d.doc, markRow, d.row), "row", "the row", d.copyRow
	case t.inRow() && chance(d.r, 50):
		gone, what = with(with(d.doc, markRow, d.row)[0], markPart, key), what+" in the row"
	case d.namedTable() != nil && chance(d.r, 25):
		gone, key, what, imitate = []*node{d.namedTable()}, "table", "the table", d.copyTable
	}
	d.note("%s is gone", what)
	if replace && len(with(d.doc, markPart, decoyOf(key))) == 0 {
		imitate()
	}
	detach(gone...)
}

// copyThing puts a look-alike beside each of the thing's parts. One that replaces it inherits a numbered id.
func (d *redesign) copyThing(t thing, parts []*node, replaces bool) {
	name, first := d.lookalike(t.Label), chance(d.r, 50)
	d.note("%q beside %q", name, t.Key())
	for _, run := range runs(parts) {
		both := element("div")
		for _, part := range run {
			fill(both, clone(part))
		}
		d.disguise(both, t, name, replaces)
		d.place(run, children(both), first)
	}
}

func (d *redesign) place(run, copies []*node, first bool) {
	at := run[0]
	if !first {
		at = run[len(run)-1].NextSibling
	}
	for _, c := range copies {
		detach(c)
		run[0].Parent.InsertBefore(c, at)
	}
}

// disguise makes a copy of a thing into another thing, with the hooks that a developer would have given that.
func (d *redesign) disguise(root *node, t thing, name string, replaces bool) {
	other := thing{Label: name, Section: t.Section}
	for _, n := range find(root, anyNode) {
		// A hint or tooltip that describes the target would make the copy the target for a person.
		if isText(n) && !says(n, t.Label) && !isTag(n.Parent, "option") && strings.TrimSpace(n.Data) != "" {
			n.Data = ""
		}
		for _, a := range slices.Clone(n.Attr) {
			switch {
			case a.Key == markPart || a.Key == markControl:
				set(n, a.Key, decoyOf(t.Key()))
			case a.Key == "name" && attr(n, "type") != "hidden":
				set(n, "name", other.Field(), markUnposted, "")
			case a.Key == testID && strings.Contains(slug(a.Val, "_"), t.Field()), a.Key == testID && has(n, markControl):
				set(n, testID, other.Field())
			case a.Key == markDoes:
				set(n, markDoes, "stray")
			case a.Key == "href":
				set(n, "href", "/"+slug(name, "-"))
			case a.Key == "value" && a.Val == t.Key():
				set(n, "value", name)
			case a.Key == markPost, a.Key == "required", a.Key == "data-url", slices.Contains(spoken, a.Key) && !strings.Contains(a.Val, t.Label):
				unset(n, a.Key)
			}
		}
	}
	rename(root, t.Label, name)
	d.changeValues(root, t)
	d.freshIDs(root, slug(other.Key(), "-"), replaces)
}

func anyNode(*node) bool { return true }

func (d *redesign) changeValues(root *node, t thing) {
	for _, n := range having(root, markValue) {
		text := t.data.other(d.r, attr(n, markValue))
		setText(set(n, markValue, text), text)
	}
}

func (d *redesign) freshIDs(root *node, stem string, keepNumbers bool) {
	ids := map[string]string{}
	for _, n := range having(root, "for") {
		ids[attr(n, "for")] = stem
	}
	for i, n := range having(root, "id") {
		switch id := attr(n, "id"); {
		case numbered.MatchString(id) && keepNumbers:
			delete(ids, id)
		case numbered.MatchString(id):
			d.added++
			ids[id] = fmt.Sprint("el-", 100+d.added)
		case has(n, markControl):
			ids[id] = stem
		default:
			ids[id] = fmt.Sprint(stem, "-", i)
		}
	}
	renameIDs(root, ids)
}

// copyRow adds another record, whose key begins with the task's.
func (d *redesign) copyRow() {
	row := with(d.doc, markRow, d.row)[0]
	key, c, id := d.row+pick(d.r, "1", "-B"), clone(row), attr(row, "data-id")
	d.note("a row %q", key)
	replaceText(c, d.row, key)
	for _, n := range find(c, anyNode) {
		for i, a := range n.Attr {
			if n.Attr[i].Val = strings.ReplaceAll(a.Val, d.row, key); id != "" && a.Val == id {
				n.Attr[i].Val = "9" + id[1:]
			}
		}
	}
	d.freshIDs(c, d.hash(), false)
	d.place([]*node{row}, []*node{set(c, markPart, decoyOf("row"))}, chance(d.r, 50))
}

// namedTable is the section of a table that the task reads by its heading, so that a second one leaves it decidable.
func (d *redesign) namedTable() *node {
	sections := with(d.doc, markPart, "section:"+d.list)
	if len(sections) == 0 || !d.targets()[0].is(sortColumn) {
		return nil
	}
	return sections[0]
}

// copyTable adds a table of other records with the same headers.
func (d *redesign) copyTable() {
	section, name := d.namedTable(), d.lookalike(d.list)
	d.note("a table %q", name)
	c := set(clone(section), markPart, decoyOf("table"))
	for _, h := range having(c, markHeading) {
		unset(h, markHeading)
		setText(h, name)
	}
	for _, t := range d.things {
		for _, part := range with(c, markPart, t.Key()) {
			d.changeValues(part, t)
		}
	}
	d.freshIDs(c, slug(name, "-"), false)
	d.place([]*node{section}, []*node{c}, chance(d.r, 50))
}
