package importer

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
	"unicode/utf16"

	"github.com/rote/rote/internal/recipe"
	"github.com/rote/rote/internal/words"
)

// control is what a step's selectors say of its element.
type control struct {
	name, role, tag, text, css, xpath string
	// within is the name of an ancestor. Shared is true if Chrome needed ancestors to tell the element from others.
	within string
	shared bool
	// paths are its CSS and XPath selectors, by which two steps are known to have one element.
	paths []string
}

var (
	ariaRole  = regexp.MustCompile(`\[role=["']([\w-]+)["']\]$`)
	ariaName  = regexp.MustCompile(`^\[name=["'](.*)["']\]$`)
	cssTag    = regexp.MustCompile(`(?:^|[ >])([a-z][a-z0-9]*)(?:[.#:\[]\S*)?$`)
	xpathTag  = regexp.MustCompile(`/([a-z][a-z0-9]*)(?:\[[^/]*\])?$`)
	xpathByID = regexp.MustCompile(`^/*\*\[@id="([A-Za-z][\w-]*)"\]$`)
	// unsteady matches a selector that goes by position, or by an id that a framework made up.
	unsteady = regexp.MustCompile(`:nth-|\d{3}|\\3?[:a]|[-_]\d+\b`)
)

func aria(selector string) (name, role string) {
	name = strings.TrimPrefix(selector, "aria/")
	if m := ariaRole.FindStringSubmatch(name); m != nil {
		name, role = strings.TrimSuffix(name, m[0]), m[1]
	}
	return oneLine(ariaName.ReplaceAllString(name, "$1")), role
}

// controlOf passes over any selector that holds a secret: Chrome takes a field's value for its text.
func controlOf(e *event, h hidden) (c control) {
	for _, selector := range e.Selectors {
		last := selector[len(selector)-1]
		kind, rest, _ := strings.Cut(last, "/")
		if kind != "aria" && kind != "text" {
			c.paths = append(c.paths, strings.Join(selector, "\n"))
		}
		if h.in(rest) || kind == "text" && h.cutIn(rest) || slices.ContainsFunc(selector, h.in) {
			continue
		}
		switch kind {
		case "aria":
			c.name, c.role = aria(last)
			if c.shared = len(selector) > 1; c.shared && strings.HasPrefix(selector[len(selector)-2], "aria/") {
				c.within, _ = aria(selector[len(selector)-2])
			}
		case "text":
			c.text = oneLine(rest)
		case "xpath":
			c.xpath = rest
			if m := xpathTag.FindStringSubmatch(rest); m != nil {
				c.tag = m[1]
			} else if m := xpathByID.FindStringSubmatch(rest); m != nil {
				c.css = cmp.Or(c.css, "#"+m[1])
			}
		default:
			css := strings.TrimSpace(strings.TrimPrefix(last, "pierce/"))
			if m := cssTag.FindStringSubmatch(css); m != nil {
				c.tag = cmp.Or(c.tag, m[1])
			}
			c.css = cmp.Or(c.css, css)
		}
	}
	return c
}

func (c control) words() string { return cmp.Or(c.name, c.text) }

// sameControl compares paths where there are any: a name may change as a field is filled, and two fields may share one.
func sameControl(a, b *event) bool {
	if tabOf(a) != tabOf(b) {
		return false
	}
	if len(a.control.paths) > 0 && len(b.control.paths) > 0 {
		return slices.ContainsFunc(a.control.paths, func(p string) bool { return slices.Contains(b.control.paths, p) })
	}
	return a.control.name != "" && a.control.name == b.control.name && a.control.within == b.control.within
}

// Chrome cuts the text of a selector after this many characters, as soon as it is unique.
const wholeText = 12

func (c control) cut() bool { return len(utf16.Encode([]rune(c.text))) >= wholeText }

// target returns the plainest description of the control, or nil, and what is doubtful about it.
func (c control) target(field bool) (t *recipe.Target, doubt string) {
	if field || c.tag == "input" && c.name == "" || c.tag == "textarea" || c.tag == "select" {
		c.text = "" // it is the value
	}
	named := func(name string) *recipe.Target { return &recipe.Target{Name: recipe.Literal(name)} }
	byCSS, steady := &recipe.Target{CSS: recipe.Literal(c.css)}, c.css != "" && !unsteady.MatchString(c.css)
	if strings.HasPrefix(c.name, "css=") || strings.HasPrefix(c.text, "css=") {
		c.name, c.text = "", ""
	}
	switch {
	case c.name != "" && !c.shared:
		return named(c.name), ""
	case c.name != "" && c.within != "" && words.Label(c.within) != words.Label(c.name):
		return &recipe.Target{Name: recipe.Literal(c.name), Section: recipe.Literal(c.within)}, "several controls have this name. If it is one of a record, write `in the row \"KEY\"`."
	case c.name != "" && !steady:
		return named(c.name), "several controls may have this name. If learning says so, add `in \"Section\"` or `in the row \"KEY\"`."
	case c.name == "" && c.text != "" && !c.cut():
		return named(c.text), ""
	case c.name == "" && c.within != "" && !field && slices.Contains([]string{"generic", "image", "img"}, c.role):
		return named(c.within), "" // the icon or text inside a button
	case steady && c.text != "" && !strings.ContainsAny(c.css, "#.["):
		return byCSS, "the selector has only tags, so it may come to mean another control. Name it if you can: its text starts with " + recipe.Quote(c.text) + "."
	case steady:
		return byCSS, ""
	case c.text != "":
		return named(c.text), "Chrome keeps only the start of a long text. If learning does not find it, write all of it."
	case c.css != "":
		return byCSS, "the control has no name, and its selector goes by position or by a generated id, so it may come to mean another. Name it if you can."
	}
	return nil, ""
}
