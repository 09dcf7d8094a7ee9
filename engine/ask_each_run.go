package engine

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/rote/rote/engine/internal/extract"
	"github.com/rote/rote/engine/internal/observe"
	"github.com/rote/rote/flow"
	"github.com/rote/rote/internal/recipe"
	"github.com/rote/rote/internal/words"
)

// readAnswer has a model answer a question of each run. It only points at texts of the page, and Rote reads them.
func (p *pass) readAnswer(ctx context.Context, e *recipe.Extractor) (any, error) {
	q, err := p.inquire(ctx, e)
	if err != nil {
		return nil, err
	}
	if q.tables, err = observe.Lists(ctx, p.page, extract.AllTables); err != nil {
		return nil, err
	}
	return q.readPart(ctx, e.Form(), "")
}

func (q *inquiry) readPart(ctx context.Context, form recipe.Datum, path string) (any, error) {
	if hasParts(form) {
		var record extract.Object
		for _, f := range form.Fields {
			value, err := q.readPart(ctx, f, cmp.Or(path, form.Name)+"."+f.Name)
			if err != nil {
				return nil, within(f.Name+": ", err)
			}
			record = append(record, extract.Member{Name: f.Name, Value: value})
		}
		return record, nil
	}
	a, err := q.answerTo(ctx, form, path)
	if err != nil {
		return nil, err
	}
	if !*a.Found {
		a.Rows = nil
	}
	if err := cmp.Or(q.missingData(len(a.Rows) == 0), q.sawAll(ctx, a)); err != nil || !*a.Found {
		return nil, err
	}
	rows, err := a.typed(q.reader())
	switch {
	case err != nil || a.isList():
		return rows, err
	case a.Form == recipe.TypeRecord:
		return rows[0], nil
	case rows[0][0].Value == nil && !form.Optional:
		return nil, flow.Errorf(flow.CodeContractViolated, "the value is blank. If it may be, add `optional: true`.")
	}
	return rows[0][0].Value, nil
}

// holds returns how many of a row's values are in a row of a table.
func holds(row extract.Row, a *answer, values []copied) (n int) {
	var text string
	for _, cell := range row.Cells {
		text += cell.Text + "\n"
	}
	passage := extract.NewPassage(text)
	for j, value := range values {
		if value == "" || passage.Has(a.columns[j].Type, string(value)) {
			n++
		}
	}
	return n
}

// mixedRow objects to a row of a list whose values are all in one table, and in no one row of any.
func (q *inquiry) mixedRow(a *answer) error {
	for i, values := range a.Rows {
		inTable, inRow := false, false
		for _, t := range q.tables {
			var all extract.Row
			for _, row := range extract.EveryCell(q.tables, t) {
				all.Cells, inRow = append(all.Cells, row.Cells...), inRow || holds(row, a, values) == len(values)
			}
			inTable = inTable || !inRow && holds(all, a, values) == len(values)
		}
		if a.isList() && inTable && !inRow {
			return objection(fmt.Sprintf("Row %d has values from different rows of the table.", i+1))
		}
	}
	return nil
}

// sawAll fails if an answer comes from a list that has more rows than the model was shown. One that found nothing may have missed any list's.
func (q *inquiry) sawAll(ctx context.Context, a *answer) error {
	sign, err := q.unseenRows(ctx, a)
	if sign == "" {
		return err
	}
	return flow.Errorf(flow.CodeIncomplete, "%s, and a model is shown only the page as it stands. Narrow the list with a step, or remove `each_run` to have all of its rows read.", sign)
}

func (q *inquiry) unseenRows(ctx context.Context, a *answer) (sign string, err error) {
	if q.offers(a.Pager) && a.isList() {
		return "the list has " + q.quote(a.Pager), nil
	}
	// A value is the same whatever the other rows have, unless it was picked among them.
	if !a.isList() && len(a.Rows) > 0 && !ranking.MatchString(words.Fold(q.literalQuestion())) {
		return "", nil
	}
	lists, err := q.listsOf(ctx, a)
	checked := len(lists) > 0
	for i := range lists {
		_, shown, err := q.glance(ctx, &lists[i])
		if errors.As(asObjection(err), new(objection)) {
			checked = false // that Rote cannot read it may be why a model is asked
			continue
		} else if err != nil {
			return "", err
		}
		c := q.newCollector(&lists[i])
		c.page = shown
		if sign, err = c.signOfMore(ctx, len(shown.Rows)); sign != "" || err != nil {
			return sign, err
		}
		// Only scrolling shows whether a list mounts or loads more.
		if c.list.Limit = len(shown.Rows); c.list.Limit > 0 {
			c.rows = shown.Rows
			if err := c.unfold(ctx); err != nil {
				return "", err
			} else if c.full() {
				return "scrolling brings more rows", nil
			}
		}
	}
	if checked || err != nil {
		return "", err
	}
	for _, c := range q.seen.controls {
		if name := words.Label(c.Name()); !c.Disabled && (isPager(c.Control) || nextNames[0].MatchString(name) || moreName.MatchString(name)) {
			return "the page has " + q.quote(c.Name()), nil
		}
	}
	return "", nil
}

// listsOf returns an extractor for each table that has the answer's first row or value, or else for its cards.
func (q *inquiry) listsOf(ctx context.Context, a *answer) (lists []recipe.Extractor, err error) {
	for _, t := range q.tables {
		has := func(row extract.Row) bool { return len(a.Rows) == 0 || holds(row, a, a.Rows[0]) == len(a.columns) }
		if e, named := extract.WholeTable(t, q.tables); named && slices.ContainsFunc(extract.EveryCell(q.tables, t), has) {
			lists = append(lists, e)
		}
	}
	if len(lists) > 0 || !a.isList() {
		return lists, nil
	}
	places, err := q.listGuesses(ctx, quarry{answer: a, fields: a.columns, rows: a.Rows})
	return slices.Concat(places...), err
}
