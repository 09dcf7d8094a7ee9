package main

import (
	"regexp"
	"strings"
)

const testID = "data-testid"

func (d *redesign) changeTestIDs() {
	how, names := pick(d.r, "dropped", "hashed", "restyled"), d.hashes()
	d.note("%s", how)
	for _, n := range having(d.doc, testID) {
		switch old := attr(n, testID); how {
		case "dropped":
			unset(n, testID)
		case "hashed":
			set(n, testID, names(old))
		default:
			set(n, testID, "qa-"+slug(old, "-")+"-"+n.Data)
		}
	}
}

// hashes gives each name one new name.
func (d *redesign) hashes() func(string) string {
	known := map[string]string{}
	return func(old string) string {
		if known[old] == "" {
			known[old] = d.hash()
		}
		return known[old]
	}
}

// numbered matches the ids that a framework counts up, which say nothing about their element.
var numbered = regexp.MustCompile(`^el-\d+$`)

func (d *redesign) changeIDs() {
	var counted []string
	ids := map[string]string{}
	for _, n := range having(d.doc, "id") {
		id := attr(n, "id")
		if ids[id] = d.hash(); numbered.MatchString(id) {
			counted = append(counted, id)
		}
	}
	if len(counted) > 1 {
		d.note("renumbered, so each is another element's")
		for i, id := range counted {
			ids[id] = counted[(i+1)%len(counted)]
		}
	}
	renameIDs(d.doc, ids)
	d.restyle("#", ids)
	if len(ids) > 0 && chance(d.r, 40) {
		return
	}
	d.note("classes hashed")
	classes, names := map[string]string{}, d.hashes()
	for _, n := range having(d.doc, "class") {
		list := strings.Fields(attr(n, "class"))
		for i, class := range list {
			if plainName.MatchString(class) {
				list[i], classes[class] = names(class), names(class)
			}
		}
		set(n, "class", strings.Join(list, " "))
	}
	d.restyle(".", classes)
}

// renameIDs keeps labels and ARIA references tied to their elements.
func renameIDs(root *node, ids map[string]string) {
	for _, name := range []string{"id", "for", "form", "aria-labelledby", "aria-describedby", "aria-controls"} {
		for _, n := range having(root, name) {
			list := strings.Fields(attr(n, name))
			for i, id := range list {
				if to, ok := ids[id]; ok {
					list[i] = to
				}
			}
			set(n, name, strings.Join(list, " "))
		}
	}
}

var (
	plainName    = regexp.MustCompile(`^[A-Za-z_][\w-]*$`)
	selectorName = regexp.MustCompile(`[#.][A-Za-z_][\w\\-]*`)
)

// restyle renames ids or classes in the style sheets, so that the page looks as it did.
func (d *redesign) restyle(sign string, names map[string]string) {
	for _, style := range tagged(d.doc, "style") {
		setText(style, selectorName.ReplaceAllStringFunc(textOf(style), func(found string) string {
			if to, ok := names[found[1:]]; ok && found[:1] == sign {
				return sign + to
			}
			return found
		}))
	}
}
