package extract

import (
	"cmp"
	"errors"
	"fmt"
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
	case region.String() == "US" && confidence == language.Exact:
		return monthFirst
	case region.String() == "US" || region.String() == "CA":
		return ""
	}
	return dayFirst
}

func (r Reader) date(text string) (string, error) {
	if day := readDate(text, "2006-1-2", "2006/1/2", "2.1.2006", "Jan 2, 2006", "January 2, 2006", "2 Jan 2006", "2 January 2006", "2-Jan-2006"); day != "" {
		return day, nil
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
