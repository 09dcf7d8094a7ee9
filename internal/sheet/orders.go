package sheet

import (
	"cmp"
	"fmt"

	"github.com/rote/rote/internal/recipe"
)

var orderNames = map[string]string{dayFirst: "day first", monthFirst: "month first"}

// orders is what the dates of a column that share a separator show of their order.
// Dates with another separator may come from another source, and prove nothing.
type orders struct {
	dmy, mdy witness
	open     witness // reads both ways
	short    witness // has a year of two digits
}

func (r *reader) settleDates(columns []*column, records []record) {
	for _, c := range columns {
		if c.param.Type != recipe.TypeDate {
			continue
		}
		seen := map[byte]orders{}
		var short witness
		for _, rec := range records {
			value, _ := rec.at(c.index)
			if value.kind != written {
				continue
			}
			d := parseDate(value.text)
			o := seen[d.separator]
			switch {
			case d.dmy == d.mdy:
			case d.mdy == "":
				o.dmy.see(rec.line, value.text)
			case d.dmy == "":
				o.mdy.see(rec.line, value.text)
			default:
				o.open.see(rec.line, value.text)
			}
			if d.shortYear && d.valid() {
				o.short.see(rec.line, value.text)
				short.see(rec.line, value.text)
			}
			seen[d.separator] = o
		}
		for _, separator := range []byte("/.-") {
			r.settleOrder(c, separator, seen[separator])
			r.checkSwapped(c, records, seen[separator])
		}
		if d := parseDate(short.text); short.found() {
			r.note("The column %s has years of two digits: %s is %s.", shown(c.heading), short, d.in(c.orders[d.separator]))
		}
	}
}

func (r *reader) settleOrder(c *column, separator byte, o orders) {
	refuse := func(line int, cause, suggestion string) {
		c.unsettled = true
		r.refuseIn(c, line, cause, suggestion)
	}
	order := r.opts.Dates
	switch {
	case order != "":
	case o.dmy.found() && o.mdy.found():
		refuse(max(o.dmy.line, o.mdy.line), fmt.Sprintf("%s has the day first, but %s has the month first", o.dmy, o.mdy), "use one order in the column, best 2026-03-31")
	case separator == '-' && o.short.found():
		refuse(o.short.line, shown(o.short.text)+" could start or end with its year", "write the year in full, or if it comes last, set "+datesOption)
	case o.mdy.found():
		order = monthFirst
	case o.dmy.found(), separator == '.':
		order = dayFirst
	case o.open.found():
		d := parseDate(o.open.text)
		refuse(o.open.line, fmt.Sprintf("%s could be %s or %s", shown(o.open.text), d.dmy, d.mdy), "set "+datesOption)
	}
	c.orders[separator] = order
	if example := cmp.Or(o.open, o.dmy, o.mdy); example.found() {
		r.note("The column %s was read with the %s: %s is %s.", shown(c.heading), orderNames[order], example, parseDate(example.text).in(order))
	}
}

// checkSwapped looks for what Excel makes of dates in the other order than its
// own: those it can read get day and month swapped, and the rest stay text.
func (r *reader) checkSwapped(c *column, records []record, o orders) {
	left := cmp.Or(o.dmy, o.mdy)
	if c.source != fromWorkbook || !left.found() || o.open.found() {
		return
	}
	var suspect witness
	for _, rec := range records {
		value, _ := rec.at(c.index)
		if value.format == nil {
			continue
		}
		switch day, p := value.format.day(value.text); {
		case p != nil:
		case day[8:] > "12":
			return
		case day[8:] != day[5:7]:
			suspect.see(rec.line, day)
		}
	}
	if suspect.found() {
		r.refuseIn(c, suspect.line, fmt.Sprintf("the date %s may have day and month swapped, since the spreadsheet left %s as text", suspect.text, left),
			"check the dates against their source, and make them all dates or all text")
	}
}
