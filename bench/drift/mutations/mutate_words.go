package main

import (
	"fmt"
	"slices"
	"strings"
)

func (d *redesign) rewordLabels() {
	done := map[string]bool{}
	for _, chosen := range d.some(anything) {
		if done[chosen.Label] {
			continue
		}
		done[chosen.Label] = true
		to := d.rewording(chosen.Label)
		d.note("%q is %q", chosen.Label, to)
		// A designer rewords a label in both of the sections that have it.
		for _, t := range filter(d.things, func(t thing) bool { return t.Label == chosen.Label }) {
			for _, part := range d.parts(t) {
				rename(part, t.Label, to)
			}
		}
	}
}

// rename replaces a name wherever the part shows or announces it, so that no tooltip keeps the old one.
func rename(part *node, from, to string) {
	for _, n := range find(part, func(n *node) bool { return !inValue(n) }) {
		if says(n, from) {
			n.Data = strings.Replace(n.Data, from, to, 1)
		}
		for i, a := range n.Attr {
			if slices.Contains(spoken, a.Key) {
				n.Attr[i].Val = strings.Replace(a.Val, from, to, 1)
			}
		}
	}
}

var spoken = []string{"aria-label", "title", "placeholder", "data-tooltip-content"}

func says(n *node, name string) bool {
	return isText(n) && strings.Trim(n.Data, " \t\n\u00a0:*") == name
}

func inValue(n *node) bool { return closest(n, func(n *node) bool { return has(n, markValue) }) != nil }

func (d *redesign) rewordHeadings() {
	headings := having(d.doc, markHeading)
	sure, deeper := pick(d.r, headings...), chance(d.r, 40)
	for _, h := range headings {
		if from := attr(h, markHeading); h == sure || from == d.list || chance(d.r, 70) {
			to := d.rewording(from)
			d.note("%q is %q", from, to)
			for _, holder := range append(tagged(d.doc, "title"), h) {
				replaceText(holder, from, to)
			}
		}
		if deeper && isTag(h, "h1", "h2", "h3", "h4") {
			retag(h, fmt.Sprintf("h%c", h.Data[1]+1))
		}
	}
}

func replaceText(n *node, from, to string) {
	for _, t := range find(n, isText) {
		t.Data = strings.Replace(t.Data, from, to, 1)
	}
}
