package engine

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/rote/rote/internal/recipe"
	"github.com/rote/rote/internal/words"
)

// An extractor that is compiled today must follow the flow's parameters and the calendar tomorrow.

// reach says where in a text a value is taken for a parameter that the question does not name.
type reach int

const (
	never reach = iota
	exactly
	anywhere
)

// placeText is a text by which an extractor finds its place.
type placeText struct {
	text  *recipe.Text
	reach reach
}

func placeTexts(e *recipe.Extractor) []placeText {
	// A header is often the value of a parameter by chance, such as one that sorts the list.
	all := []placeText{{&e.Label, exactly}, {&e.Text, never}, {&e.Header, never}, {&e.Section, anywhere}}
	if l := e.List; l != nil {
		all = append(all, placeText{&l.Title, anywhere})
		for i := range l.Keys {
			all = append(all, placeText{&l.Keys[i].Value, exactly})
		}
	}
	for i := range e.Fields {
		all = append(all, placeTexts(&e.Fields[i])...)
	}
	return slices.DeleteFunc(all, func(t placeText) bool { return *t.text == "" })
}

// generalise puts references in the place of the values and dates among an extractor's words.
func (q *inquiry) generalise(e *recipe.Extractor, t quarry) (err error) {
	for _, at := range placeTexts(e) {
		if t.isList() && at.reach == exactly {
			at.reach = never // the labels of a card are its headers
		}
		if *at.text, err = q.generalised(*at.text, at.reach); err != nil {
			return err
		}
	}
	return nil
}

func (q *inquiry) generalised(t recipe.Text, r reach) (recipe.Text, error) {
	if len(t.Refs()) > 0 {
		return t, nil
	}
	text, named := t.Expand(nil), q.question.Ask.Refs()
	for _, day := range q.days() {
		if found, err := q.withDay(text, day); found != "" || err != nil {
			return found, err
		}
	}
	for _, inQuestion := range []bool{true, false} {
		var found []recipe.Text
		for _, name := range slices.Sorted(maps.Keys(q.values)) {
			value := q.values[name]
			switch {
			case recipe.Ref(name).Confidential() || strings.TrimSpace(value) == "" || slices.Contains(named, name) != inQuestion || !inQuestion && r == never:
			case q.isDate(name):
			case words.Label(text) == words.Label(value):
				found = append(found, recipe.Ref(name))
			case inQuestion || r == anywhere && len(value) > 2:
				if with := replaced(text, value, recipe.Ref(name)); with != "" {
					found = append(found, with)
				}
			}
		}
		if len(found) > 1 {
			return t, objection(fmt.Sprintf("%s could be %s or %s. Learn with examples that differ.", q.quote(text), found[0], found[1]))
		} else if len(found) == 1 {
			return found[0], nil
		}
	}
	return t, nil
}

// replaced returns the text with a reference in the place of a value that it has as a whole, or "".
func replaced(text, value string, ref recipe.Text) recipe.Text {
	lower := strings.ToLower(text)
	if len(lower) != len(text) || len(strings.ToLower(value)) != len(value) {
		lower = text // the offsets would differ
	} else {
		value = strings.ToLower(value)
	}
	at := words.IndexKey(lower, value)
	if at < 0 {
		return ""
	}
	return recipe.Literal(text[:at]) + ref + recipe.Literal(text[at+len(value):])
}

// spokenDates are the built-in dates that a question may speak of in words. The first that has a word takes it.
var spokenDates = []struct {
	words *regexp.Regexp
	ref   recipe.Reference
}{
	{regexp.MustCompile(`\bday before yesterday\b`), recipe.Reference{Name: "yesterday", By: "- 1", Unit: "day"}},
	{regexp.MustCompile(`\b(yesterday|previous day)\b`), recipe.Reference{Name: "yesterday"}},
	{regexp.MustCompile(`\btomorrow\b`), recipe.Reference{Name: "tomorrow"}},
	{regexp.MustCompile(`\b(last|previous) month\b`), recipe.Reference{Name: "last_month_start"}},
	{regexp.MustCompile(`\b(today|(this|current) (day|month|year))\b`), recipe.Reference{Name: "today"}},
}

func (q *inquiry) isDate(name string) bool {
	param, declared := q.recipe.Param(name)
	return param.Type == recipe.TypeDate || !declared && recipe.IsBuiltInDate(name)
}

// days returns the dates that the question names or speaks of, and then the flow's date parameters.
func (q *inquiry) days() (all []recipe.Reference) {
	all = q.question.Ask.References()
	said := strings.ToLower(q.literalQuestion())
	for _, spoken := range spokenDates {
		if spoken.words.MatchString(said) {
			all, said = append(all, spoken.ref), spoken.words.ReplaceAllString(said, " ")
		}
	}
	for _, param := range q.recipe.Params {
		all = append(all, recipe.Reference{Name: param.Name})
	}
	all = slices.DeleteFunc(all, func(ref recipe.Reference) bool { return !q.isDate(ref.Name) })
	for _, ref := range all {
		if _, known := q.values[ref.Name]; !known && recipe.IsBuiltInDate(ref.Name) {
			q.values[ref.Name] = recipe.AllDates(q.in.AsOf.In(q.start.Location()))[ref.Name]
		}
	}
	return all
}

// dayWords are the ways in which a page may write the question's dates.
func (q *inquiry) dayWords() (all string) {
	for _, day := range q.days() {
		for _, day.Format = range []string{"", "MM/DD/YYYY", "M/D/YYYY", "DD/MM/YYYY", "DD.MM.YYYY", "MMM D"} {
			all += " " + day.Text().Expand(q.values)
		}
	}
	return all
}

// withDay returns the text with a reference in the place of the day, or "".
func (q *inquiry) withDay(text string, day recipe.Reference) (recipe.Text, error) {
	day.Format = ""
	date, err := time.Parse(time.DateOnly, day.Text().Expand(q.values))
	if err != nil {
		return "", nil //nolint:nilerr // a date that was left out is in no text
	}
	formats := recipe.DateFormats(text, date, q.text)
	if len(formats) == 0 {
		return "", nil
	} else if len(formats) > 1 {
		return "", objection(fmt.Sprintf("%s could be written %s or %s, and no other date on the page says which.", q.quote(text), formats[0], formats[1]))
	}
	if formats[0] != "YYYY-MM-DD" {
		day.Format = formats[0]
	}
	written := day.Text().Expand(q.values)
	if words.IndexKey(words.Fold(q.literalQuestion()), words.Fold(written)) >= 0 {
		return "", nil // the question means that very date
	}
	return replaced(text, written, day.Text()), nil
}

// literalQuestion is the question without its references.
func (q *inquiry) literalQuestion() string {
	return q.question.Ask.ExpandWith(q.values, func(string, string) string { return " " })
}

// ignoredParam objects to an extractor that would read the same whatever a parameter of the question is.
func (q *inquiry) ignoredParam(e *recipe.Extractor) string {
	used := string(q.recipe.URL)
	for _, step := range q.recipe.Steps {
		used += "\n" + step.String()
	}
	for _, at := range placeTexts(e) {
		used += "\n" + string(*at.text)
	}
	for _, name := range q.question.Ask.Refs() {
		if _, isParam := q.recipe.Param(name); isParam && !slices.Contains(recipe.Text(used).Refs(), name) {
			return fmt.Sprintf("Neither a step nor the answer's place depends on %s, so it would read the same for every value of that.", recipe.Ref(name))
		}
	}
	return ""
}
