package flowfile

import (
	"cmp"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/rote/rote/internal/recipe"
)

// Additions are what a model has written for a flow.
type Additions struct {
	Login *recipe.Login
	// Steps have no branches or loops. If they are nil, the file keeps its own.
	Steps []recipe.Step
	// Extract take the place of the file's extractors of the same names.
	Extract        []recipe.Extractor
	Ignore, Writes []recipe.Rule
}

// verbatim is the kind of a node whose text is YAML already.
const verbatim kind = -1

// Rewrite returns the file with the additions, as YAML. Its comments are lost.
func (f *File) Rewrite(a Additions) string {
	root, _ := readTree(f.Text) // it was read before
	if a.Login != nil {
		login := root.at("login", mapping)
		login.set("steps", stepNodes(a.Login.Steps))
		login.set("check", textNode(string(a.Login.Check)))
	}
	if a.Steps != nil {
		root.set("steps", stepNodes(a.Steps))
	}
	for _, e := range a.Extract {
		root.at("extract", mapping).set(e.Name, &node{kind: verbatim, text: e.Source()})
	}
	for _, rules := range []struct {
		key string
		all []recipe.Rule
	}{{"ignore", a.Ignore}, {"writes", a.Writes}} {
		for _, rule := range rules.all {
			n := root.at(rules.key, list)
			n.items = append(n.items, textNode(f.Recipe.Line(rule)))
		}
	}
	root.moveLast("login", "steps", "extract")
	var out strings.Builder
	root.print(&out, "")
	return out.String()
}

func textNode(text string) *node { return &node{kind: scalar, text: text} }

func stepNodes(steps []recipe.Step) *node {
	n := &node{kind: list}
	for _, step := range steps {
		n.items = append(n.items, textNode(step.String()))
	}
	return n
}

func (n *node) index(key string) int {
	return slices.IndexFunc(n.keys, func(k *node) bool { return k.text == key })
}

func (n *node) set(key string, value *node) {
	if i := n.index(key); i >= 0 {
		n.items[i] = value
		return
	}
	n.keys, n.items = append(n.keys, textNode(key)), append(n.items, value)
}

// at returns the list or mapping under a key, which it makes if need be.
func (n *node) at(key string, want kind) *node {
	switch i := n.index(key); {
	case i < 0 || n.items[i].kind == null:
		n.set(key, &node{kind: want})
	case n.items[i].kind == scalar:
		n.set(key, &node{kind: want, items: []*node{n.items[i]}})
	}
	return n.items[n.index(key)]
}

func (n *node) moveLast(keys ...string) {
	for _, key := range keys {
		if i := n.index(key); i >= 0 {
			value := n.items[i]
			n.keys, n.items = slices.Delete(n.keys, i, i+1), slices.Delete(n.items, i, i+1)
			n.set(key, value)
		}
	}
}

const lineWidth = 120

// print writes a mapping, a key on each line.
func (n *node) print(out *strings.Builder, indent string) {
	for i, key := range n.keys {
		value, head := n.items[i], indent+key.inline(false)+":"
		switch line := value.inline(false); {
		case value.kind == list && len(value.items) > 0 && key.text == "steps":
			out.WriteString(head + "\n")
			value.printSteps(out, indent+"  ")
		case value.kind == mapping && len(value.keys) > 0 && (indent == "" || len(head+line) > lineWidth || value.index("steps") >= 0):
			out.WriteString(head + "\n")
			value.print(out, indent+"  ")
		case value.kind == list && len(head+line) > lineWidth:
			out.WriteString(head + "\n")
			for _, item := range value.items {
				out.WriteString(indent + "  - " + item.inline(false) + "\n")
			}
		default:
			out.WriteString(head + " " + line + "\n")
		}
	}
}

// printSteps writes each step as its sentence, which prepare reads as such.
func (n *node) printSteps(out *strings.Builder, indent string) {
	sentence := func(step *node) string {
		if step.kind == scalar && startsWithLetter(step.text) && cutComment(step.text) == step.text && !strings.Contains(step.text, "\n") {
			return step.text
		}
		return step.inline(true)
	}
	for _, item := range n.items {
		if item.kind == mapping && len(item.keys) == 1 && item.items[0].kind == list {
			out.WriteString(indent + "- " + sentence(item.keys[0]) + ":\n")
			item.items[0].printSteps(out, indent+"    ")
		} else {
			out.WriteString(indent + "- " + sentence(item) + "\n")
		}
	}
}

// plain matches what YAML reads as itself without quotes, and plainAlone what it does outside brackets.
var (
	plain      = regexp.MustCompile(`^[\pL\pN_/]([\pL\pN_./ -]*[\pL\pN_./])?$`)
	plainAlone = regexp.MustCompile(`^\pL([\pL\pN_.,/?=&%'-]|:/|:\d| [\pL\pN])*$`)
)

// inline returns the node on one line.
func (n *node) inline(inBrackets bool) string {
	var parts []string
	for i, item := range n.items {
		if parts = append(parts, item.inline(true)); n.kind == mapping {
			parts[i] = n.keys[i].inline(true) + ": " + parts[i]
		}
	}
	switch bare := plain.MatchString(n.text) || !inBrackets && plainAlone.MatchString(n.text); {
	case n.kind == list:
		return "[" + strings.Join(parts, ", ") + "]"
	case n.kind == mapping:
		return "{" + strings.Join(parts, ", ") + "}"
	case n.kind != scalar, bare && !strings.EqualFold(n.text, "null"):
		return cmp.Or(n.text, "null")
	}
	return strconv.Quote(n.text)
}
