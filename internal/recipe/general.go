package recipe

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/rote/rote/internal/words"
)

// AllDates returns every built-in date for a moment in the flow's zone.
func AllDates(now time.Time) Values {
	dates := Values{}
	for name, from := range builtInDates {
		dates[name] = from(dayOfMonth(now, 0, now.Day())).Format(time.DateOnly)
	}
	return dates
}

// Spelling is a way in which a page may write a value, and the reference that gives it.
type Spelling struct {
	Text string
	Ref  Text
	// format is that of a date, and partial is true if it leaves out the day.
	format  string
	partial bool
}

var usualFormats = []string{
	"MM/DD/YYYY", "DD/MM/YYYY", "M/D/YYYY", "D/M/YYYY", "DD.MM.YYYY", "D.M.YYYY", "DD-MM-YYYY", "YYYY/MM/DD",
	"MMM D, YYYY", "MMM DD, YYYY", "MMMM D, YYYY", "D MMM YYYY", "DD MMM YYYY", "D MMMM YYYY",
	"MM/DD/YY", "DD/MM/YY", "M/D/YY", "D/M/YY",
}

var monthFormats = []string{"MMMM YYYY", "MMM YYYY", "YYYY-MM", "MM/YYYY", "MMMM", "MMM", "YYYY"}

// spokenMonths has the words for a month, and what the names of its first and last day start with.
var spokenMonths = []struct {
	words *regexp.Regexp
	name  string
}{
	{regexp.MustCompile(`(?i)\b(last|previous) month\b`), "last_month"},
	{regexp.MustCompile(`(?i)\b(this|current) month\b`), "month"},
}

// Spellings lists those of the parameters, and of the built-in dates that the author's words speak of, the longest first.
func (r *Recipe) Spellings(v Values, said string) (all []Spelling) {
	add := func(name string, isDate bool) {
		if value := v[name]; strings.TrimSpace(value) != "" {
			all = append(all, Spelling{Text: value, Ref: Ref(name)})
		}
		for _, format := range usualFormats {
			if ref := Ref(name + " as " + format); isDate && v[name] != "" {
				all = append(all, Spelling{Text: ref.Expand(v), Ref: ref, format: format})
			}
		}
	}
	for _, p := range r.Params {
		if p.Type != TypeBoolean && p.Type != TypeList {
			add(p.Name, p.Type == TypeDate)
		}
		// A short value counts after the word that the author puts before it.
		for _, m := range regexp.MustCompile(`(\pL{3,} )`+regexp.QuoteMeta(string(Ref(p.Name)))).FindAllStringSubmatch(said, -1) {
			if n := len(v[p.Name]); n > 0 && n <= 2 {
				all = append(all, Spelling{Text: m[1] + v[p.Name], Ref: Text(m[0])})
			}
		}
	}
	for _, name := range []string{"today", "yesterday", "tomorrow", "last_month_start", "last_month_end", "month_start", "month_end"} {
		if _, isParam := r.Param(name); !isParam && strings.Contains(strings.ToLower(said), name) {
			add(name, true)
		}
	}
	for _, month := range spokenMonths {
		start, end := month.name+"_start", month.name+"_end"
		if !month.words.MatchString(said) || v[start] == "" || slices.ContainsFunc(r.Params, func(p Param) bool { return p.Name == start || p.Name == end }) {
			continue
		}
		add(start, true)
		add(end, true)
		for _, format := range monthFormats {
			// A month or a year that the author names is that one for good.
			if ref := Ref(start + " as " + format); words.IndexKey(words.Fold(said), words.Fold(ref.Expand(v))) < 0 {
				all = append(all, Spelling{Text: ref.Expand(v), Ref: ref, format: format, partial: true})
			}
		}
	}
	slices.SortStableFunc(all, func(a, b Spelling) int { return cmp.Compare(len(b.Text), len(a.Text)) })
	return all
}

// Unambiguous leaves out the dates that read two ways, as 03/03/2026 does, unless the page's other dates show which is meant.
func Unambiguous(spellings []Spelling, page string) []Spelling {
	return slices.DeleteFunc(slices.Clone(spellings), func(s Spelling) bool {
		return s.format != "" && slices.ContainsFunc(spellings, func(other Spelling) bool {
			differs := order(other.format) != order(s.format) || s.partial && other.format == s.format && other.Ref != s.Ref
			return other.format != "" && other.Text == s.Text && differs && countDates(page, other.format) >= countDates(page, s.format)
		})
	})
}

// Generalise returns a literal text with references in the place of the values that it has. A value of a
// character or two is on any page by chance, so it counts only as the whole text, after a number sign, or in the author's own phrase.
func Generalise(literal string, spellings []Spelling) Text {
	for i, s := range spellings {
		if words.Fold(literal) == words.Fold(s.Text) {
			return s.Ref
		}
		lower, value := strings.ToLower(literal), strings.ToLower(s.Text)
		at := words.IndexKey(lower, value)
		// "May" and "2026" may be anything within a text, and "5 May 2026" is a day.
		if at >= 0 && s.partial && (len(s.format) <= len("MMMM") || strings.ContainsAny(lower[:at]+lower[at+len(value):], "0123456789")) {
			continue
		}
		if at >= 0 && len(lower) == len(literal) && (len(value) > 2 || strings.HasSuffix(lower[:at], "#")) && !strings.HasSuffix(lower[:at], "{") {
			return Generalise(literal[:at], longOnes(spellings[i+1:])) + s.Ref + Generalise(literal[at+len(value):], longOnes(spellings[i:]))
		}
	}
	return Literal(literal)
}

func longOnes(spellings []Spelling) []Spelling {
	return slices.DeleteFunc(slices.Clone(spellings), func(s Spelling) bool { return len(s.Text) <= 2 || strings.TrimSpace(s.Text) != s.Text })
}

var writtenDate = regexp.MustCompile(`(?i)\b(\d{4}[-/]\d\d?[-/]\d\d?|\d\d?[-./]\d\d?[-./](19|20)\d\d|\d\d?/\d\d?/\d\d|` +
	`(\d\d?\.? )?(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\.? (\d\d?,? )?(19|20)\d\d)\b`)

// FixedDate returns a date that t spells out, or "". It would be stale on the next run, unless the author's words name a date too.
func (t Text) FixedDate(said string) string {
	if writtenDate.MatchString(said) {
		return ""
	}
	return writtenDate.FindString(reference.ReplaceAllString(string(t), " "))
}

// Unused lists the parameters that make no difference to what a run does.
func (r *Recipe) Unused() (names []string) {
	bare := r.Clone()
	for _, e := range bare.Extractors() {
		if !e.EachRun && !e.Uncompiled() {
			e.Ask = ""
		}
	}
	for _, p := range r.Params {
		if !slices.ContainsFunc(bare.references(), func(ref Reference) bool { return ref.Name == p.Name }) {
			names = append(names, p.Name)
		}
	}
	return names
}
