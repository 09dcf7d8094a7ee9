package extract

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/rote/rote/engine/internal/match"
	"github.com/rote/rote/engine/internal/observe"
	"github.com/rote/rote/flow"
	"github.com/rote/rote/internal/recipe"
	"github.com/rote/rote/internal/words"
)

// Page is what a list shows at one moment.
type Page struct {
	// Rows have a cell for each field. Sums are the rows that add others up.
	Rows, Sums []Row
	// List is where they are. Its Frame is nil if there is no list on the page.
	List observe.List
}

// Pick finds the one list that an extractor means among those that the page gave for Want. Its error is Missing if none is or resembles it.
func (r Reader) Pick(l *recipe.List, fields []recipe.Extractor, lists []observe.List) (Page, error) {
	if l.Of == recipe.FromCards {
		return r.pickCards(l, fields, lists)
	}
	title := l.Title.Expand(r.Values)
	titled := slices.DeleteFunc(slices.Clone(lists), func(t observe.List) bool { return !match.InSection(t.Sections, title) })
	fitting := slices.DeleteFunc(slices.Clone(titled), func(t observe.List) bool { return len(r.missingHeaders(fields, t)) > 0 })
	switch {
	case len(fitting) > 1:
		return Page{}, flow.Errorf(flow.CodeAmbiguous, "%d tables have these headers. Name one by its caption or heading: %s.", len(fitting), titles(fitting))
	case len(fitting) == 1:
		return r.tablePage(fields, fitting[0])
	case len(lists) == 0:
		return Page{}, missing("the page has no table. If it shows a message when there are no rows, give that as `empty:`.")
	case len(titled) == 0:
		failure := flow.Errorf(flow.CodeDrift, "no table is under %s. The tables are under: %s. `table: true` finds one by its headers alone.", recipe.Quote(title), titles(lists))
		if slices.ContainsFunc(lists, func(t observe.List) bool { return len(t.Sections) == 0 && len(r.missingHeaders(fields, t)) == 0 }) {
			return Page{}, failure
		}
		return Page{}, Missing{failure}
	}
	nearest := slices.MinFunc(titled, func(a, b observe.List) int {
		return len(r.missingHeaders(fields, a)) - len(r.missingHeaders(fields, b))
	})
	lacking := r.missingHeaders(fields, nearest)
	failure := flow.Errorf(flow.CodeDrift, "the table has no column %s. Its headers are %s.", recipe.Quote(lacking[0]), recipe.QuoteAll(nearest.Paths))
	if nearest.Wider {
		failure.Message += " It has others that it does not draw: show them, or widen the flow's `viewport`."
	}
	if title == "" && len(lacking) == len(fields) || nearest.Count == 0 && len(nearest.Headers) < 2 {
		return Page{}, Missing{failure}
	}
	return Page{}, failure
}

func titles(lists []observe.List) string {
	var all []string
	for _, t := range lists[:min(6, len(lists))] {
		all = append(all, append(slices.Clone(t.Sections), "")[0])
	}
	return recipe.QuoteAll(all)
}

// slotsOf returns the slots of a field whose column has its header, as the lowest or with those above it.
func (r Reader) slotsOf(t observe.List, field int, header recipe.Text) (slots []int) {
	name := words.Label(header.Expand(r.Values))
	for _, names := range [][]string{t.Paths, t.Headers} {
		for i, slot := range t.Slots {
			if slot[0] == field && words.Label(names[slot[1]]) == name {
				slots = append(slots, i)
			}
		}
		if len(slots) > 0 {
			break
		}
	}
	return slots
}

func (r Reader) missingHeaders(fields []recipe.Extractor, t observe.List) (headers []string) {
	for i, f := range fields {
		if len(r.slotsOf(t, i, f.Header)) == 0 && !f.Optional {
			headers = append(headers, f.Header.Expand(r.Values))
		}
	}
	return headers
}

var complaint = regexp.MustCompile(`(?i)\b(error|failed|could not|couldn.t|unable to|went wrong|denied|not authori[sz]ed|try again)\b`)

func (r Reader) tablePage(fields []recipe.Extractor, t observe.List) (Page, error) {
	page := Page{List: t, Rows: make([]Row, 0, len(t.Rows))}
	if t.Busy || slices.ContainsFunc(t.Notes, placeholder) {
		return page, ErrLoading
	}
	if i := slices.IndexFunc(t.Notes, complaint.MatchString); i >= 0 && len(t.Rows) == 0 && !strings.HasPrefix(words.Fold(t.Notes[i]), "no ") {
		return page, flow.Errorf(flow.CodeDrift, "the table says %s in the place of its rows. If that means that there are none, give it as `empty:`.", recipe.Quote(r.hidden(t.Notes[i])))
	}
	slots := make([]int, len(fields))
	for j, f := range fields {
		found := r.slotsOf(t, j, f.Header)
		if slots[j] = append(found, -1)[0]; len(found) > 1 {
			return page, flow.Errorf(flow.CodeAmbiguous, "%d columns have the header %s. Where they are under others, write it as %s.",
				len(found), recipe.Quote(f.Header.Expand(r.Values)), recipe.Quote(t.Paths[t.Slots[found[0]][1]]))
		}
	}
	for i, found := range t.Rows {
		row, err := r.rowOf(fields, slots, found, len(t.Rows) == 1)
		switch {
		case found.Sum && (err != nil || found.Width != 0):
		case found.Sum:
			page.Sums = append(page.Sums, row)
		case found.Width != 0:
			return page, flow.Errorf(flow.CodeContractViolated, "row %d has %d cells under %d headers.", i+1, found.Width, len(t.Headers))
		case err != nil:
			return page, inRow(i, r.failedField(fields, row), err)
		default:
			page.Rows = append(page.Rows, row)
		}
	}
	page.List.Rows = nil
	return page, nil
}

// failedField names the field at which rowOf stopped.
func (r Reader) failedField(fields []recipe.Extractor, row Row) string {
	f := fields[len(row.Cells)]
	return recipe.Quote(cmp.Or(f.Header.Expand(r.Values), f.Name))
}

// rowOf reads each field from its slot, or as absent from slot -1. "Loading" may be a status, unless the row is alone.
func (r Reader) rowOf(fields []recipe.Extractor, slots []int, found observe.Row, alone bool) (Row, error) {
	row := Row{Cells: make([]Cell, 0, len(fields)), At: found.At, Whole: found.Whole}
	for j := range fields {
		c, err := Cell{Absent: true}, error(nil)
		if slots[j] >= 0 {
			c, err = r.cellOf(&fields[j], found.Cells[slots[j]], alone)
		}
		if err != nil {
			return row, err
		}
		row.Cells = append(row.Cells, c)
	}
	return row, nil
}

func (r Reader) cellOf(f *recipe.Extractor, found observe.Cell, alone bool) (c Cell, err error) {
	switch {
	case f.List != nil && !slices.ContainsFunc(found.Lists, func(l observe.List) bool { return l.Count > 0 }):
		return c, nil
	case f.List != nil:
		page, err := r.Pick(f.List, f.Fields, found.Lists)
		return Cell{Rows: page.Rows}, err
	case found.Text == nil:
		c, _, err = r.Place(f, found.Pairs)
		return c, err
	case placeholder(*found.Text) && (alone || strings.HasSuffix(words.Fold(*found.Text), "...")):
		return c, ErrLoading
	case f.Text == "":
		return Cell{Text: *found.Text}, nil
	}
	return r.only(f, r.within(f, *found.Text))
}
