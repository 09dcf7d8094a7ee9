package sheet

import (
	"regexp"
	"strconv"
	"strings"
	"time"
)

// The orders of a date written in numbers, as the option spells them.
const (
	dayFirst   = "dmy"
	monthFirst = "mdy"
)

// Two digits stand for a year only in this range. Outside it, they are too
// often of the last century, or the day of a date that starts with its year.
const firstShortYear, lastShortYear = 20, 39

var (
	clock     = regexp.MustCompile(`(?i)(?:T|,? +)(\d{1,2}:\d\d(?::\d\d(?:\.\d+)?)?(?: ?[ap]m)?) ?(?:Z|UTC|[+-]\d\d(?::?\d\d)?)?$`)
	midnight  = regexp.MustCompile(`(?i)^(00?:00[:.0]*( ?am)?|12:00[:.0]* ?am)$`)
	inNumbers = regexp.MustCompile(`^(\d{1,4})([-/.]) ?(\d{1,2})([-/.]) ?(\d{1,4})$`)
	compact   = regexp.MustCompile(`^((?:19|20)\d\d)(\d\d)(\d\d)$`)
	weekday   = regexp.MustCompile(`^(mon|tue|wed|thu|fri|sat|sun)[a-z]*\.?,? +`)
	dayMonth  = regexp.MustCompile(`^(\d{1,2})(?:st|nd|rd|th)?[-/. ]*(?:of )?([a-z]{3,9})[-/., ]*(\d{2}|\d{4})$`)
	monthDay  = regexp.MustCompile(`^([a-z]{3,9})[-/. ]*(\d{1,2})(?:st|nd|rd|th)?[-/., ]+(\d{2}|\d{4})$`)
	yearMonth = regexp.MustCompile(`^(\d{4})[-/. ]([a-z]{3,9})[-/. ](\d{1,2})$`)
)

// date is a text's day in each order, or "" where it has none.
type date struct {
	dmy, mdy  string
	separator byte // set if the order matters
	shortYear bool
	timed     bool // at another time than midnight
}

func (d date) valid() bool { return d.dmy != "" || d.mdy != "" }

func (d date) in(order string) string {
	if order == monthFirst {
		return d.mdy
	}
	return d.dmy
}

func parseDate(text string) date {
	if len(text) > 60 {
		return date{}
	}
	text = plainText(text)
	timed := false
	if strings.Contains(text, ":") {
		if m := clock.FindStringSubmatch(text); m != nil {
			text, timed = text[:len(text)-len(m[0])], !midnight.MatchString(m[1])
		}
	}
	d := parseDay(weekday.ReplaceAllString(strings.ToLower(text), ""))
	d.timed = timed
	return d
}

func parseDay(text string) date {
	fixed := func(year, month, day string) date {
		iso := dayOf(year, month, day)
		return date{dmy: iso, mdy: iso, shortYear: len(year) == 2}
	}
	if m := inNumbers.FindStringSubmatch(text); m != nil && m[2] == m[4] {
		if len(m[1]) == 4 {
			return fixed(m[1], m[3], m[5])
		}
		return date{dmy: dayOf(m[5], m[3], m[1]), mdy: dayOf(m[5], m[1], m[3]), separator: m[2][0], shortYear: len(m[5]) == 2}
	}
	if m := compact.FindStringSubmatch(text); m != nil {
		return fixed(m[1], m[2], m[3])
	}
	if m := dayMonth.FindStringSubmatch(text); m != nil {
		return fixed(m[3], monthNumber(m[2]), m[1])
	}
	if m := monthDay.FindStringSubmatch(text); m != nil {
		return fixed(m[3], monthNumber(m[1]), m[2])
	}
	if m := yearMonth.FindStringSubmatch(text); m != nil {
		return fixed(m[1], monthNumber(m[2]), m[3])
	}
	return date{}
}

func monthNumber(name string) string {
	for month := time.January; month <= time.December; month++ {
		if full := month.String(); len(name) <= len(full) && strings.EqualFold(full[:len(name)], name) {
			return strconv.Itoa(int(month))
		}
	}
	return ""
}

// dayOf returns the day in ISO form, or "" if the calendar has none such.
func dayOf(year, month, day string) string {
	if len(year) == 2 {
		year = "20" + year
	}
	y, _ := strconv.Atoi(year)
	m, _ := strconv.Atoi(month)
	d, _ := strconv.Atoi(day)
	t := time.Date(y, time.Month(m), d, 0, 0, 0, 0, time.UTC)
	if y < 1000 || int(t.Month()) != m || t.Day() != d {
		return ""
	}
	return t.Format(time.DateOnly)
}

// date returns "" and no problem for a cell that the column is already refused for.
func (c *column) date(value cell) (string, *Problem) {
	if value.format != nil {
		return value.format.day(value.text)
	}
	d := parseDate(value.text)
	order := c.orders[d.separator]
	day := d.in(order)
	switch {
	case !d.valid():
		return "", fault(shown(value.text)+" is not a date", "write it as 2026-03-31")
	case d.timed:
		return "", hasTime(shown(value.text))
	case c.unsettled && d.dmy != d.mdy:
		return "", nil
	case day == "":
		return "", fault(shown(value.text)+" is not a date in the order "+order, "correct it, or change "+datesOption)
	}
	if year, _ := strconv.Atoi(day[2:4]); d.shortYear && (year < firstShortYear || year > lastShortYear) {
		return "", fault(shown(value.text)+" has a year of two digits, which leaves the century open", "write the year in full")
	}
	return day, nil
}

func hasTime(what string) *Problem {
	return fault(what+" has a time of day, which would be lost", "give the date alone")
}
