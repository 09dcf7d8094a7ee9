package sheet

import (
	"cmp"
	"fmt"
)

// witness is the first value of a column that shows something.
type witness struct {
	line int
	text string
}

func (w *witness) see(line int, text string) {
	if w.line == 0 {
		*w = witness{line, text}
	}
}

func (w witness) found() bool    { return w.line > 0 }
func (w witness) String() string { return fmt.Sprintf("%s on line %d", shown(w.text), w.line) }

// marks is what the numbers of a column show of its decimal mark.
type marks struct {
	point, comma witness
	open         witness // reads both ways
	bare         witness // reads both ways, but is unquoted among commas
}

// settleNumbers gives each column of numbers its decimal mark: the option's,
// else its own values', else that of the other columns if they agree.
func (r *reader) settleNumbers(g *grid, columns []*column, records []record) {
	seen := map[*column]marks{}
	var file marks
	for _, c := range columns {
		if c.numeric() {
			m := r.survey(c, records, g.separator == ',' && g.header().width > 1)
			seen[c] = m
			file.point, file.comma = cmp.Or(file.point, m.point), cmp.Or(file.comma, m.comma)
		}
	}
	for _, c := range columns {
		if m, ok := seen[c]; ok {
			r.settleMark(c, m, file)
		}
	}
}

func (r *reader) settleMark(c *column, m, file marks) {
	switch {
	case r.opts.Decimal != "":
		c.mark = r.opts.Decimal
	case m.point.found() && m.comma.found():
		c.unsettled = true
		r.refuseIn(c, max(m.point.line, m.comma.line), fmt.Sprintf("%s has a decimal point, but %s has a decimal comma", m.point, m.comma), "use one decimal mark in the column")
	case m.point.found():
		c.mark = point
	case m.bare.found() && file.comma.found(): // the two signs disagree
		m.open = m.bare
	case m.comma.found():
		c.mark = comma
	case m.bare.found(), file.point.found() && !file.comma.found():
		c.mark = point
	case file.comma.found() && !file.point.found():
		c.mark = comma
	}
	switch n := parseNumber(m.open.text); {
	case c.unsettled:
	case m.open.found() && c.mark == "":
		c.unsettled = true
		r.refuseIn(c, m.open.line, fmt.Sprintf("%s could be %s or %s", shown(m.open.text), n.point, n.comma), "set "+decimalOption)
	case m.open.found():
		r.note("The column %s was read with a decimal %s: %s is %s.", shown(c.heading), c.mark, m.open, n.with(c.mark))
	case m.comma.found():
		r.note("The column %s was read with a decimal comma: %s is %s.", shown(c.heading), m.comma, parseNumber(m.comma.text).comma)
	}
}

// survey looks through a column's numbers for their marks, currencies and hidden decimals.
func (r *reader) survey(c *column, records []record, amongCommas bool) marks {
	var m marks
	var money, rounded witness
	currency, mixed := "", false
	for _, rec := range records {
		value, _ := rec.at(c.index)
		var n number
		if value.format != nil {
			n.currency = value.format.currency
			if value.format.rounds(value.text) {
				rounded.see(rec.line, value.text)
			}
		} else if value.kind == written {
			n = parseNumber(value.text)
		}
		switch {
		case n.mark() == point:
			m.point.see(rec.line, value.text)
		case n.mark() == comma:
			m.comma.see(rec.line, value.text)
		case n.ambiguous():
			m.open.see(rec.line, value.text)
			if amongCommas && !value.quoted {
				m.bare.see(rec.line, value.text)
			}
		}
		switch {
		case n.currency == "" || mixed:
		case currency != "" && !sameCurrency(currency, n.currency):
			mixed = true
			r.refuseIn(c, rec.line, fmt.Sprintf("%s is in %s, but %s is in %s", shown(value.text), n.currency, money, currency),
				"only the number is sent, so give each currency its own batch, or move it to a column of its own")
		case currency == "" || sharedSymbols[currency] != "" && currency != n.currency:
			currency, money = n.currency, witness{rec.line, value.text}
		}
	}
	if currency != "" {
		r.note("The column %s is in %s. Only the numbers are sent.", shown(c.heading), currency)
	}
	if rounded.found() {
		r.note("The column %s holds more decimals than it shows, and they are sent: %s.", shown(c.heading), rounded)
	}
	return m
}
