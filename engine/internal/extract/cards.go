package extract

import (
	"errors"
	"slices"

	"github.com/rote/rote/engine/internal/match"
	"github.com/rote/rote/engine/internal/observe"
	"github.com/rote/rote/flow"
	"github.com/rote/rote/internal/recipe"
)

// pickCards reads the cards of a list whose selector is known.
func (r Reader) pickCards(l *recipe.List, fields []recipe.Extractor, lists []observe.List) (Page, error) {
	lists = slices.DeleteFunc(slices.Clone(lists), func(cards observe.List) bool { return cards.Count == 0 })
	switch {
	case len(lists) > 1:
		return Page{}, flow.Errorf(flow.CodeAmbiguous, "%d frames have such cards. Name their heading.", len(lists))
	case len(lists) == 1:
		if page, err := r.cardPage(l, fields, lists[0]); err != nil || len(page.Rows) > 0 {
			return page, err
		}
	}
	return Page{}, errNoCards()
}

func errNoCards() error {
	return missing("the page has no such cards. If it shows a message when there are none, give that as `empty:`.")
}

func (r Reader) cardPage(l *recipe.List, fields []recipe.Extractor, cards observe.List) (Page, error) {
	page := Page{List: cards}
	if page.List.Rows = nil; cards.Busy {
		return page, ErrLoading
	}
	slots := make([]int, len(fields))
	for i := range slots {
		slots[i] = i
	}
	for _, found := range cards.Rows {
		if !match.InSection(found.Sections, l.Title.Expand(r.Values)) {
			continue
		}
		// A block among the cards that looks different is one if it has what they have.
		row, err := r.rowOf(fields, slots, found, false)
		like := func() bool {
			n := r.likeness(fields, observe.List{Rows: []observe.Row{found}})
			return n > 1 || n > 0 && len(fields) == 2 && len(row.Cells) == 1
		}
		if found.Stray && (IsMissing(err) && !like() || err == nil && !anchored(fields, row)) {
			continue
		} else if err != nil {
			return page, inRow(len(page.Rows), r.failedField(fields, row), err)
		}
		page.Rows = append(page.Rows, row)
	}
	return page, nil
}

// anchored reports whether the row has a value that had to be found, and that not any block would have.
func anchored(fields []recipe.Extractor, row Row) bool {
	for i, f := range fields {
		if !row.Cells[i].Absent && (f.Label+f.Link+f.CSS+f.Text != "" || f.Heading || len(row.Cells[i].Rows) > 0) {
			return true
		}
	}
	return false
}

// FindCards returns the selector of the one kind of block, among samples of all that repeat, that has the fields.
func (r Reader) FindCards(l *recipe.List, fields []recipe.Extractor, kinds []observe.List) (string, error) {
	var fits []Page
	var nearest error
	best := 0
	for _, kind := range kinds {
		page, err := r.cardPage(l, fields, kind)
		if errors.Is(err, ErrLoading) {
			return "", err
		} else if err == nil && len(page.Rows) > 0 && !slices.ContainsFunc(page.Rows, func(row Row) bool { return !anchored(fields, row) }) {
			fits = append(fits, page)
		} else if score := r.likeness(fields, kind); score > best && err != nil {
			best, nearest = score, err
		}
	}
	// The block around all cards has the fields too if they have only one value, and a part of a card has them if it has them all.
	slices.SortStableFunc(fits, func(a, b Page) int { return b.List.Count - a.List.Count })
	for _, other := range fits[min(1, len(fits)):] {
		among := func(row Row) bool { return slices.ContainsFunc(fits[0].Rows, row.Same) }
		if !among(other.Rows[0]) {
			return "", flow.Errorf(flow.CodeAmbiguous, "several lists have these fields: `css=%s` and `css=%s`. Give `cards:` one of these, or their heading.", fits[0].List.Selector, other.List.Selector)
		}
	}
	switch {
	case len(fits) > 0 && fits[0].List.Count == 1:
		return fits[len(fits)-1].List.Selector, nil // the innermost, since the outer ones may hold all later cards
	case len(fits) > 0:
		return fits[0].List.Selector, nil
	case nearest != nil:
		return "", flow.Errorf(flow.CodeOf(nearest), "no repeated block has all the fields. In the likeliest, %v If a card may lack it, add `optional: true`.", nearest)
	}
	return "", errNoCards()
}

// likeness counts the fields that can be read in the blocks of a sample.
func (r Reader) likeness(fields []recipe.Extractor, kind observe.List) (n int) {
	for _, row := range kind.Rows {
		for i := range fields {
			if c, err := r.cellOf(&fields[i], row.Cells[i], false); err == nil && c.Text != "" {
				n++
			}
		}
	}
	return n
}
