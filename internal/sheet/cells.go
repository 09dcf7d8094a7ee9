package sheet

import (
	"math/big"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/rote/rote/internal/recipe"
)

// Cell is a value of a file that a site has exported.
type Cell struct {
	// Text is as written, or how a workbook's number is spelled as text.
	Text string
	// Number is set if the file holds the value as one, and Currency if its format names one. A percentage is the number before its sign.
	Number, Currency string
}

// Cells returns the cells under some headings, for each row of a CSV or XLSX file. Titles, repeated headers and totals are left out.
func Cells(data []byte, sheet string, wanted []string) ([][]Cell, *Problem) {
	r := &reader{opts: Options{Sheet: sheet}}
	for _, heading := range wanted {
		if !slices.ContainsFunc(r.params, func(p recipe.Param) bool { return p.Name == heading }) {
			r.params = append(r.params, recipe.Param{Name: heading, Type: recipe.TypeString})
		}
	}
	r.names = newNames(r.params)
	g := r.open(data)
	switch {
	case r.failed():
		return nil, &r.listed()[0]
	case len(g.records) == 0:
		return nil, fault("the file is empty", "")
	}
	columns, problem := r.columnsUnder(g, wanted)
	if problem != nil {
		return nil, problem
	}
	var rows [][]Cell
	sums := totals{all: newTally(), section: newTally(), texts: map[int32]bool{}}
	for i, rec := range g.body() {
		if problem := misaligned(g, rec, i == len(g.body())-1); problem != nil {
			return nil, problem
		}
		named := unlabelled
		for _, c := range rec.cells {
			named = max(named, labelOf(c))
		}
		if named != unlabelled && sums.is(rec, named) {
			sums.section = newTally()
			continue
		} else if r.repeatsHeader(columns, rec) || isRemark(g, g.head+1+i) {
			continue
		}
		sums.count(rec)
		row := make([]Cell, len(columns))
		for j, c := range columns {
			value := g.covering(rec, c.index)
			if value.kind == broken {
				return nil, &Problem{Line: rec.line, Cause: value.text}
			}
			row[j] = exported(value)
		}
		rows = append(rows, row)
	}
	return rows, nil
}

func (r *reader) columnsUnder(g *grid, wanted []string) (columns []*column, _ *Problem) {
	header := g.header()
	for _, heading := range wanted {
		found := slices.DeleteFunc(slices.Clone(header.cells), func(c cell) bool {
			i, ok := r.names.find(c)
			return !ok || r.params[i].Name != heading
		})
		if len(found) != 1 {
			return nil, &Problem{Line: header.line, Cause: strconv.Itoa(len(found)) + " columns have the header " + shown(heading) + ". The headers are " + headings(header.cells)}
		}
		columns = append(columns, newColumn(recipe.Param{Name: heading}, found[0], g.source))
	}
	return columns, nil
}

// misaligned refuses a line of text whose cells may not be under their headings.
func misaligned(g *grid, rec record, last bool) *Problem {
	switch width := g.header().width; {
	case rec.fault != nil:
		return rec.fault
	case g.source == fromText && int(rec.cells[len(rec.cells)-1].column) >= width:
		return &Problem{Line: rec.line, Cause: "the row has more cells than the header"}
	case g.source == fromText && rec.width < width && last && !g.ended && len(rec.cells) > 1:
		return &Problem{Line: rec.line, Cause: "the last row has fewer cells than the header, so the file may be cut short"}
	}
	return nil
}

func exported(c cell) Cell {
	f := c.format
	if c.kind != stored {
		return Cell{Text: c.text}
	} else if f == nil {
		return Cell{Text: c.text, Number: c.text}
	}
	if f.date {
		serial, _ := strconv.ParseFloat(c.text, 64)
		if day, problem := f.day(strconv.Itoa(int(serial))); problem == nil {
			clock := time.Duration((serial - float64(int(serial))) * float64(24*time.Hour)).Round(time.Second)
			midnight, _ := time.Parse(time.DateOnly, day)
			return Cell{Text: strings.TrimSuffix(midnight.Add(clock).Format(time.DateTime), " 00:00:00")}
		}
	}
	if f.percent {
		_, fraction, _ := strings.Cut(c.text, ".")
		n := recipe.Number(c.text)
		number := n.Mul(n, big.NewRat(100, 1)).FloatString(max(0, len(fraction)-2))
		return Cell{Text: number + "%", Number: number}
	}
	text, problem := f.text(c.text)
	if problem != nil {
		text = c.text
	}
	number := c.text
	if _, fraction, _ := strings.Cut(number, "."); len(fraction) < f.zeros {
		number = recipe.Number(number).FloatString(f.zeros)
	}
	return Cell{Text: text, Number: number, Currency: f.currency}
}

// covering returns a record's cell, or the one that is merged down over its place.
func (g *grid) covering(rec record, column int32) cell {
	value, filled := rec.at(column)
	if filled {
		return value
	}
	for _, a := range g.merged {
		if a.top < rec.line && rec.line <= a.bottom && a.left == column {
			if i, found := slices.BinarySearchFunc(g.records, a.top, func(rec record, line int) int { return rec.line - line }); found {
				value, _ = g.records[i].at(column)
			}
		}
	}
	return value
}
