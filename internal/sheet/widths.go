package sheet

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"

	"github.com/rote/rote/internal/recipe"
)

var numberTail = regexp.MustCompile(`^(\d{1,3}|\d{3}\.\d+)$`)

// checkWidths refuses the rows of delimited text that have too many cells or too few.
func (r *reader) checkWidths(g *grid, columns []*column, rows []record) []record {
	header := g.header()
	named := int(header.cells[len(header.cells)-1].column) + 1
	// Empty cells past the header are harmless only if every row has them.
	// Otherwise a stray separator has pushed an empty last cell there.
	usual := maxColumns
	for _, rec := range rows {
		if rec.width >= named {
			usual = min(usual, max(rec.width, header.width))
		}
	}
	separator := cmp.Or(separatorNames[g.separator], "separator")
	var kept []record
	var short []int
	for i, rec := range rows {
		filled := int(rec.cells[len(rec.cells)-1].column) + 1
		switch {
		case filled > named || rec.width > usual:
			r.refuse(rec.line, fmt.Sprintf("the row has %d cells, more than the header's %d: a value probably holds an unquoted %s", rec.width, named, separator),
				"put that value in quotes, or give the extra column a heading")
		case rec.width >= named:
			kept = append(kept, rec)
		case rec.raw != "":
			r.add(swallowing(rec))
		case i == len(rows)-1 && (len(short) == 0 || !g.ended || len(rec.cells) == 1):
			r.refuse(rec.line, fmt.Sprintf("the last row has %d of the header's %d cells: the file may be cut short", rec.width, named),
				fmt.Sprintf("complete the row, with a %s before each empty cell, or delete it if it is a total or a footer", separator))
		default:
			kept, short = append(kept, rec), append(short, rec.line)
		}
	}
	if len(short) > 0 {
		r.note("There are fewer cells than headings on %s: the last cells were taken as empty.", onLines(short))
	}
	if usual > header.width && usual < maxColumns {
		r.note("Every row has more cells than the header. They are empty, and were ignored.")
	}
	if g.separator == ',' && (len(short) > 0 || usual > header.width) {
		r.checkSplit(columns, kept)
	}
	return kept
}

// checkSplit looks for a value that an unquoted comma has cut in two, in a
// file whose rows are too uneven for the count of cells to show it.
func (r *reader) checkSplit(columns []*column, rows []record) {
	for _, c := range columns {
		intoNumber := slices.ContainsFunc(columns, func(next *column) bool { return next.index == c.index+1 && next.numeric() })
		for _, rec := range rows {
			head, _ := rec.at(c.index)
			tail, _ := rec.at(c.index + 1)
			if head.text == "" || head.quoted || tail.quoted || intoNumber {
				continue
			}
			spacedAlone := tail.spaced && !slices.ContainsFunc(rec.cells[1:], func(c cell) bool { return c.spaced && c.column != tail.column })
			if c.numeric() && numberTail.MatchString(tail.text) && parseNumber(head.text+","+tail.text).valid() || c.param.Type == recipe.TypeString && spacedAlone {
				r.refuseIn(c, rec.line, fmt.Sprintf("%s and %s may be one value with an unquoted comma", shown(head.text), shown(tail.text)),
					"put the value in quotes, or give every row as many cells as the header")
			}
		}
	}
}
