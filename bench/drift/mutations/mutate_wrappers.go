package main

import "strings"

// addWrappers nests the parts deeper, adds a banner, and at times puts a target behind a disclosure, tab or menu.
func (d *redesign) addWrappers() {
	if chance(d.r, 40) {
		d.fold()
	}
	for _, part := range having(d.doc, markPart) {
		if part.FirstChild != nil && !isTag(part, "tr", "fieldset", "section") && attr(part, "role") != "row" {
			wrap(d.wrapper("span"), children(part)...)
		}
		switch {
		case isTag(part, "tr", "td", "th", "dt", "dd", "li") || has(part, "role") || has(part, "style"):
		case has(part, markControl) || isTag(part, "form"):
			wrap(d.wrapper("span"), part)
		default:
			wrap(d.wrapper("div"), wrap(d.wrapper("div"), part))
		}
	}
	for _, list := range having(d.doc, markList) {
		if !has(list, markPart) {
			wrap(d.wrapper("div"), list)
		}
	}
	banner := element("aside", "style", "padding: 6px 24px; background: #ffd")
	before(tagged(d.doc, "body")[0].FirstChild, fill(banner, words("We have a new look. "), fill(element("a", "href", "/news"), words("See what changed"))))
}

func (d *redesign) wrapper(tag string) *node {
	w := element(tag, "class", d.hash())
	if d.family == familyApps {
		// Their layouts are flex boxes, which a wrapper of its own size would tear apart.
		set(w, "style", "display: contents")
	}
	return w
}

func (d *redesign) fold() {
	targets := filter(d.targets(), func(t thing) bool { return !t.is(sortSubmit) && len(d.parts(t)) > 0 })
	if len(targets) == 0 {
		return
	}
	t := pick(d.r, targets...)
	part := d.parts(t)[0]
	sections := find(d.doc, func(n *node) bool { return strings.HasPrefix(attr(n, markPart), "section:") })
	switch {
	case t.inRow():
		d.toMenus()
	case len(sections) > 1 && len(with(d.doc, markPart, decoyOf("table"))) == 0 && chance(d.r, 40):
		d.toTabs(sections)
	case t.isData() && d.family == familyApps:
	case t.isData() || isTag(part, "tr"):
		d.disclose(t, closest(part, func(n *node) bool { return has(n, markList) || isTag(n, "table") }))
	default:
		d.disclose(t, part)
	}
}

func (d *redesign) disclose(t thing, block *node) {
	name := d.rewording("(disclosure)")
	d.note("%q is behind %q", t.Key(), name)
	if chance(d.r, 50) {
		wrap(element("details", markFolded, ""), block)
		before(block, fill(element("summary"), words(name)))
		return
	}
	d.behindButton(name, block)
}

func (d *redesign) behindButton(name string, nodes ...*node) (opener, panel *node) {
	id := d.hash()
	panel = wrap(element("div", "id", id, "style", "display: none", markFolded, ""), nodes...)
	opener = fill(element("button", "type", "button", "aria-expanded", "false", "aria-controls", id, markDoes, "toggle"), words(name))
	before(panel, opener)
	return opener, panel
}

// toMenus moves each row's actions into a menu of its own.
func (d *redesign) toMenus() {
	name := d.rewording("(menu)")
	d.note("the rows' actions are in a menu %q", name)
	for _, row := range having(d.doc, markRow) {
		var items []*node
		for _, c := range having(row, markControl) {
			items = append(items, closest(set(c, "role", "menuitem"), func(n *node) bool { return has(n, markPart) }))
		}
		opener, menu := d.behindButton(name, items...)
		set(opener, "aria-haspopup", "menu")
		set(menu, "role", "menu")
	}
}

// toTabs shows one section at a time.
func (d *redesign) toTabs(sections []*node) {
	d.note("the sections are tabs")
	tabs := element("div", "role", "tablist")
	before(sections[0], tabs)
	for i, s := range sections {
		id := d.hash()
		panel := wrap(element("div", "id", id, "role", "tabpanel", markFolded, ""), s)
		tab := element("button", "type", "button", "role", "tab", "aria-selected", "true", "aria-controls", id, markDoes, "tab")
		if i > 0 {
			set(panel, "style", "display: none")
			set(tab, "aria-selected", "false")
		}
		fill(tabs, fill(tab, words(textOf(having(s, markHeading)[0]))))
	}
}
