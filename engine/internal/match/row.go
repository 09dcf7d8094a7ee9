package match

import (
	"regexp"
	"slices"
	"strings"

	"github.com/rote/rote/engine/internal/observe"
	"github.com/rote/rote/flow"
	"github.com/rote/rote/internal/recipe"
	"github.com/rote/rote/internal/words"
)

// Row describes a record.
type Row struct {
	Key, Section string
	// Evidence is where learning found the key, or nil.
	Evidence *recipe.RowEvidence
	// Exact asks for a key that stands alone. It is for a step that nobody has seen taken.
	Exact bool
}

// sighting is a text that has the key as whole words.
type sighting struct {
	observe.Keyed
	index       int
	whole       bool
	lead, trail string
}

// FindRow returns the index in keyed of the one record that has the key, and what is worth recording of it.
func FindRow(row Row, keyed []observe.Keyed) (int, recipe.RowEvidence, error) {
	all := sightings(row, keyed)
	if section := RowSection(row, keyed); len(all) == 0 && section != "" {
		return 0, recipe.RowEvidence{}, flow.Errorf(flow.CodeDrift, "the key is under %s, and no longer under %s.", recipe.Quote(section), recipe.Quote(row.Section))
	}
	fitting := slices.DeleteFunc(slices.Clone(all), func(s sighting) bool { return !s.fits(row.Evidence) || row.Exact && !s.whole })
	// In one list, a record whose key is the text beats any that mention it, whether or not it has the control.
	fitting = slices.DeleteFunc(slices.Clone(fitting), func(s sighting) bool {
		return !s.whole && slices.ContainsFunc(fitting, func(o sighting) bool { return o.whole && o.Group == s.Group })
	})
	usable := slices.DeleteFunc(slices.Clone(fitting), func(s sighting) bool { return len(s.Refs) == 0 })
	if sure := slices.DeleteFunc(slices.Clone(usable), func(s sighting) bool { return s.Doubt != "" }); len(sure) > 0 {
		usable = sure
	}
	if len(usable) == 0 {
		return 0, recipe.RowEvidence{}, noRow(row, all, fitting)
	}
	first, records := usable[0], map[int]bool{}
	for _, s := range fitting {
		if s.Group == first.Group || slices.ContainsFunc(usable, func(u sighting) bool { return u.index == s.index }) {
			records[s.Record] = true
		}
	}
	if len(records) > 1 {
		return 0, recipe.RowEvidence{}, flow.Errorf(flow.CodeAmbiguous, "%d rows have %s. Use a key that only one has, or name the list with `in \"Heading\"`.",
			len(records), recipe.Quote(row.Key))
	}
	return first.index, first.evidence(), nil
}

// RowSection returns the heading over the key that rewords the row's section, or "".
func RowSection(row Row, keyed []observe.Keyed) string {
	for _, s := range sightings(Row{Key: row.Key}, keyed) {
		if section := SectionFor(row.Section, observe.Control{Sections: s.Sections}); section != row.Section && section != "" {
			return section
		}
	}
	return ""
}

// RowColumn returns the column that has the key, if the table has lost the learned one, and how alike their headers are.
func RowColumn(row Row, keyed []observe.Keyed, topic string) (column string, likeness words.Likeness) {
	for _, s := range sightings(row, keyed) {
		if row.Evidence == nil || row.Evidence.Column == "" || !s.whole || slices.ContainsFunc(s.Headers, func(h string) bool { return SameLabel(h, row.Evidence.Column) }) {
			continue
		}
		if l := words.Compare(row.Evidence.Column, s.Column, topic+" "+strings.Join(s.Sections, " ")); l > likeness {
			column, likeness = s.Column, l
		}
	}
	return column, likeness
}

func sightings(row Row, keyed []observe.Keyed) []sighting {
	var all []sighting
	for i, k := range keyed {
		text, key := words.Fold(k.Text), words.Fold(row.Key)
		if at := words.IndexKey(text, key); at >= 0 && InSection(k.Sections, row.Section) {
			// A badge or a note may follow the key, in an element of its own.
			runs := slices.DeleteFunc(slices.Clone(k.Runs), func(run string) bool { return words.Fold(run) == "" })
			whole := text == key || words.Label(text) == key || at == 0 && len(runs) == 1 && words.Fold(runs[0]) == key
			all = append(all, sighting{Keyed: k, index: i, whole: whole, lead: lead(text[:at]), trail: trail(text[at+len(key):])})
		}
	}
	return all
}

