package shape

import (
	"cmp"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/rote/rote/flow"
	"github.com/rote/rote/internal/recipe"
	"github.com/rote/rote/internal/words"
)

// under returns the rest of a name that lies at or below a dotted prefix.
func under(name, prefix string) (string, bool) {
	rest, ok := strings.CutPrefix(dotted(name), prefix)
	return rest, ok && (rest == "" || rest[0] == '.' || rest[0] == '[')
}

// fetched returns the document that the run loaded last, with its fields named as the body names them.
func (facts Facts) fetched(f recipe.Fetched) doc {
	for _, r := range slices.Backward(facts.Responses) {
		var fields []Value
		if !f.From.Matches(r.Method, r.URL) {
			continue
		}
		root := dotted(r.document().resolve(strings.TrimPrefix(f.Root, "."), facts.Values))
		for _, v := range r.document().fields {
			if rest, ok := under(v.Name, root); ok {
				v.Name = strings.TrimPrefix(f.At+rest, ".")
				fields = append(fields, v)
			}
		}
		if len(fields) > 0 && f.File != "" {
			return newDoc(fields).withFile(f.Into, facts.Files[f.File])
		} else if len(fields) > 0 {
			return newDoc(fields)
		}
	}
	return doc{}
}

var modestNumber = regexp.MustCompile(`^-?[\d.]{1,60}([eE][+-]?\d{1,3})?$`)

// repeats reports whether v is in the document. A script writes 1.0 back as 1.
func (d doc) repeats(v Value) bool {
	w, ok := d.byName[v.Name]
	return ok && w.Kind == v.Kind && (w.Text == v.Text ||
		v.Kind == "number" && modestNumber.MatchString(v.Text) && modestNumber.MatchString(w.Text) && recipe.Number(v.Text).Cmp(recipe.Number(w.Text)) == 0)
}

func (d doc) repeated(body []Value) (n int) {
	for _, v := range body {
		if d.repeats(v) {
			n++
		}
	}
	return n
}

// missing lists the document's fields that the body lacks. An empty list that has been filled is not one.
func (d doc) missing(body []Value) []Value {
	sent := newDoc(body)
	return slices.DeleteFunc(slices.Clone(d.fields), func(v Value) bool {
		_, ok := sent.byName[v.Name]
		return ok || v.Kind == "empty" && sent.lengths[v.Name] > 0
	})
}

// AnyItem puts * in the place of the indices in a field's name.
func AnyItem(name string) string { return index.ReplaceAllString(name, "[*]") }

// asFetched checks the part of a body that must repeat a document. It returns the rest, and the fields for it.
func (c *Comparison) asFetched(s recipe.Shape, body []Value) (fields []recipe.Field, rest []Value) {
	d := c.facts.fetched(*s.Fetched)
	c.listedAs = map[string]string{}
	listed := func(name string) bool { _, ok := c.listedAs[name]; return ok }
	if len(d.fields) == 0 {
		c.differ(s.Fetched.Name(), s.Fetched.Expects(), "no such response")
	}
	if s.Fetched.AnyOrder {
		body = d.aligned(body)
	}
	s.Body, body = c.loosely(d, s.Body, body)
	for _, f := range s.Body {
		name := d.resolve(f.Name, c.facts.Values)
		c.listedAs[name], f.Name = f.Name, name
		fields = append(fields, f)
	}
	shown := func(v Value) string { return recipe.Quote(words.Clip(c.redactor.Field(v.Name, v.Text), 200)) }
	same := 0
	for _, v := range body {
		was, fetched := d.byName[v.Name]
		switch name := c.redactor.Text(v.Name); {
		case listed(name) || !fetched:
			rest = append(rest, v)
		case d.repeats(v):
			same++
		default:
			c.differ(name, shown(was)+", as fetched", shown(v))
			c.Fields = append(c.Fields, flow.Field{Name: name, Value: words.Clip(c.redactor.Field(v.Name, v.Text), maxShown), Source: "unknown"})
		}
	}
	dropped := map[string]bool{}
	for _, name := range s.Fetched.Dropped {
		dropped[d.resolve(name, c.facts.Values)] = true
	}
	for _, v := range d.missing(body) {
		if name := c.redactor.Text(v.Name); !listed(name) && !dropped[name] && !dropped[AnyItem(name)] {
			c.differ(name, shown(v)+", as fetched", "no such field")
		}
	}
	c.unchanged = &flow.Field{Name: s.Fetched.Name(), Value: words.Count(same, "value") + ", unchanged", Source: "fetched", From: s.Fetched.From.Line(s.Origin)}
	if file := c.facts.Files[s.Fetched.File]; file.Name != "" {
		c.unchanged.From += ", and " + file.Name
		c.Files = append(c.Files, flow.File{Field: s.Fetched.Into, Name: file.Name, Size: len(file.Content), SHA256: file.SHA256})
	}
	return fields, rest
}

