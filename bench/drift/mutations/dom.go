package main

import (
	"slices"
	"strings"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"
)

// The marks by which mutations, probe.js and the judge know a page. Rote never sees them.
const (
	// markPart is on the block or blocks that belong to one thing, section or row, with its key.
	markPart = "data-b-part"
	// markControl is the identity under which a touch is reported.
	markControl = "data-b-control"
	// markPost is the name under which a field is posted by script, and markUnposted keeps one out of a form's body.
	markPost, markUnposted = "data-b-post", "data-b-unposted"
	// markDoes names one of the behaviours of probe.js.
	markDoes = "data-b-does"
	// markValue has the text of a value or cell, and markList is on the table or block of values.
	markValue, markList  = "data-b-value", "data-b-list"
	markRow, markHeading = "data-b-row", "data-b-heading"
	// markWanted is on a target that must be on show, unless it is within markFolded.
	markWanted, markFolded = "data-b-wanted", "data-b-folded"
)

type node = html.Node

func lookup(n *node, name string) (string, bool) {
	i := slices.IndexFunc(n.Attr, func(a html.Attribute) bool { return a.Key == name })
	if i < 0 {
		return "", false
	}
	return n.Attr[i].Val, true
}

func attr(n *node, name string) string {
	v, _ := lookup(n, name)
	return v
}

func has(n *node, name string) bool {
	_, ok := lookup(n, name)
	return ok
}

func unset(n *node, names ...string) {
	n.Attr = slices.DeleteFunc(n.Attr, func(a html.Attribute) bool { return slices.Contains(names, a.Key) })
}

// set takes names and values in turn.
func set(n *node, pairs ...string) *node {
	for pair := range slices.Chunk(pairs, 2) {
		unset(n, pair[0])
		n.Attr = append(n.Attr, html.Attribute{Key: pair[0], Val: pair[1]})
	}
	return n
}

// hand moves those of the attributes that from has.
func hand(from, to *node, names ...string) {
	for _, name := range names {
		if v, ok := lookup(from, name); ok {
			set(to, name, v)
		}
	}
	unset(from, names...)
}

func addStyle(n *node, style string) { set(n, "style", style+";"+attr(n, "style")) }

func element(tag string, pairs ...string) *node {
	return set(retag(&node{Type: html.ElementNode}, tag), pairs...)
}

func retag(n *node, tag string) *node {
	n.Data, n.DataAtom = tag, atom.Lookup([]byte(tag))
	return n
}

func isTag(n *node, tags ...string) bool {
	return n.Type == html.ElementNode && slices.Contains(tags, n.Data)
}

func words(text string) *node { return &node{Type: html.TextNode, Data: text} }

func textOf(n *node) string {
	var out strings.Builder
	for _, t := range find(n, isText) {
		out.WriteString(t.Data)
	}
	return strings.TrimSpace(out.String())
}

func isText(n *node) bool { return n.Type == html.TextNode }

// find includes the root.
func find(root *node, test func(*node) bool) []*node {
	return filter(append([]*node{root}, slices.Collect(root.Descendants())...), test)
}

func having(root *node, name string) []*node {
	return find(root, func(n *node) bool { return has(n, name) })
}

func with(root *node, name, value string) []*node {
	return find(root, func(n *node) bool { return attr(n, name) == value })
}

func tagged(root *node, tags ...string) []*node {
	return find(root, func(n *node) bool { return isTag(n, tags...) })
}

func closest(n *node, test func(*node) bool) *node {
	for n != nil && !test(n) {
		n = n.Parent
	}
	return n
}

func children(n *node) []*node { return slices.Collect(n.ChildNodes()) }

func detach(nodes ...*node) {
	for _, n := range nodes {
		if n.Parent != nil {
			n.Parent.RemoveChild(n)
		}
	}
}

// fill moves the nodes to the end of parent.
func fill(parent *node, nodes ...*node) *node {
	for _, n := range nodes {
		detach(n)
		parent.AppendChild(n)
	}
	return parent
}

func setText(n *node, text string) {
	detach(children(n)...)
	fill(n, words(text))
}

func before(at, n *node) { at.Parent.InsertBefore(n, at) }

// wrap puts the wrapper where the first of the nodes is, and them in it.
func wrap(wrapper *node, nodes ...*node) *node {
	before(nodes[0], wrapper)
	return fill(wrapper, nodes...)
}

func clone(n *node) *node {
	c := &node{Type: n.Type, Data: n.Data, DataAtom: n.DataAtom, Namespace: n.Namespace, Attr: slices.Clone(n.Attr)}
	for child := range n.ChildNodes() {
		c.AppendChild(clone(child))
	}
	return c
}

// runs groups nodes that follow one another under one parent and are of one part, such as a dt and its dd.
func runs(nodes []*node) [][]*node {
	var all [][]*node
	for i, n := range nodes {
		if i > 0 && n.Parent == nodes[i-1].Parent && attr(n, markPart) == attr(nodes[i-1], markPart) {
			all[len(all)-1] = append(all[len(all)-1], n)
		} else {
			all = append(all, []*node{n})
		}
	}
	return all
}

func serialise(n *node) string {
	var out strings.Builder
	_ = html.Render(&out, n) // a Builder does not fail
	return out.String()
}
