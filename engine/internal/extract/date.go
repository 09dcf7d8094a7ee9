package extract

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"

	"golang.org/x/text/language"
)

// The two orders of a date written in numbers, as layouts.
const (
	monthFirst = "1/2/2006"
	dayFirst   = "2/1/2006"
)

// readDate returns the day that text names in the first layout that fits, or "".
func readDate(text string, layouts ...string) string {
	for _, layout := range layouts {
		if day, err := time.Parse(layout, text); err == nil {
			return day.Format(time.DateOnly)
		}
	}
	return ""
}

func inOrder(text, order string) string {
	return readDate(text, order, strings.ReplaceAll(order, "/", "-"))
}

// orderOf returns the order that text can only be read in, or "".
func orderOf(text string) string {
	switch byMonth, byDay := inOrder(text, monthFirst) != "", inOrder(text, dayFirst) != ""; {
	case byMonth == byDay:
		return ""
	case byMonth:
		return monthFirst
	}
	return dayFirst
}

// localOrder returns the locale's order, or "" where that says too little: plain "en" is on pages of every country.
func localOrder(locale string) string {
	switch region, confidence := language.Make(locale).Region(); {
	case locale == "":
		return ""
	case region.String() == "US" && confidence == language.Exact:
		return monthFirst
	case region.String() == "US" || region.String() == "CA":
		return ""
	}
	return dayFirst
}

// monthNames has each month in English, German, French, Spanish, Italian, Dutch, Portuguese and Swedish.
var monthNames = []string{
	"january januar jänner janvier enero gennaio januari janeiro", "february februar février febrero febbraio februari fevereiro",
	"march märz mrz mars marzo maart mrt março", "april avril abril aprile", "may mai mayo maggio mei maio maj", "june juni juin junio giugno junho",
	"july juli juillet julio luglio julho", "august août agosto augustus augusti", "september septembre septiembre settembre setembro",
	"october oktober octobre octubre ottobre outubro", "november novembre noviembre novembro", "december dezember décembre diciembre dicembre dezembro",
}

// monthOf returns the one month that a word names or begins, or 0.
func monthOf(word string) (month int) {
	for i, names := range monthNames {
		if len(word) < 3 || !strings.Contains(" "+names, " "+word) {
			continue
		} else if month > 0 {
			return 0
		}
		month = i + 1
	}
	return month
}

var (
	// A weekday stands first. "mar" is then Tuesday if another month follows.
	worded    = regexp.MustCompile(`^(?:[\pL-]+\.?,? )??(?:(\d\d?)(?:st|nd|rd|th|er|\.)?[ -](?:de |of )?(\pL+)\.?|(\pL+)\.? (\d\d?)(?:st|nd|rd|th)?),?[ -](?:de )?(\d{4})$`)
	weekday   = regexp.MustCompile(`^\pL{2,12}\.?,? (\d+[-/.]\d)`)
	eastern   = regexp.MustCompile(`^(\d{4}) ?[年년] ?(\d\d?) ?[月월] ?(\d\d?) ?[日일]$`)
	shortYear = regexp.MustCompile(`^\d\d?[-/.]\d\d?[-/.]\d\d$`)
)

func wordedDate(text string) string {
	m := worded.FindStringSubmatch(strings.ToLower(text))
	if m == nil {
		return ""
	}
	return readDate(fmt.Sprint(m[5], "-", monthOf(m[2]+m[3]), "-", m[1]+m[4]), "2006-1-2")
}

// date returns the day as shown, whatever time follows it.
func (r Reader) date(text string) (string, error) {
	text, _ = cutClock(text)
	numbers := strings.ReplaceAll(strings.TrimSuffix(eastern.ReplaceAllString(text, "$1-$2-$3"), "."), ". ", ".")
	if day := cmp.Or(readDate(numbers, "2006-1-2", "2006/1/2", "2.1.2006", "2006.1.2"), wordedDate(text)); day != "" {
		return day, nil
	}
	if shortYear.MatchString(text) {
		return r.shortDate(text)
	}
	byMonth, byDay := inOrder(text, monthFirst), inOrder(text, dayFirst)
	switch order := cmp.Or(orderOf(text), r.order, localOrder(r.Locale)); {
	case byMonth == "" && byDay == "":
		return "", errors.New("is not a date")
	case order != "" || byMonth == byDay:
		return inOrder(text, cmp.Or(order, dayFirst)), nil
	}
	return "", fmt.Errorf("could be %s or %s. Set `locale:` in the flow, such as en-US or en-GB", byMonth, byDay)
}

// shortDate reads a year of two digits as one from 1969 to 2068. Only a locale that puts it last says that it is not the first number.
func (r Reader) shortDate(text string) (string, error) {
	region, _ := language.Make(r.Locale).Region()
	order := cmp.Or(r.order, localOrder(r.Locale))
	if r.Locale == "" || order == "" || slices.Contains([]string{"CN", "JP", "KR", "TW", "HU", "SE", "LT", "ZA"}, region.String()) {
		return "", errors.New("has a year of two digits, which could be its first or its last number. Set `locale:` in the flow, or read it as a string")
	}
	if day := readDate(strings.NewReplacer(".", "/", "-", "/").Replace(text), strings.Replace(order, "2006", "06", 1)); day != "" {
		return day, nil
	}
	return "", errors.New("is not a date")
}
