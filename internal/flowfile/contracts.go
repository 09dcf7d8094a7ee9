package flowfile

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/rote/rote/internal/contract"
	"github.com/rote/rote/internal/dataset"
	"github.com/rote/rote/internal/recipe"
)

func (r *reader) contracts(n *node) {
	for path, value := range r.entries(n, "contracts") {
		f, ok := r.dataField(path)
		if !ok {
			continue
		}
		nodes, rules := r.fields(value, "the contract of "+strconv.Quote(f.Path), contract.Keys...), map[string]string{}
		for _, key := range contract.Keys {
			if nodes[key] == nil {
				continue
			}
			items := []*node{nodes[key]}
			if slices.Contains(recipe.CheckModes, key) {
				items = r.list(nodes[key], key, MaxEntries)
			}
			var texts []string
			for _, item := range items {
				texts = append(texts, r.scalar(item, key))
			}
			rules[key] = strings.Join(texts, ",")
		}
		if err := contract.Edit(r.recipe, f, rules); err != nil {
			r.fail(cmp.Or(nodes[err.Key], path), err.Suggestion, "%s", err.Cause)
		}
	}
}

func (r *reader) gauges(n *node) []string {
	paths := []string{}
	for _, item := range r.list(n, "gauges", MaxEntries) {
		switch f, ok := r.dataField(item); {
		case !ok || slices.Contains(paths, f.Path):
		case f.List != "":
			r.fail(item, "name the list itself for its number of rows", "%s has a value in each row of %s, and a gauge has only one", f.Path, f.List)
		case !f.IsNumeric() && !f.IsList():
			r.fail(item, "name a number, an amount or a list", "%s is of type %s, so it cannot be a gauge", f.Path, f.Type)
		default:
			paths = append(paths, f.Path)
		}
	}
	return paths
}

// dataField finds the member of the data that a node names. While the extractors have faults, it finds none.
func (r *reader) dataField(n *node) (dataset.Field, bool) {
	path := r.scalar(n, "a path")
	if !r.extracts {
		return dataset.Field{}, false
	}
	member, _, _ := strings.Cut(path, ".")
	if slices.ContainsFunc(r.recipe.Schema(), func(d recipe.Datum) bool { return d.Name == member && d.Type == "" }) {
		r.fail(n, "give its question a `type:` or a `schema:`", "the form of %q is not known until it is learned", member)
		return dataset.Field{}, false
	}
	f, err := dataset.Find(r.recipe.Schema(), path)
	if err != nil {
		r.fail(n, "name a member of `extract:`, or a column as list.column", "%v", err)
	}
	return f, err == nil
}
