package sheet

import (
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/rote/rote/internal/recipe"
)

const totalWords = `(totals?|sum|summe|gesamt|totaal|totale|totales|totaux|totalt|somme|suma|summa|razem|celkem|итого|合計|合计)`

// label is how surely a cell's text announces a total.
type label uint8

const (
	unlabelled label = iota
	partly           // "Total Energies", "Acme Total"
	wholly           // "Total", which is also a company
	surely           // "Grand total", "Total:"
)

var (
	sureLabel = regexp.MustCompile(`^((grand|sub|sous)[ -]?totals?|(gesamt|zwischen|end)(summe|betrag|ergebnis)|total (général|general|amount|due|sum))( ?[:(].*)?$|^` +
		totalWords + ` ?(:.*|\(\d.*)$`)
	wholeLabel = regexp.MustCompile(`^` + totalWords + `$`)
	partLabel  = regexp.MustCompile(`^` + totalWords + `\s|\s` + totalWords + `:?$`)
	// Every label holds one of these, which are quicker to look for.
	labelStems = []string{"tota", "sum", "gesamt", "betrag", "ergebnis", "somme", "razem", "celkem", "итого", "合"}
)

func labelOf(c cell) label {
	if c.kind != written || len(c.text) > 80 {
		return unlabelled
	}
	switch text := strings.Trim(strings.ToLower(c.text), "*=- "); {
	case !slices.ContainsFunc(labelStems, func(stem string) bool { return strings.Contains(text, stem) }):
	case sureLabel.MatchString(text):
		return surely
	case wholeLabel.MatchString(text):
		return wholly
	case partLabel.MatchString(text):
		return partly
	}
	return unlabelled
}

// tally adds up a run of rows by column, under each decimal mark, since that is not settled yet.
type tally struct {
	rows   int
	filled map[int32]int
	sums   map[int32][2]float64
}

func newTally() *tally { return &tally{filled: map[int32]int{}, sums: map[int32][2]float64{}} }

func figures(c cell) (byMark [2]float64, ok bool) {
	n := number{point: c.text, comma: c.text}
	if c.kind != stored {
		n = parseNumber(c.text)
	}
	for i, text := range []string{n.point, n.comma} {
		if text != "" {
			byMark[i], _ = strconv.ParseFloat(text, 64)
		}
	}
	return byMark, n.valid() && (c.format == nil || !c.format.date)
}

func (t *tally) add(column int32, f [2]float64) {
	sum := t.sums[column]
	t.filled[column]++
	t.sums[column] = [2]float64{sum[0] + f[0], sum[1] + f[1]}
}

// matches allows for the rounding of each row to cents.
func (t *tally) matches(column int32, f [2]float64) bool {
	for i, sum := range t.sums[column] {
		if f[i] != 0 && math.Abs(sum-f[i]) <= min(0.005*float64(t.rows+1), math.Abs(f[i])/100) {
			return true
		}
	}
	return false
}

// totals tells totals from rows, going down a table.
type totals struct {
	all, section *tally // every row so far, and those since the last total
	previous     record
	texts        map[int32]bool // the columns of string parameters
}

// dropTotals refuses the rows that add up others. The word alone does not
// decide, since a vendor may be called Total.
func (r *reader) dropTotals(columns []*column, rows []record) []record {
	t := totals{all: newTally(), section: newTally(), texts: map[int32]bool{}}
	for _, c := range columns {
		t.texts[c.index] = c.param.Type == recipe.TypeString
	}
	var kept []record
	for i, rec := range rows {
		last, named := i == len(rows)-1, unlabelled
		for _, c := range rec.cells {
			named = max(named, labelOf(c))
		}
		if (named != unlabelled || last || slices.ContainsFunc(rec.cells, func(c cell) bool { return c.sums })) && t.is(rec, named) {
			r.refuse(rec.line, "this row looks like a total of the rows above, not a run",
				"delete it; if it is a run, fill in its empty cells or move it to the top")
			t.section = newTally()
			continue
		}
		if last && named >= wholly {
			r.note("The last row, on line %d, has a word for a total but does not look like one: it was read as a run.", rec.line)
		}
		t.count(rec)
		kept = append(kept, rec)
	}
	return kept
}

func (t *totals) count(rec record) {
	t.all.rows++
	t.section.rows++
	t.previous = rec
	for _, c := range rec.cells {
		f, _ := figures(c)
		t.all.add(c.column, f)
		t.section.add(c.column, f)
	}
}

func (t *totals) is(rec record, named label) bool {
	if t.all.rows == 0 {
		return false
	}
	// A row of its own has something that a total has not, such as an invoice number or a date.
	var adds, formula, own bool
	for _, c := range rec.cells {
		f, isFigure := figures(c)
		above, _ := t.previous.at(c.column)
		switch {
		case c.sums:
			adds, formula = true, true
		case isFigure && (t.all.matches(c.column, f) || t.section.matches(c.column, f)):
			adds = true
		case isFigure:
			own = own || t.texts[c.column] && f[0] != float64(t.all.rows)
		case labelOf(c) == unlabelled && c.text != above.text && trim(strings.Trim(c.text, "-–—")) != "":
			own = true
		}
	}
	gap := slices.ContainsFunc(t.previous.cells, func(c cell) bool {
		_, filled := rec.at(c.column)
		return !filled && t.all.filled[c.column] == t.all.rows
	})
	switch named {
	case surely:
		return !own || adds || gap
	case wholly:
		return adds && gap || !own && (adds || gap) || formula
	case partly:
		return adds && (gap || !own && t.all.rows > 1) || formula
	}
	return formula && (gap || !own) || adds && gap && !own && t.all.rows > 1
}
