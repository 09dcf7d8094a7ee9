package shape

import (
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/rote/rote/flow"
	"github.com/rote/rote/internal/recipe"
	"github.com/rote/rote/internal/words"
)

// An editor that posts a whole document has its own order for the items of a list, lays them out anew, and may add those of a file.

var (
	outerItem = regexp.MustCompile(`^([^\[]*)\[(\d+)\](.*)$`)
	idMember  = regexp.MustCompile(`^\.(?i:_?id|uuid|guid)$`)
)

// splitItem takes a name apart at its outermost list. Without one, n is -1.
func splitItem(name string) (list string, n int, rest string) {
	parts := outerItem.FindStringSubmatch(name)
	if parts == nil {
		return "", -1, ""
	}
	n, _ = strconv.Atoi(parts[2])
	return parts[1], n, parts[3]
}

// ids returns the index of each item by its id, for the outermost lists whose items all have one of their own.
func (d doc) ids() map[string]map[string]int {
	lists := map[string]map[string]int{}
	for _, v := range d.fields {
		if list, n, rest := splitItem(v.Name); idMember.MatchString(rest) {
			if lists[list] == nil {
				lists[list] = map[string]int{}
			}
			lists[list][v.Text] = n
		}
	}
	maps.DeleteFunc(lists, func(list string, ids map[string]int) bool { return len(ids) != d.lengths[list] })
	return lists
}

// aligned gives each item of the body the index that its id has in the document. Other items follow, in their order.
func (d doc) aligned(body []Value) []Value {
	ids, moved := d.ids(), map[string]int{}
	for _, v := range body {
		list, n, rest := splitItem(v.Name)
		_, taken := moved[item(list, n)]
		if to, known := ids[list][v.Text]; known && !taken && idMember.MatchString(rest) {
			moved[item(list, n)] = to
			delete(ids[list], v.Text) // a second item with this id is an added one
		}
	}
	body, added := slices.Clone(body), map[string]int{}
	for i, v := range body {
		list, n, rest := splitItem(v.Name)
		if ids[list] == nil || n < 0 {
			continue
		}
		if _, placed := moved[item(list, n)]; !placed {
			moved[item(list, n)] = d.lengths[list] + added[list]
			added[list]++
		}
		body[i].Name = item(list, moved[item(list, n)]) + rest
	}
	return body
}

// byID names an item that no key has named by its id, if the other document has that id too.
func (d doc) byID(name string, other doc) string {
	list, n, rest := splitItem(name)
	for _, member := range []string{"id", "_id", "Id", "ID", "uuid", "guid"} {
		if id, has := d.byName[item(list, n)+"."+member]; has && d.itemWith(list, member, id.Text) == n && other.itemWith(list, member, id.Text) >= 0 {
			return list + "[" + member + "=" + strconv.Quote(string(recipe.Literal(id.Text))) + "]" + rest
		}
	}
	return name
}

// withFile adds the items of a file that is a JSON list to one of the document's lists.
func (d doc) withFile(into string, file File) doc {
	_, items := document(file.Content)
	fields := slices.DeleteFunc(slices.Clone(d.fields), func(v Value) bool { return v.Name == into && v.Kind == "empty" })
	for _, v := range items {
		if list, n, rest := splitItem(v.Name); list == "" && n >= 0 {
			v.Name = item(into, d.lengths[into]+n) + rest
			fields = append(fields, v)
		}
	}
	return newDoc(fields)
}

// learnImport notes in f the file whose items both bodies add to the document, if there is one.
func (l learner) learnImport(f *recipe.Fetched, bodies [2][]Value) {
	plain := [2]doc{l.facts[0].fetched(*f), l.facts[1].fetched(*f)}
	for _, name := range slices.Sorted(maps.Keys(l.facts[0].Files)) {
		for _, list := range slices.Sorted(maps.Keys(plain[0].lengths)) {
			adds := func(run int) bool {
				d := plain[run].withFile(list, l.facts[run].Files[name])
				more := len(d.fields) - len(plain[run].fields)
				return more > 0 && 2*(d.repeated(d.aligned(bodies[run]))-plain[run].repeated(plain[run].aligned(bodies[run]))) > more
			}
			if !strings.Contains(list, "[") && adds(0) && adds(1) {
				f.File, f.Into = name, list
				return
			}
		}
	}
}

// isLoose reports whether a field stands for a member that may change in any item of a fetched list.
func isLoose(f recipe.Field) bool {
	return f.Source == recipe.Opaque && strings.Contains(f.Name, "[*]")
}

// loose returns a field for each number that the page has changed in several items with nothing in the
// flow to explain it, as a diagram does with its coordinates, and for each that the flow says may vary.
func (l learner) loose(d doc, body []Value) (fields []recipe.Field) {
	changes, entered := map[string]int{}, map[string]bool{}
	for _, v := range body {
		name := AnyItem(v.Name)
		was, fetched := d.byName[v.Name]
		if name == v.Name || !fetched || slices.ContainsFunc(fields, func(f recipe.Field) bool { return f.Name == name }) {
			continue
		}
		if slices.Contains(l.recipe.Varies, name) {
			fields = append(fields, recipe.Field{Name: name, Kind: v.Kind, Source: recipe.Opaque, Format: recipe.AsText})
		} else if !d.repeats(v) && v.Kind == "number" && was.Kind == "number" && !entered[name] {
			changes[name]++
			entered[name] = l.typedAsIs(v) || slices.ContainsFunc(l.entered(v, v), func(f recipe.Field) bool {
				f.Kind = v.Kind
				return holds(f, v, l.facts[0])
			})
		}
	}
	for _, name := range slices.Sorted(maps.Keys(changes)) {
		if changes[name] > 1 && !entered[name] && l.redactor.Text(name) == name {
			fields = append(fields, recipe.Field{Name: name, Kind: "number", Source: recipe.Opaque, Format: recipe.AsNumber})
		}
	}
	return fields
}

// takeLoose returns the body with the document's own values in the loose members, and the values that were there.
func (d doc) takeLoose(f recipe.Field, body []Value, facts Facts) (rest, taken []Value) {
	for _, v := range body {
		if AnyItem(v.Name) != f.Name || d.repeats(v) || !holds(f, v, facts) {
			rest = append(rest, v)
			continue
		}
		if was, fetched := d.byName[v.Name]; fetched {
			rest = append(rest, was)
		}
		taken = append(taken, v)
	}
	return rest, taken
}

// loosely checks the loose members of a body, and returns the other fields and what is left to check.
func (c *Comparison) loosely(d doc, fields []recipe.Field, body []Value) ([]recipe.Field, []Value) {
	for _, f := range fields {
		if !isLoose(f) {
			continue
		}
		var taken []Value
		body, taken = d.takeLoose(f, body, c.facts)
		for _, v := range taken {
			c.checkPins(f.Name, v, recipe.Quote(words.Clip(c.redactor.Field(v.Name, v.Text), 200)))
		}
		c.Fields = append(c.Fields, flow.Field{Name: f.Name, Value: words.Count(len(taken), "value") + ", changed", Source: string(recipe.Opaque)})
	}
	return slices.DeleteFunc(slices.Clone(fields), isLoose), body
}
