package flowfile

import (
	"errors"
	"fmt"
	"strings"
)

// Parts are a flow without its steps.
type Parts struct {
	Name, Description, URL       string
	Allow, Reads, Ignore, Writes []string
	Locale, Timezone, Viewport   string
	// Login has the keys of the login, other than its steps. Params and Extract have pairs of a name and its keys, as YAML.
	Login, Params, Extract [][2]string
}

// Compose returns the file that has the parts. Until Rewrite replaces them, it has steps that only stand in for its own.
func Compose(p Parts) (*File, error) {
	root := &node{kind: mapping}
	for _, pair := range [][2]string{{"name", p.Name}, {"description", p.Description}, {"url", p.URL}, {"locale", p.Locale}, {"timezone", p.Timezone}, {"viewport", p.Viewport}} {
		if pair[1] != "" {
			root.set(pair[0], textNode(pair[1]))
		}
	}
	for i, texts := range [][]string{p.Allow, p.Reads, p.Ignore, p.Writes} {
		for _, text := range texts {
			n := root.at([]string{"allow", "reads", "ignore", "writes"}[i], list)
			n.items = append(n.items, textNode(text))
		}
	}
	for i, pairs := range [][][2]string{p.Params, p.Extract} {
		for _, pair := range pairs {
			// Read apart, the keys cannot reach beyond their own place.
			keys, problem := readTree(pair[1])
			if len(pair[1]) > MaxText || problem != nil || keys.kind != mapping {
				return nil, fmt.Errorf("the keys of %q are not a map such as {label: Total}", pair[0])
			}
			root.at([]string{"params", "extract"}[i], mapping).set(pair[0], keys)
		}
	}
	standIn := func(lines ...string) *node {
		n := &node{kind: list}
		for _, line := range lines {
			n.items = append(n.items, textNode(line))
		}
		return n
	}
	for _, pair := range p.Login {
		if root.at("login", mapping).set(pair[0], textNode(pair[1])); root.at("login", mapping).index("state") < 0 && pair[0] == "check" {
			root.at("login", mapping).set("steps", standIn("reload"))
		}
	}
	if root.set("steps", standIn("reload")); len(p.Writes) > 0 {
		root.set("steps", standIn("reload", `confirm "it"`))
	}
	var text strings.Builder
	root.print(&text, "")
	file, problems := Parse([]byte(text.String()))
	if file == nil {
		return nil, errors.New(problems[0].Cause + ". " + strings.TrimSuffix(problems[0].Suggestion, "."))
	}
	return file, nil
}
