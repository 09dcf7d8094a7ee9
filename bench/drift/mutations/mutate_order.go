package main

import (
	"slices"
	"strings"
)

// siblings returns the parts that can change places, by their parent.
func (d *redesign) siblings() [][][]*node {
	var groups [][][]*node
	for _, parent := range find(d.doc, func(n *node) bool { return n.FirstChild != nil }) {
		parts := runs(filter(children(parent), func(n *node) bool {
			// Data is returned in the order of its rows, so they move only where the task looks for one.
			return has(n, markPart) && (d.row != "" || !strings.HasPrefix(attr(n, markPart), "row:"))
		}))
		if len(parts) > 1 {
			groups = append(groups, parts)
		}
	}
	return groups
}

// reorder shuffles fields, buttons, sections, columns, values and rows. A key has one rank, so a column moves whole.
func (d *redesign) reorder() {
	for moved := false; !moved; {
		moved = d.shuffle(d.siblings())
	}
}

// shuffle reports whether it has moved a target, or a part with one. If no target can move, anything will do.
func (d *redesign) shuffle(groups [][][]*node) bool {
	ranks := map[string]int{}
	rank := func(part []*node) int {
		key := attr(part[0], markPart)
		if ranks[key] == 0 {
			ranks[key] = 1 + d.r.IntN(1<<30)
		}
		return ranks[key]
	}
	var could, did, moved bool
	sorted := make([][][]*node, len(groups))
	for g, parts := range groups {
		sorted[g] = slices.SortedStableFunc(slices.Values(parts), func(a, b []*node) int { return rank(a) - rank(b) })
		for i, part := range parts {
			aimed := slices.ContainsFunc(d.targets(), func(t thing) bool { return len(with(part[0], markPart, t.Key())) > 0 })
			differs := sorted[g][i][0] != part[0]
			could, did, moved = could || aimed, did || aimed && differs, moved || differs
		}
	}
	if !did && (could || !moved) {
		return false
	}
	for g, parts := range groups {
		var places []*node
		for _, part := range parts {
			places = append(places, wrap(element("template"), part...))
		}
		for i, place := range places {
			for _, n := range sorted[g][i] {
				detach(n)
				before(place, n)
			}
		}
		detach(places...)
	}
	return true
}
