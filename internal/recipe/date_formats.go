package recipe

import (
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/rote/rote/internal/words"
)

// Text returns the reference as it is written.
func (ref Reference) Text() Text {
	s := ref.Name
	if ref.By != "" {
		s += " " + ref.By + " " + ref.Unit + "s"
	}
	if ref.Format != "" {
		s += " as " + ref.Format
	}
	return Ref(s)
}

// pageFormats has first the one to take where a day, such as December 25, does not show which of two is meant.
var pageFormats = func() (all []string) {
	for _, year := range []string{"YYYY", "YY", ""} {
		for _, format := range []string{"MM/DD/", "M/D/", "DD/MM/", "D/M/", "DD.MM.", "D.M.", "DD-MM-", "MM-DD-"} {
			all = append(all, strings.TrimRight(format+year, "/-"))
		}
	}
	for _, format := range []string{"MMM D, YYYY", "MMM DD, YYYY", "MMM D YYYY", "D MMM YYYY", "DD MMM YYYY", "DD-MMM-YYYY", "MMM D", "MMM DD", "D MMM", "DD MMM", "MMM YYYY", "MMM"} {
		all = append(all, format, strings.Replace(format, "MMM", "MMMM", 1))
	}
	return append(all, "YYYY-MM-DD", "YYYY/MM/DD", "YYYY.MM.DD", "YYYY-MM", "MM/YYYY", "YYYY")
}()

var (
	partForms = map[string]string{"YYYY": `\d{4}`, "YY": `\d\d`, "MMMM": `[A-Z][a-z]+`, "MMM": `[A-Z][a-z]{2}`, "MM": `\d\d`, "M": `\d\d?`, "DD": `\d\d`, "D": `\d\d?`}
	repeated  = regexp.MustCompile(`M+|D+`)
)

// DateFormats returns the format in which a text has the day, going by the other dates of its page.
// It returns several only if they put the day and the month in different orders.
func DateFormats(text string, day time.Time, page string) (best []string) {
	longest, most := 0, 0
	for _, format := range pageFormats {
		written := formatDay(day, format)
		// A part of a date does not count where the rest could make it another.
		rest := strings.Replace(strings.ToLower(text), strings.ToLower(written), "", 1)
		whole := strings.Contains(format, "D") && strings.Contains(format, "Y")
		if words.IndexKey(strings.ToLower(text), strings.ToLower(written)) < 0 || !whole && strings.ContainsAny(rest, "0123456789") {
			continue
		}
		switch n := countDates(page, format); {
		case len(written) > longest || len(written) == longest && n > most:
			best, longest, most = []string{format}, len(written), n
		case len(written) == longest && n == most && !slices.ContainsFunc(best, func(other string) bool { return order(other) == order(format) }):
			best = append(best, format)
		}
	}
	return best
}

func order(format string) string {
	return repeated.ReplaceAllStringFunc(format, func(part string) string { return part[:1] })
}

// countDates counts the dates of a page that are written exactly in the format.
func countDates(page, format string) (n int) {
	form := regexp.MustCompile(`\b` + datePart.ReplaceAllStringFunc(regexp.QuoteMeta(format), func(part string) string { return partForms[part] }))
	layout := datePart.ReplaceAllStringFunc(format, func(part string) string { return layouts[part] })
	for _, text := range form.FindAllString(page, 1000) {
		if day, err := time.Parse(layout, text); err == nil && day.Format(layout) == text {
			n++
		}
	}
	return n
}
