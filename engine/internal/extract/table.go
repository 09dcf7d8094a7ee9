package extract

import (
	"slices"
	"strings"

	"github.com/rote/rote/engine/internal/match"
	"github.com/rote/rote/engine/internal/observe"
	"github.com/rote/rote/flow"
	"github.com/rote/rote/internal/recipe"
	"github.com/rote/rote/internal/words"
)

// Table is a table to read, with parameters expanded.
type Table struct {
	Title   string
	Columns []Column
}

// Column is one member of each row.
type Column struct{ Name, Header, Type string }

// Page is what one page of a table shows.
type Page struct {
	// Rows hold the text of the wanted columns.
	Rows [][]string
	// Whole holds every column of each row, to tell one page from another.
	Whole string
	// Declared is the number of rows that the page says there are, or 0.
	Declared int
	// Absent is set, with an error, when no table is or resembles the wanted one.
	Absent bool
}

// Pick finds the one table with the title and headers, and returns its text.
func Pick(want Table, tables []observe.Table) (Page, error) {
	titled := slices.DeleteFunc(slices.Clone(tables), func(t observe.Table) bool { return !match.InSection(t.Sections, want.Title) })
	fitting := slices.DeleteFunc(slices.Clone(titled), func(t observe.Table) bool { return missingHeader(want, t) != "" })
	switch {
	case len(fitting) > 1:
		return Page{}, flow.Errorf(flow.CodeAmbiguous, "%d tables have these headers. Name one by its caption or heading: %s.", len(fitting), titles(fitting))
	case len(fitting) == 1:
		return pageOf(want, fitting[0])
	case len(tables) == 0:
		return Page{Absent: true}, flow.Errorf(flow.CodeDrift, "the page has no table. If it shows a message when there are no rows, give that as `empty:`.")
	case len(titled) == 0:
		absent := !slices.ContainsFunc(tables, func(t observe.Table) bool { return len(t.Sections) == 0 && missingHeader(want, t) == "" })
		return Page{Absent: absent}, flow.Errorf(flow.CodeDrift, "no table is under %s. The tables are under: %s. `table: true` finds one by its headers alone.",
			recipe.Quote(want.Title), titles(tables))
	}
	nearest := slices.MaxFunc(titled, func(a, b observe.Table) int { return headersFound(want, a) - headersFound(want, b) })
	absent := want.Title == "" && headersFound(want, nearest) == 0 || len(nearest.Rows) == 0 && len(nearest.Headers) < 2
	return Page{Absent: absent}, flow.Errorf(flow.CodeDrift, "the table has no column %s. Its headers are %s.", recipe.Quote(missingHeader(want, nearest)), recipe.QuoteAll(nearest.Headers))
}

func titles(tables []observe.Table) string {
	var all []string
	for _, t := range tables[:min(6, len(tables))] {
		all = append(all, append(slices.Clone(t.Sections), "")[0])
	}
	return recipe.QuoteAll(all)
}

func columnsNamed(t observe.Table, header string) []int {
	var found []int
	for i, h := range t.Headers {
		if words.Label(h) == words.Label(header) {
			found = append(found, i)
		}
	}
	return found
}

func missingHeader(want Table, t observe.Table) string {
	for _, c := range want.Columns {
		if len(columnsNamed(t, c.Header)) == 0 {
			return c.Header
		}
	}
	return ""
}

func headersFound(want Table, t observe.Table) (n int) {
	for _, c := range want.Columns {
		n += min(1, len(columnsNamed(t, c.Header)))
	}
	return n
}

func pageOf(want Table, t observe.Table) (Page, error) {
	page := Page{Rows: make([][]string, len(t.Rows)), Declared: t.Declared}
	if t.Busy || slices.ContainsFunc(t.Notes, placeholder) {
		return page, ErrLoading
	}
	for _, c := range want.Columns {
		at := columnsNamed(t, c.Header)
		if len(at) > 1 {
			return page, flow.Errorf(flow.CodeAmbiguous, "%d columns have the header %s.", len(at), recipe.Quote(c.Header))
		}
		for i, row := range t.Rows {
			switch {
			case len(row) != len(t.Headers):
				return page, flow.Errorf(flow.CodeContractViolated, "row %d has %d cells under %d headers.", i+1, len(row), len(t.Headers))
			case row[at[0]] == nil:
				return page, flow.Errorf(flow.CodeContractViolated, "row %d of %s is a picture or icon, with no words to read.", i+1, recipe.Quote(c.Header))
			case placeholder(*row[at[0]]) && (len(t.Rows) == 1 || strings.HasSuffix(words.Fold(*row[at[0]]), "...")):
				return page, ErrLoading
			}
			page.Rows[i] = append(page.Rows[i], *row[at[0]])
		}
	}
	var whole strings.Builder
	for _, row := range t.Rows {
		for _, cell := range row {
			if cell != nil {
				whole.WriteString(*cell + "\x00")
			}
		}
		whole.WriteByte('\n')
	}
	page.Whole = whole.String()
	return page, nil
}

// Rows reads rows of text as their columns' types. A blank cell that is not a string is null.
func (r Reader) Rows(want Table, rows [][]string) ([]Object, error) {
	objects := make([]Object, len(rows))
	for j, c := range want.Columns {
		texts := make([]string, len(rows))
		for i, row := range rows {
			texts[i] = row[j]
		}
		reader, err := r.forColumn(c.Type, texts)
		if err != nil {
			return nil, flow.Errorf(flow.CodeContractViolated, "the column %s %v.", recipe.Quote(c.Header), err)
		}
		for i, text := range texts {
			var value any
			if c.Type == recipe.TypeString || !blank(text) {
				if value, err = reader.Value(c.Type, text); err != nil {
					return nil, flow.Errorf(flow.CodeContractViolated, "row %d of %s: %v.", i+1, recipe.Quote(c.Header), err)
				}
			}
			objects[i] = append(objects[i], Member{c.Name, value})
		}
	}
	return objects, nil
}
