package shape

import (
	"crypto/sha256"
	"fmt"
	"math/big"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/rote/rote/internal/recipe"
)

// dateFormats are tried in order. Their names double as patterns.
var dateFormats = []string{
	"YYYY-MM-DD", "MM/DD/YYYY", "DD/MM/YYYY", "DD.MM.YYYY", "YYYY/MM/DD", "DD-MM-YYYY", "YYYYMMDD",
	"MMM D, YYYY", "D MMM YYYY", "DD MMM YYYY", "DD-MMM-YYYY",
}

var minuteFormats = []string{"YYYY-MM-DDThh:mm", "YYYY-MM-DD hh:mm", "YYYY-MM-DDThh:mm:ss", "YYYY-MM-DD hh:mm:ss"}

var momentFormats = []string{recipe.AsTimestamp, recipe.AsSeconds, recipe.AsMillis}

var clockFormats = slices.Concat(dateFormats, minuteFormats, momentFormats)

var layout = strings.NewReplacer("YYYY", "2006", "MMMM", "January", "MMM", "Jan", "MM", "01", "DD", "02",
	"M", "1", "D", "2", "hh", "15", "mm", "04", "ss", "05").Replace

// paramFormats lists the ways in which a page may write a parameter of the type.
// Numbers are never compared as text: 10.50 may be sent as 10.5.
func paramFormats(typ string) []string {
	switch typ {
	case recipe.TypeNumber, recipe.TypeInteger:
		return []string{recipe.AsNumber, recipe.AsCommaNumber, recipe.AsHundredths}
	case recipe.TypeDate:
		return clockFormats
	}
	return []string{"", recipe.AsUpper, recipe.AsLower}
}

var (
	pointNumber  = regexp.MustCompile(`^-?(\d{1,40}|\d{1,3}(,\d{3}){1,12})(\.\d{1,40})?$`)
	commaDecimal = regexp.MustCompile(`^-?\d{1,40},\d{1,2}$`)
	swapMarks    = strings.NewReplacer(",", ".", ".", ",").Replace
)

// formatted reports whether got is want, written in the format.
func formatted(format, want, got string) bool {
	switch format {
	case "":
		want = lineEnds(want)
		return got == want
	case recipe.AsUpper:
		return got == strings.ToUpper(lineEnds(want))
	case recipe.AsLower:
		return got == strings.ToLower(lineEnds(want))
	case recipe.AsSHA256:
		return hashed(got) == want
	case recipe.AsCommaNumber:
		return pointNumber.MatchString(swapMarks(got)) && formatted(recipe.AsNumber, want, swapMarks(got))
	case recipe.AsNumber, recipe.AsHundredths:
		n := recipe.Number(want)
		if format == recipe.AsHundredths {
			n.Mul(n, big.NewRat(100, 1))
		}
		if commaDecimal.MatchString(got) {
			got = swapMarks(got) // an example with no fraction does not show the page's decimal mark
		}
		return pointNumber.MatchString(got) && recipe.Number(strings.ReplaceAll(got, ",", "")).Cmp(n) == 0
	}
	day, err := time.Parse(time.DateOnly, want)
	return err == nil && isDay(format, got, day)
}

var (
	unpadded   = strings.NewReplacer("MMMM", "MMM", "MMM", "MMM", "MM", "M", "DD", "D").Replace
	otherOrder = strings.NewReplacer("MM/DD/", "DD/MM/", "DD/MM/", "MM/DD/").Replace
)

// isDay reports whether got is the day, in the format. December 15 does not show
// whether a page pads with zeros, nor May whether it shortens months.
func isDay(format, got string, day time.Time) bool {
	return got == day.Format(layout(format)) ||
		format != "YYYYMMDD" && (got == day.Format(layout(unpadded(format))) || got == day.Format(layout(strings.Replace(unpadded(format), "MMM", "MMMM", 1))))
}

func hashed(text string) string { return fmt.Sprintf("%x", sha256.Sum256([]byte(text))) }

// clockSlack allows for a site's clock that is off.
const clockSlack = 5 * time.Minute

// onClock reports whether got is a moment, or the day of a moment, between from and to.
func onClock(format, got string, from, to time.Time) bool {
	if !slices.Contains(momentFormats, format) && !strings.Contains(format, "hh") {
		// Learned on the 5th of May, the order is a guess. Either way it is the page's own today.
		return slices.ContainsFunc([]string{format, otherOrder(format)}, func(f string) bool { return isDay(f, got, from) || isDay(f, got, to) })
	}
	at, err := moment(format, got, from.Location())
	return err == nil && at.After(from.Add(-clockSlack)) && at.Before(to.Add(clockSlack)) ||
		startsDay(format, got, from.Format(time.DateOnly), from.Location()) || startsDay(format, got, to.Format(time.DateOnly), from.Location())
}

// startsDay reports whether got is the midnight that begins the day, in the zone or in UTC.
func startsDay(format, got, day string, zone *time.Location) bool {
	at, err := moment(format, got, zone)
	const exactly = "2006-01-02 15:04:05.999"
	return err == nil && (at.In(zone).Format(exactly) == day+" 00:00:00" || at.UTC().Format(exactly) == day+" 00:00:00")
}

func moment(format, text string, zone *time.Location) (time.Time, error) {
	n, err := strconv.ParseInt(text, 10, 64)
	switch format {
	case recipe.AsTimestamp:
		return time.Parse(time.RFC3339, text)
	case recipe.AsSeconds:
		return time.Unix(n, 0), err
	case recipe.AsMillis:
		return time.UnixMilli(n), err
	}
	return time.ParseInLocation(layout(format), text, zone)
}

// hasForm reports whether an opaque value has the form.
func hasForm(format, got string) bool {
	switch format {
	case recipe.AsNumber:
		return pointNumber.MatchString(got)
	case recipe.AsToken:
		return got != "" && !strings.ContainsAny(got, " \t\n")
	}
	return format == recipe.AsText
}