var lastWord = regexp.MustCompile(`\S* ?$`)

// lead returns the word before a key, such as "order " or "#".
func lead(before string) string { return digits.ReplaceAllString(lastWord.FindString(before), "#") }

var firstWord = regexp.MustCompile(`^ ?([\pL\pN]+|.)?`)

// trail returns the word or mark after a key, such as " with" or " (".
func trail(after string) string { return digits.ReplaceAllString(firstWord.FindString(after), "#") }

// fits reports whether the key stands where learning found one.
func (s sighting) fits(e *recipe.RowEvidence) bool {
	switch {
	case e == nil:
		return true
	case e.Whole && !s.whole, e.Lead != nil && *e.Lead != s.lead, e.Trail != nil && *e.Trail != s.trail && s.trail != "",
		s.Doubt != "" && len(s.Refs) > 0 && s.Outline != e.Outline:
		return false
	case e.Column != "":
		return SameLabel(s.Column, e.Column) || SameLabel(e.Column, s.Column)
	}
	// A card's title stays its first text, whatever comes after it and however it is styled.
	tag := func(kin string) string { return kin[:max(0, strings.IndexByte(kin, '.'))] }
	return s.Slot == e.Slot && (s.Slots == e.Slots || e.Slot == 1 && e.Whole && tag(s.Kin) == tag(e.Kin)) || s.Kin == e.Kin
}

func (s sighting) evidence() recipe.RowEvidence {
	e := recipe.RowEvidence{Column: s.Column, Whole: s.whole, Outline: s.Outline}
	if s.Column == "" {
		e.Slot, e.Slots, e.Kin = s.Slot, s.Slots, s.Kin
	}
	// A word that the neighbours lack is this record's own.
	shared := func(word string) *string {
		if s.whole || slices.ContainsFunc(s.Others, func(other string) bool {
			return !strings.Contains(digits.ReplaceAllString(words.Fold(other), "#"), word)
		}) {
			return nil
		}
		return &word
	}
	e.Lead, e.Trail = shared(s.lead), shared(s.trail)
	return e
}

// SharedRow returns the evidence on which two sightings of a key agree.
func SharedRow(a, b recipe.RowEvidence) recipe.RowEvidence {
	both := func(x, y *string) *string {
		if x == nil || y == nil || *x != *y {
			return nil
		}
		return x
	}
	a.Whole, a.Lead, a.Trail = a.Whole && b.Whole, both(a.Lead, b.Lead), both(a.Trail, b.Trail)
	return a
}

var selects = regexp.MustCompile(`(?i)\b(de|un)?select(ion)?\b`)

// RowSelectors returns those of a row's checkboxes that say that they select it, or all if none does.
func RowSelectors(boxes []observe.Control) []observe.Control {
	return prefer(boxes, SelectsRow)
}

// SelectsRow reports whether a checkbox says that it selects its row.
func SelectsRow(c observe.Control) bool { return selects.MatchString(c.Name()) }

func noRow(row Row, all, fitting []sighting) error {
	key := recipe.Quote(row.Key)
	if i := slices.IndexFunc(fitting, func(s sighting) bool { return s.Doubt == "" }); i >= 0 {
		return flow.Errorf(flow.CodeDrift, "the row %s has no such control.", key)
	}
	if e := row.Evidence; len(all) > 0 && e != nil {
		if s := all[0]; e.Column != "" && len(s.Headers) > 0 && !slices.ContainsFunc(s.Headers, func(h string) bool { return SameLabel(h, e.Column) }) {
			return flow.Errorf(flow.CodeDrift, "keys were learned to be in the column %s, and the table has %s.", recipe.Quote(e.Column), recipe.QuoteAll(s.Headers))
		}
		return flow.Errorf(flow.CodeRecordNotFound, "no row has the key %s. The page mentions it, but not as learned, where %s.", key, e)
	}
	if len(all) > 0 && row.Exact {
		return flow.Errorf(flow.CodeRecordNotFound, "no row has exactly the key %s. A watched run can learn where rows show it within a text.", key)
	}
	return flow.Errorf(flow.CodeRecordNotFound, "no row on show has the key %s. If the list has several pages, search for the record first.", key)
}
