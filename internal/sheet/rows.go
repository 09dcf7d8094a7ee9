package sheet

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
)

// dataRows returns the records below the header whose cells are where the header says.
func (r *reader) dataRows(g *grid, columns []*column) []record {
	header := g.header()
	if swallowed(g, columns, header) {
		r.add(swallowing(header))
	}
	var rows []record
	var repeats, hidden, spanning []int
	for i, rec := range g.body() {
		switch {
		case rec.fault != nil:
			r.add(rec.fault)
		case swallowed(g, columns, rec):
			r.add(swallowing(rec))
		case r.repeatsHeader(columns, rec):
			repeats = append(repeats, rec.line)
		case r.isOtherHeader(columns, rec):
			r.refuse(rec.line, "a second header has its columns in other places", "put all rows under one header, or "+splitIt)
		case rec.hidden:
			hidden = append(hidden, rec.line)
		case isRemark(g, g.head+1+i):
			r.refuse(rec.line, shown(rec.cells[0].text)+" looks like a comment or a footer, not a run", "delete it, or move it above the header")
		default:
			if rows = append(rows, rec); rec.raw != "" {
				spanning = append(spanning, rec.line)
			}
		}
	}
	if len(spanning) > 0 {
		r.note("A quoted cell runs over several lines, starting on %s.", onLines(spanning))
	}
	if len(repeats) > 0 {
		r.note("The header is repeated, and was skipped, on %s.", onLines(repeats))
	}
	if len(hidden) > 0 {
		r.refuse(hidden[0], fmt.Sprintf("the sheet has %s, hidden or filtered out (%s)", counted(len(hidden), "row"), onLines(hidden)),
			"show the rows to run them, or copy only the visible rows to a new sheet")
	}
	if g.source == fromText {
		rows = r.checkWidths(g, columns, rows)
	} else {
		rows = r.checkLayout(g, columns, rows)
	}
	r.noteUnnamed(header, rows)
	return rows
}

// isRemark reports whether a record is a comment, or a lone text set apart at the end of fuller rows.
func isRemark(g *grid, i int) bool {
	rec, above := g.records[i], g.records[i-1]
	first := rec.cells[0]
	if strings.HasPrefix(first.text, "# ") && !first.quoted && first.column == 0 {
		return len(rec.cells) == 1 || rec.width != g.header().width
	}
	apart := rec.line > above.line+strings.Count(above.raw, "\n")+1 && above.line == g.records[max(i-2, 0)].line+1
	return i == len(g.records)-1 && apart && len(rec.cells) == 1 && len(above.cells) > 1 && first.kind == written && labelOf(first) == unlabelled
}

func swallowing(rec record) *Problem {
	last := rec.line + strings.Count(rec.raw, "\n")
	return &Problem{rec.line, fmt.Sprintf("a quote joins lines %d to %d into one row, though they look like rows of their own", rec.line, last),
		"remove the stray quotes; if it is one cell, save the file as .xlsx"}
}

func (r *reader) repeatsHeader(columns []*column, rec record) bool {
	return !slices.ContainsFunc(columns, func(c *column) bool {
		value, _ := rec.at(c.index)
		i, ok := r.names.find(value)
		return !ok || r.params[i].Name != c.param.Name
	})
}

// isOtherHeader reports whether most of the header's names are in rec.
func (r *reader) isOtherHeader(columns []*column, rec record) bool {
	named := 0
	for _, c := range rec.cells {
		// Folding is slow, and many cells start with a digit.
		if c.text == "" || c.text[0] >= '0' && c.text[0] <= '9' {
			continue
		}
		if _, ok := r.names.find(c); ok {
			named++
		}
	}
	return named > 1 && named*2 > len(columns)
}

// checkLayout refuses the rows with a merged cell, whose value only one of its places holds.
func (r *reader) checkLayout(g *grid, columns []*column, rows []record) []record {
	covers := func(a area, c *column) bool { return a.left <= c.index && c.index <= a.right }
	refused := map[int]bool{}
	for _, a := range g.merged {
		i, _ := slices.BinarySearchFunc(rows, a.top, func(rec record, line int) int { return cmp.Compare(rec.line, line) })
		if i == len(rows) || rows[i].line > a.bottom || !slices.ContainsFunc(columns, func(c *column) bool { return covers(a, c) }) {
			continue
		}
		r.refuse(rows[i].line, fmt.Sprintf("the cells %s%d:%s%d are merged", letters(a.left), a.top, letters(a.right), a.bottom),
			"unmerge them and give each row its own value, or delete the row if it is not a run")
		for ; i < len(rows) && rows[i].line <= a.bottom && !refused[rows[i].line]; i++ {
			refused[rows[i].line] = true
		}
	}
	for _, c := range columns {
		if slices.ContainsFunc(g.hiddenColumns, func(a area) bool { return covers(a, c) }) {
			r.note("The column %s is hidden, and was read.", shown(c.heading))
		}
	}
	return slices.DeleteFunc(rows, func(rec record) bool { return refused[rec.line] })
}

func (r *reader) noteUnnamed(header record, rows []record) {
	known := make([]bool, maxColumns)
	for _, c := range header.cells {
		known[c.column] = true
	}
	var unnamed []string
	for _, rec := range rows {
		for _, c := range rec.cells {
			if !known[c.column] {
				known[c.column], unnamed = true, append(unnamed, letters(c.column))
			}
		}
	}
	if len(unnamed) > 0 {
		r.note("Columns with values but no heading were ignored: %s.", some(unnamed))
	}
}