// learnFetched looks for a document that both bodies repeat most of. It returns
// that, its loose members, and the bodies' other fields under names that hold from run to run.
func (l learner) learnFetched(bodies [2][]Value) (_ *recipe.Fetched, loose []recipe.Field, _ [2][]Value) {
	var best *recipe.Fetched
	top := 1
	for _, r := range slices.Backward(l.facts[0].Responses) {
		f := recipe.Fetched{From: l.ruleFor(r)}
		f.Root, f.At = align(r.document(), bodies[0])
		// The document may be one item of a list, if a key picks it.
		if f.Root = dotted(r.document().general(strings.TrimPrefix(f.Root, "."), l.keys(), l.facts[0].Values)); index.MatchString(f.Root) {
			continue
		}
		score := maxFields
		for i, body := range bodies {
			d := l.facts[i].fetched(f)
			body = d.aligned(body)
			same := d.repeated(body)
			if 4*len(d.missing(body)) > len(d.fields) || 2*same < len(d.fields) {
				same = 0
			}
			score = min(score, same)
		}
		if score > top {
			best, top = &f, score
		}
	}
	if best == nil {
		return nil, nil, bodies
	}
	l.learnImport(best, bodies)
	docs := [2]doc{l.facts[0].fetched(*best), l.facts[1].fetched(*best)}
	// If nothing but the order of the items has changed, that is what the flow is for.
	aligned := docs[0].aligned(bodies[0])
	reorders := !slices.Equal(aligned, bodies[0]) && docs[0].repeated(aligned) == len(aligned) && len(docs[0].missing(aligned)) == 0 && best.File == ""
	if best.AnyOrder = len(docs[0].ids()) > 0 && !reorders; best.AnyOrder {
		bodies = [2][]Value{aligned, docs[1].aligned(bodies[1])}
	}
	if !reorders {
		loose = l.loose(docs[0], bodies[0])
	}
	for _, f := range loose {
		for i, d := range docs {
			bodies[i], _ = d.takeLoose(f, bodies[i], l.facts[i])
		}
	}
	return best, loose, l.departures(best, docs, bodies)
}

// departures returns the fields in which either body departs from its document, and notes those that it drops.
func (l learner) departures(f *recipe.Fetched, docs [2]doc, bodies [2][]Value) (rest [2][]Value) {
	var changed []string
	for i, body := range bodies {
		sentItems := map[string]bool{}
		general := func(name string) string {
			if name = docs[i].general(name, l.keys(), l.facts[i].Values); f.AnyOrder && !l.steered {
				return docs[i].byID(name, docs[1-i])
			}
			return name
		}
		for _, v := range body {
			if sentItems[AnyItem(v.Name)] = true; (!docs[i].repeats(v) || l.typedInto(v, i)) && len(changed) <= maxListed {
				changed = append(changed, general(v.Name))
			}
		}
		for _, v := range docs[i].missing(body) {
			name := AnyItem(v.Name)
			if sentItems[name] && len(f.Dropped) <= maxListed {
				name = general(v.Name)
			}
			if name = l.redactor.Text(name); !slices.Contains(f.Dropped, name) {
				f.Dropped = append(f.Dropped, name)
			}
		}
	}
	for i, body := range bodies {
		names := map[string]string{}
		for _, name := range changed {
			names[docs[i].resolve(name, l.facts[i].Values)] = name
		}
		for _, v := range body {
			name, ok := names[v.Name]
			if ok {
				v.Name = name
			}
			if ok || !docs[i].repeats(v) {
				rest[i] = append(rest[i], v)
			}
		}
	}
	return rest
}

// typedInto reports whether a step entered v in a control of its name. It is then no copy, even if it changes nothing.
func (l learner) typedInto(v Value, run int) bool {
	for _, e := range l.facts[run].Entries {
		if e.Field != "" && e.Field == lastName(v.Name) && !index.MatchString(v.Name) && e.Text.Expand(l.facts[run].Values) == v.Text {
			return true
		}
	}
	return false
}

// align finds the places in a document and a body below which most fields have the same name and value.
func align(d doc, body []Value) (root, at string) {
	byText := map[Value][]string{}
	for _, v := range d.fields {
		if key := (Value{AnyItem(lastName(v.Name)), v.Text, v.Kind}); len(byText[key]) < 8 {
			byText[key] = append(byText[key], dotted(v.Name))
		}
	}
	votes := map[[2]string]int{{}: 0}
	for _, v := range body {
		for _, x := range byText[Value{AnyItem(lastName(v.Name)), v.Text, v.Kind}] {
			y := dotted(v.Name)
			for {
				i, j := strings.LastIndexAny(x, ".["), strings.LastIndexAny(y, ".[")
				if i < 0 || j < 0 || AnyItem(x[i:]) != AnyItem(y[j:]) {
					break
				}
				x, y = x[:i], y[:j]
			}
			if !strings.Contains(y, "[") {
				votes[[2]string{x, y}]++
			}
		}
	}
	winner := slices.MaxFunc(slices.Collect(maps.Keys(votes)), func(a, b [2]string) int {
		return cmp.Or(votes[a]-votes[b], slices.Compare(b[:], a[:]))
	})
	return winner[0], winner[1]
}

func lastName(name string) string { return name[strings.LastIndexByte(name, '.')+1:] }
