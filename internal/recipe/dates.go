package recipe

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"
)

// builtInDates gives each built-in date from the day of a run.
var builtInDates = map[string]func(time.Time) time.Time{
	"today":            func(d time.Time) time.Time { return d },
	"yesterday":        func(d time.Time) time.Time { return d.AddDate(0, 0, -1) },
	"tomorrow":         func(d time.Time) time.Time { return d.AddDate(0, 0, 1) },
	"month_start":      func(d time.Time) time.Time { return dayOfMonth(d, 0, 1) },
	"month_end":        func(d time.Time) time.Time { return dayOfMonth(d, 1, 0) },
	"last_month_start": func(d time.Time) time.Time { return dayOfMonth(d, -1, 1) },
	"last_month_end":   func(d time.Time) time.Time { return dayOfMonth(d, 0, 0) },
}

func dayOfMonth(d time.Time, months, day int) time.Time {
	return time.Date(d.Year(), d.Month()+time.Month(months), day, 0, 0, 0, 0, time.UTC)
}

// IsBuiltInDate reports whether a name is that of a built-in date.
func IsBuiltInDate(name string) bool { return builtInDates[name] != nil }

// Dates returns the built-in dates that the flow uses, for a moment in its zone.
func (r *Recipe) Dates(now time.Time) Values {
	dates := Values{}
	for name, source := range r.Derived() {
		if source == Clock {
			dates[name] = builtInDates[name](dayOfMonth(now, 0, now.Day())).Format(time.DateOnly)
		}
	}
	return dates
}

var (
	datePart = regexp.MustCompile(`YYYY|YY|MMMM|MMM|MM|M|DD|D`)
	layouts  = map[string]string{"YYYY": "2006", "YY": "06", "MMMM": "January", "MMM": "Jan", "MM": "01", "M": "1", "DD": "02", "D": "2"}
	stray    = regexp.MustCompile(`[A-Za-z]`)
)

// ValidDateFormat reports whether every Latin letter of a format belongs to a part of a date.
func ValidDateFormat(format string) bool {
	return datePart.MatchString(format) && !stray.MatchString(datePart.ReplaceAllString(format, "")) && !strings.Contains(format, "DDD")
}

func formatDay(day time.Time, format string) string {
	return datePart.ReplaceAllStringFunc(format, func(part string) string { return day.Format(layouts[part]) })
}

// apply moves and formats a date as the reference says.
func (ref Reference) apply(value string) string {
	if ref.Format == DecimalComma {
		return strings.Replace(value, ".", ",", 1)
	}
	day, err := time.Parse(time.DateOnly, value)
	if err != nil || !ref.IsDate() {
		return value
	}
	n, _ := strconv.Atoi(strings.ReplaceAll(ref.By, " ", ""))
	switch ref.Unit {
	case "day":
		day = day.AddDate(0, 0, n)
	case "week":
		day = day.AddDate(0, 0, 7*n)
	case "month": // a month after January 31 is February's last day
		day = dayOfMonth(day, n, min(day.Day(), dayOfMonth(day, n+1, 0).Day()))
	}
	if ref.Format == "" {
		return day.Format(time.DateOnly)
	}
	return formatDay(day, ref.Format)
}

var dateTokens = regexp.MustCompile(`\d+|\pL{3,}`)

// ShowsDay reports whether a text is the day, in one of the usual orders and with the month as a number or in English.
func ShowsDay(text string, day time.Time) bool {
	var parts []string
	for _, token := range dateTokens.FindAllString(strings.ToLower(text), -1) {
		switch {
		case strings.HasPrefix(strings.ToLower(day.Month().String()), token):
			parts = append(parts, strconv.Itoa(int(day.Month())))
		case !strings.HasPrefix(strings.ToLower(day.Weekday().String()), token):
			parts = append(parts, strings.TrimLeft(token, "0"))
		}
	}
	return slices.ContainsFunc([]string{"YYYY M D", "D M YYYY", "M D YYYY", "D M YY", "M D YY"}, func(order string) bool {
		want := strings.Fields(formatDay(day, order))
		return len(parts) >= 3 && slices.EqualFunc(want, parts[:3], func(w, part string) bool { return strings.TrimLeft(w, "0") == part })
	})
}
