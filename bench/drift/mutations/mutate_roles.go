package main

import "slices"

// changeRoles rebuilds things from other elements. They do and post what they did.
func (d *redesign) changeRoles() {
	chosen := d.some(anything)
	if slices.ContainsFunc(chosen, thing.isData) {
		for _, list := range having(d.doc, markList) {
			d.rebuildList(list)
		}
	}
	for _, t := range filter(chosen, func(t thing) bool { return !t.isData() }) {
		// A look-alike is rebuilt with its model, or the old role alone would give it away.
		variant := d.r.IntN(2)
		for _, c := range append(with(d.doc, markControl, t.Key()), with(d.doc, markControl, decoyOf(t.Key()))...) {
			d.note("%q is %s", t.Key(), d.rebuild(c, variant))
		}
	}
}

func (d *redesign) rebuild(c *node, variant int) string {
	if isTag(c, "input", "textarea") {
		// A saved page has no styles for a kind of field that it did not have.
		addStyle(c, "border: 1px solid #889")
	}
	switch {
	case isTag(c, "select") && variant == 0:
		return d.toRadios(c)
	case isTag(c, "select"):
		return d.toListbox(c)
	case attr(c, "type") == "checkbox" && variant == 0:
		set(c, "role", "switch")
		return "a switch"
	case attr(c, "type") == "checkbox":
		return toSwitchButton(c)
	case isTag(c, "textarea"):
		set(retag(c, "input"), "value", textOf(c))
		detach(children(c)...)
		return "a line"
	case isTag(c, "input") && variant == 0:
		setText(set(retag(c, "textarea"), "rows", "1"), attr(c, "value"))
		unset(c, "type", "value")
		return "a text area"
	case isTag(c, "input"):
		set(c, "type", "search")
		return "a search field"
	}
	wasLink := isTag(c, "a")
	unset(c, "href", "type", "role")
	switch {
	case variant == 0:
		set(retag(c, "span"), "role", "button", "tabindex", "0")
		return "a span with a role"
	case wasLink:
		set(retag(c, "button"), "type", "button")
		return "a button"
	}
	set(retag(c, "a"), "href", "#")
	return "a link"
}

// labelOf returns the field's label element, with an id, as one that is tied to no field. It is nil if there is none.
func (d *redesign) labelOf(c *node) *node {
	part := closest(c, func(n *node) bool { return has(n, markPart) })
	labels := tagged(part, "label")
	if len(labels) == 0 {
		return nil
	}
	label := retag(labels[0], "span")
	unset(label, "for")
	if names := with(label, "class", "name"); len(names) > 0 {
		label = names[0]
	}
	return set(label, "id", d.hash())
}

func (d *redesign) toRadios(c *node) string {
	group, name := element("span", "role", "radiogroup"), attr(c, "name")
	if label := d.labelOf(c); label != nil {
		set(group, "aria-labelledby", attr(label, "id"))
	}
	if name == "" {
		name = d.hash()
	}
	for _, option := range tagged(c, "option")[1:] {
		radio := element("input", "type", "radio", "name", name, "value", attr(option, "value"))
		hand(clone(c), radio, markPost, markUnposted)
		fill(group, fill(element("label"), radio, words(" "+textOf(option)+" ")))
	}
	hand(c, group, "id", testID, "aria-labelledby", markControl)
	before(c, group)
	detach(c)
	return "radio buttons"
}

func (d *redesign) toListbox(c *node) string {
	options, id := tagged(c, "option"), d.hash()
	opener := fill(element("button", "type", "button", "role", "combobox", "aria-haspopup", "listbox", "aria-expanded", "false", "aria-controls", id, markDoes, "toggle"), words(textOf(options[0])))
	if label := d.labelOf(c); label != nil {
		set(opener, "aria-labelledby", attr(label, "id"))
	}
	list := element("span", "id", id, "role", "listbox", "style", "display: none; position: absolute; z-index: 9; background: #fff; border: 1px solid #889")
	for _, option := range options[1:] {
		fill(list, fill(element("div", "role", "option", "data-value", attr(option, "value"), markDoes, "choose"), words(textOf(option))))
	}
	widget, hidden := element("span"), element("input", "type", "hidden")
	hand(c, opener, "id", testID, "aria-labelledby")
	hand(c, hidden, "name", markPost, markUnposted)
	hand(c, widget, markControl)
	before(c, fill(widget, opener, list, hidden))
	detach(c)
	return "a custom list"
}

func toSwitchButton(c *node) string {
	state := "false"
	if has(c, "checked") {
		state = "true"
	}
	button := element("button", "type", "button", "role", "switch", "aria-checked", state, "style", "position: relative; z-index: 4; width: 30px; height: 16px; border: 1px solid #889; border-radius: 8px", markDoes, "flip")
	hand(c, button, "id", testID, "aria-labelledby", "aria-label", markControl)
	before(c, button)
	set(c, "style", "display: none")
	return "a button that switches"
}

// plainly has what an element of a table or list becomes as a div: its role in a grid, and how it is drawn.
var plainly = map[string]struct{ role, style string }{
	"table":   {"grid", "display: table"},
	"caption": {"caption", "display: table-caption; font-weight: bold"},
	"thead":   {"rowgroup", "display: table-header-group"},
	"tbody":   {"rowgroup", "display: table-row-group"},
	"tr":      {"row", "display: table-row"},
	"th":      {"columnheader", "display: table-cell; padding: 4px 8px; font-weight: bold"},
	"td":      {"gridcell", "display: table-cell; padding: 4px 8px"},
	"dl":      {"", "display: grid; grid-template-columns: max-content auto; gap: 4px 24px"},
	"dt":      {"", "grid-column: 1; font-weight: bold"},
	"dd":      {"", "grid-column: 2"},
}

// rebuildList makes a table an ARIA grid and a grid a table, and takes the semantics from labelled values or gives them some.
func (d *redesign) rebuildList(list *node) {
	isTable := slices.ContainsFunc(d.things, func(t thing) bool { return t.is(sortColumn) && len(with(list, markPart, t.Key())) > 0 })
	switch {
	case isTag(list, "table", "dl"):
		d.note("a %s is divs", list.Data)
		for _, n := range find(list, func(n *node) bool { _, ok := plainly[n.Data]; return ok && !isText(n) }) {
			as := plainly[n.Data]
			addStyle(n, as.style)
			if retag(n, "div"); isTable {
				set(n, "role", as.role)
			}
		}
	case isTable:
		d.note("a grid has the roles of another kind of table")
		swap := map[string]string{"grid": "table", "table": "grid", "gridcell": "cell", "cell": "gridcell"}
		for _, n := range find(list, func(n *node) bool { return swap[attr(n, "role")] != "" }) {
			set(n, "role", swap[attr(n, "role")])
		}
	default:
		d.note("values are a definition list")
		retag(list, "dl")
		for _, v := range having(list, markValue) {
			pair := filter(children(v.Parent), func(n *node) bool { return !isText(n) })
			retag(pair[slices.Index(pair, v)-1], "dt")
			retag(v, "dd")
		}
	}
}
