package engine

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/rote/rote/engine/internal/extract"
	"github.com/rote/rote/engine/internal/match"
	"github.com/rote/rote/internal/recipe"
	"github.com/rote/rote/internal/words"
)

// proveAnswer ties an extractor to the flow's values, and objects unless it then reads the model's answer from the page, and not by chance.
// It neither scrolls nor turns a page, since the other extractors have yet to see this one.
func (q *inquiry) proveAnswer(ctx context.Context, e *recipe.Extractor, t quarry) error {
	if !t.isList() {
		if e.Optional = t.fields[0].Optional; e.List != nil {
			e.Fields[0].Optional = false
		}
	}
	page, err := q.tryAnswer(ctx, e, t)
	if err != nil || e.List == nil || e.List.Of != recipe.FromTable || e.List.Title != "" || len(page.List.Sections) == 0 {
		return err
	}
	// On another day, another table may be the only one with these headers.
	titled := *e
	titled.List = new(*e.List)
	if titled.List.Title = recipe.Literal(match.Uncounted(page.List.Sections[0])); !q.mentionsSome(string(titled.List.Title), t) {
		return nil
	}
	if _, err = q.tryAnswer(ctx, &titled, t); err == nil {
		*e = titled
	} else if !errors.As(err, new(objection)) {
		return err
	}
	return nil
}

func (q *inquiry) tryAnswer(ctx context.Context, e *recipe.Extractor, t quarry) (page extract.Page, err error) {
	if err := q.generalise(e, t); err != nil {
		return page, err
	}
	ctx, cancel := q.stepTime(ctx)
	defer cancel()
	rows, page, err := q.glance(ctx, e)
	if err == nil {
		_, err = q.reader().Rows(t.fields, rows)
	}
	if err != nil {
		return page, asObjection(err)
	}
	if fault := q.difference(t, rows); fault != "" {
		return page, objection(fault)
	}
	fault := q.coincidence(e, t, page)
	if fault == "" && t.isList() {
		fault, err = q.unappliedFilter(ctx, e, t, page)
	}
	if fault != "" {
		return page, objection(fault)
	}
	return page, err
}

// glance returns the rows that an extractor finds in what the page shows now. A value is one row.
func (q *inquiry) glance(ctx context.Context, e *recipe.Extractor) (rows []extract.Row, page extract.Page, err error) {
	if e.List == nil {
		cell, _, err := q.fromPage(ctx, e)
		return []extract.Row{{Cells: []extract.Cell{cell}}}, page, err
	}
	c := q.newCollector(e)
	if page, err = c.look(ctx, nil); err != nil || len(e.List.Keys) == 0 {
		return page.Rows, page, err
	}
	c.rows, c.page.Sums = slices.Clone(page.Rows), slices.Clone(page.Sums)
	err = c.keepKeyed()
	return c.rows, page, err
}

// difference says how the rows differ from the answer's, or returns "".
func (q *inquiry) difference(t quarry, rows []extract.Row) string {
	reader := q.reader()
	differing := func(row extract.Row, answered []copied) int {
		for j, f := range t.fields {
			if !reader.Exactly(f.Type, row.Cells[j], string(answered[j])) {
				return j
			}
		}
		return -1
	}
	// The model could not copy rows that it was not shown.
	if t.excerpt != nil && t.isList() && len(t.rows) > 0 {
		rows = slices.DeleteFunc(slices.Clone(rows), func(row extract.Row) bool {
			answered := slices.ContainsFunc(t.rows, func(answered []copied) bool { return differing(row, answered) < 0 })
			return !answered && slices.ContainsFunc(row.Cells, func(c extract.Cell) bool { return !t.excerpt.Has(recipe.TypeString, c.Text) })
		})
	}
	for at, answered := range t.rows {
		if at == len(rows) {
			return fmt.Sprintf("It reads %s, and the answer has %d.", words.Count(len(rows), "row"), len(t.rows))
		} else if j := differing(rows[at], answered); j >= 0 {
			return fmt.Sprintf("For %s it reads %s, where the answer has %s.", t.fields[j].Name, q.quote(rows[at].Cells[j].Text), q.quote(string(answered[j])))
		}
	}
	if len(rows) > len(t.rows) && len(t.rows) < sampleRows {
		return fmt.Sprintf("It reads %s, and the answer has only %d.", words.Count(len(rows), "row"), len(t.rows))
	}
	return ""
}
