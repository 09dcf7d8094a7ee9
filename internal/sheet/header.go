package sheet

import (
	"fmt"
	"slices"
	"strings"

	"github.com/rote/rote/internal/recipe"
)

// bind returns a column for each parameter that the header names.
func (r *reader) bind(g *grid) []*column {
	header := g.header()
	if header.fault != nil {
		r.add(header.fault)
		return nil
	}
	bound := make([]*column, len(r.params))
	var extra []cell
	var respelled []string
	for _, c := range header.cells {
		i, ok := r.names.find(c)
		switch {
		case !ok:
			extra = append(extra, c)
		case bound[i] != nil:
			r.refuse(header.line, fmt.Sprintf("two columns, %s and %s, give the parameter %q", shown(bound[i].heading), shown(c.text), r.params[i].Name),
				"delete or rename one of them")
		default:
			bound[i] = newColumn(r.params[i], c, g.source)
			if c.text != r.params[i].Name {
				respelled = append(respelled, fmt.Sprintf("%s as %q", shown(c.text), r.params[i].Name))
			}
		}
	}
	if len(respelled) > 0 {
		r.note("Headings were matched to parameters: %s.", strings.Join(respelled, ", "))
	}
	for i, p := range r.params {
		if bound[i] == nil {
			r.missing(header.line, p, extra)
		}
	}
	columns := slices.DeleteFunc(bound, func(c *column) bool { return c == nil })
	if len(columns) == 0 && !r.failed() {
		r.noHeader(g)
	}
	if g.source == fromJSON {
		r.checkKeys(g, columns, extra)
	}
	if len(extra) > 0 {
		r.note("Columns that name no parameter were ignored: %s.", headings(extra))
	}
	return columns
}

func (r *reader) missing(line int, p recipe.Param, extra []cell) {
	key := nameKey(p.Name)
	i := slices.IndexFunc(extra, func(c cell) bool { return slip(nameKey(c.text), key) })
	if i < 0 {
		i = slices.IndexFunc(extra, func(c cell) bool { return resembles(nameKey(c.text), key) })
	}
	switch {
	case i >= 0:
		suggestion := fmt.Sprintf("rename it to %q", p.Name)
		if p.Default != nil {
			suggestion += fmt.Sprintf("; if it is something else, add an empty column %q to take the default", p.Name)
		}
		r.refuse(line, fmt.Sprintf("the parameter %q has no column, and %s looks like a misspelling of it", p.Name, shown(extra[i].text)), suggestion)
	case p.Default != nil:
		r.note("There is no column for %q: every row takes its default, %s.", p.Name, shown(*p.Default))
	case len(extra) > 0:
		r.refuse(line, fmt.Sprintf("the parameter %q has no column", p.Name), fmt.Sprintf("add a column %q, or give that name to one of: %s", p.Name, headings(extra)))
	default:
		r.refuse(line, fmt.Sprintf("the parameter %q has no column", p.Name), fmt.Sprintf("add a column %q", p.Name))
	}
}

func (r *reader) noHeader(g *grid) {
	wanted := make([]string, len(r.params))
	for i, p := range r.params {
		wanted[i] = p.Name
	}
	suggestion := "start with a header that names the parameters: " + strings.Join(wanted, ", ")
	if len(g.records) == 0 {
		r.refuse(0, "there are no rows", suggestion)
		return
	}
	first := g.records[0]
	if g.source == fromText {
		suggestion += "; separate cells by comma, semicolon, tab or pipe"
	}
	r.refuse(first.line, "no header names a parameter of the flow; the first row has "+headings(first.cells), suggestion)
}

func headings(cells []cell) string {
	texts := make([]string, len(cells))
	for i, c := range cells {
		texts[i] = shown(c.text)
	}
	return some(texts)
}

// checkTitles makes sure that what is skipped above the header is not a run.
func (r *reader) checkTitles(g *grid, columns []*column) {
	var lines []int
	for _, rec := range g.records[:g.head] {
		lines = append(lines, rec.line)
		typed, read := typedCells(columns, rec)
		lacking := slices.ContainsFunc(columns, func(c *column) bool {
			_, filled := rec.at(c.index)
			return !filled && c.param.Default == nil
		})
		// A label and a figure, as in "Exported, 2026-03-04", are a title.
		if !lacking && typed > 0 && read == typed && len(rec.cells) > 2 {
			r.refuse(rec.line, fmt.Sprintf("this looks like a row, but is above the header on line %d", g.header().line), "move the header to the top, or delete the row")
		}
	}
	if len(lines) > 0 {
		r.note("The header is on line %d. What is above it was skipped: %s.", g.header().line, onLines(lines))
	}
}

// typedCells counts the columns of numbers and dates, and those in which rec has one.
func typedCells(columns []*column, rec record) (typed, read int) {
	for _, c := range columns {
		if !c.numeric() && c.param.Type != recipe.TypeDate {
			continue
		}
		typed++
		value, ok := rec.at(c.index)
		if ok && (value.kind == stored || c.numeric() && parseNumber(value.text).valid() || !c.numeric() && parseDate(value.text).valid()) {
			read++
		}
	}
	return typed, read
}
