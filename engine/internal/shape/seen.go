package shape

import (
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/rote/rote/internal/recipe"
	"github.com/rote/rote/internal/words"
)

var namesRecord = regexp.MustCompile(`(^|[^a-z])(ids?|uuid|guid|key|no|nr|num|number|ref|pk|index)([^a-z]|$)|id$`)

// particular reports whether a value that is found under another name is unlikely to be there by chance.
func particular(a, b Value) bool {
	return a.Text != b.Text || len(a.Text) >= 3 || a.Text != "" && (a.Name == "" || namesRecord.MatchString(snakeCase(a.Name)))
}

var token = regexp.MustCompile(`[\pL\pN_]+(?:[-.][\pL\pN_]+)*`)

// AddParts adds the words and numbers within a place's text as places of their own, so
// that the 17 of /orders/17/edit, cancel(17), row-17 and #modal17 can be a source. Versions store these names, so they must not change.
func AddParts(places map[string][]string, place, text string) {
	parts := token.FindAllString(text, 12)
	for i, part := range parts {
		name := place
		if i > 0 && !digit.MatchString(parts[0]) {
			name += " " + parts[0]
		}
		name += ", part " + strconv.Itoa(i+1)
		if part != text {
			places[name] = append(places[name], part)
		}
		if at := digit.FindStringIndex(part); at != nil && at[0] > 0 && len(part) <= 40 && !uuidForm.MatchString(part) && !versionSegment.MatchString(part) {
			name += " after " + part[:at[0]]
			places[name] = append(places[name], part[at[0]:])
		}
	}
}

// placesOf lists the places that hold text: the one of the field's own name first, then whole values, then parts.
func (l learner) placesOf(places map[string][]string, v Value, own string) []string {
	found := slices.DeleteFunc(slices.Sorted(maps.Keys(places)), func(place string) bool {
		return l.redactor.Text(place) != place || !slices.ContainsFunc(places[place], func(s string) bool { return value("", s).Text == v.Text })
	})
	rank := func(place string) int {
		switch {
		case place == own:
			return 0
		case strings.HasPrefix(place, "column "): // what is shown may be a count or a position, equal to the id by chance
			return 4
		case strings.Contains(place, ", part "):
			return 3
		case namesRecord.MatchString(place):
			return 1
		}
		return 2
	}
	slices.SortStableFunc(found, func(x, y string) int { return rank(x) - rank(y) })
	return found
}

// inRecords lists the places of the run's records that hold the value, where it tells the record from others.
func (l learner) inRecords(a, b Value) []recipe.Field {
	var fields []recipe.Field
	for _, step := range slices.Backward(slices.Sorted(maps.Keys(l.facts[0].Records))) {
		record, own := l.facts[0].Records[step], "field "+a.Name
		if record.Checked {
			step = 0 // rows are sent in the page's order
			for _, place := range l.placesOf(record.Values, Value{Text: strings.Split(a.Text, ",")[0]}, own) {
				if strings.Contains(a.Text, ",") {
					fields = append(fields, recipe.Field{Source: recipe.Record, Place: place, Format: recipe.AsList})
				}
			}
		}
		for _, place := range l.placesOf(record.Values, a, own) {
			// A word that differs from the neighbour's may be a name, or what this row's control does. Two records would have shown a name.
			beside, isWord := record.Common[place], !digit.MatchString(a.Text)
			telling := a.Text != b.Text || !slices.Contains(beside, a.Text) && (!isWord || len(beside) > 0 && !l.twoRecords)
			if telling && (place == own || particular(a, b)) {
				fields = append(fields, recipe.Field{Source: recipe.Record, Step: step, Place: place})
			}
		}
	}
	return fields
}

// onPage lists where on the page a value may come from. A place of another
// name counts only if the value is too particular to be there by chance.
func (l learner) onPage(a, b Value, moves bool) []recipe.Field {
	var fields []recipe.Field
	for _, place := range l.placesOf(l.facts[0].Page, a, a.Name) {
		// On a record's page, only an id in an address is taken for the record's. The words around it say what is done.
		id := particular(a, b) && digit.MatchString(a.Text) && !versionSegment.MatchString(a.Text)
		if place == a.Name || a.Text != b.Text || moves && len(a.Text) >= 8 || l.steered && id {
			fields = append(fields, recipe.Field{Source: recipe.Page, Place: place})
		}
	}
	return fields
}

var versionSegment = regexp.MustCompile(`^v\d+(\.\d+)*$`)

// inResponses lists where in the site's responses a value may come from, the latest first.
func (l learner) inResponses(a Value, moves bool) []recipe.Field {
	var keyed, other []recipe.Field
	for _, r := range slices.Backward(l.facts[0].Responses) {
		d, tries := r.document(), 0
		for _, v := range d.fields {
			sameName := a.Name != "" && snakeCase(lastName(v.Name)) == snakeCase(lastName(a.Name))
			issued := r.ToWrite && (len(a.Text) > 1 || namesRecord.MatchString(snakeCase(v.Name)))
			if v.Text != a.Text || tries > 20 || !sameName && (!particular(a, a) && !moves && !issued || v.Kind != "" && v.Kind != "number") {
				continue
			}
			tries++
			f := recipe.Field{Source: recipe.Read, From: l.ruleFor(r), Place: d.general(v.Name, l.keys(), l.facts[0].Values)}
			id := digit.MatchString(a.Text) && !versionSegment.MatchString(a.Text)
			switch {
			case l.redactor.Text(f.Place) != f.Place || index.MatchString(strings.ReplaceAll(f.Place, "[0]", "")):
				// A position in a list says nothing about the next run.
			case f.Place != v.Name && (sameName || id || moves):
				keyed = append(keyed, f)
			case moves || l.steered && (sameName || id && namesRecord.MatchString(snakeCase(v.Name)) || r.ToWrite && (id || len(a.Text) >= 8)):
				other = append(other, f)
			}
		}
	}
	return append(keyed, other...)
}

// keys lists the texts by which the run may have picked an item of a list.
func (l learner) keys() []recipe.Text {
	var keys []recipe.Text
	for _, step := range slices.Sorted(maps.Keys(l.facts[0].Records)) {
		keys = append(keys, l.facts[0].Records[step].Key)
	}
	for _, p := range l.recipe.Variables() {
		if p.Type == recipe.TypeString || slices.Contains(l.recipe.SteeredBy(len(l.recipe.Steps)), p.Name) {
			keys = append(keys, recipe.Ref(p.Name))
		}
	}
	return keys
}

// ruleFor returns the address of a response, with * for what may differ in another run.
func (l learner) ruleFor(r *Response) recipe.Rule {
	segments := strings.Split(r.URL.EscapedPath(), "/")
	for i, plain := range recipe.Segments(r.URL.EscapedPath()) {
		isKey := slices.ContainsFunc(l.keys(), func(key recipe.Text) bool { return words.Fold(key.Expand(l.facts[0].Values)) == words.Fold(plain) })
		if plain != "" && (isKey || digit.MatchString(plain) && !versionSegment.MatchString(plain) || l.redactor.Field("", plain) != plain) {
			segments[i+1] = "*"
		}
	}
	return recipe.Rule{Method: r.Method, Origin: recipe.Origin(r.URL), Path: strings.Join(segments, "/")}
}
