package engine

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/rote/rote/engine/internal/extract"
	"github.com/rote/rote/engine/internal/observe"
	"github.com/rote/rote/internal/recipe"
)

// quarry is what one extractor must read: a list, or one value of an answer.
type quarry struct {
	*answer
	form recipe.Datum
	// path is empty if it is the whole answer.
	path   string
	fields []recipe.Extractor
	rows   [][]copied
}

// compilePart returns a proved extractor for the question's answer, or for the part of it at a path.
func (q *inquiry) compilePart(ctx context.Context, form recipe.Datum, path string) (recipe.Extractor, error) {
	record := recipe.Extractor{Name: form.Name}
	below := func(name string) string { return cmp.Or(path, form.Name) + "." + name }
	if hasParts(form) {
		for _, f := range form.Fields {
			part, err := q.compilePart(ctx, f, below(f.Name))
			if err != nil {
				return record, within(f.Name+": ", err)
			}
			record.Fields = append(record.Fields, part)
		}
		return record, nil
	}
	a, err := q.answerTo(ctx, form, path)
	switch {
	case err != nil:
		return record, err
	case a.isList() && a.WholeList != nil && !*a.WholeList:
		return record, errUncompilable("It asks for only some rows of the list, or for another order, and an extractor reads a list as the page has it. A step could filter the list first.")
	case a.Form != recipe.TypeRecord:
		return q.extractorFor(ctx, quarry{a, form, path, a.columns, a.Rows})
	}
	for j, f := range a.columns {
		part, err := q.extractorFor(ctx, quarry{a, recipe.Datum{Name: f.Name}, below(f.Name), a.columns[j : j+1], [][]copied{a.Rows[0][j : j+1]}})
		if err != nil {
			return record, within(f.Name+": ", err)
		}
		record.Fields = append(record.Fields, part)
	}
	return record, nil
}

// extractorFor takes the one extractor that inference finds if its words are the question's, and otherwise has the model say which is meant.
func (q *inquiry) extractorFor(ctx context.Context, t quarry) (e recipe.Extractor, err error) {
	proved, refused, err := q.candidates(ctx, t)
	if err != nil {
		return e, err
	}
	if len(proved) == 1 && (len(t.rows) > 1 || q.related(&proved[0], t)) {
		e = proved[0]
	} else if e, err = q.choose(ctx, t, proved, refused); err != nil {
		return e, err
	}
	if e.List != nil {
		if err := q.addPager(ctx, &e, map[bool]string{true: t.Pager}[t.isList()]); err != nil {
			return e, err
		}
	}
	if t.Form == formCount {
		e.List.Gives = recipe.GivesCount
	}
	if e.List == nil && t.links[e.Name] {
		e.Type = recipe.TypeURL
	}
	for j, f := range e.Fields {
		if t.links[f.Name] {
			e.Fields[j].Type = recipe.TypeURL
		}
	}
	return e, nil
}

// candidates returns the inferred extractors that are proved, and why the first of the others is not.
func (q *inquiry) candidates(ctx context.Context, t quarry) (proved []recipe.Extractor, refused string, err error) {
	infer := q.valueGuesses
	if t.isList() {
		infer = q.listGuesses
	}
	places, err := infer(ctx, t)
	for _, guesses := range places {
		for _, e := range guesses {
			err := q.proveAnswer(ctx, &e, t)
			if fault, objected := errors.AsType[objection](err); objected {
				refused = cmp.Or(refused, string(fault))
				continue
			} else if err != nil {
				return nil, "", err
			}
			if !slices.ContainsFunc(proved, func(other recipe.Extractor) bool { return samePlace(&other, &e) }) {
				proved = append(proved, e)
			}
			break
		}
	}
	return proved, refused, err
}

// samePlace reports whether b is a, or finds by a label what a finds as a keyed cell.
func samePlace(a, b *recipe.Extractor) bool {
	if a.List != nil && len(a.List.Keys) > 0 && b.List == nil {
		return b.Label == a.List.Keys[0].Value || b.Label == a.Fields[0].Header
	}
	// Labels are found whatever their case, so a model would be choosing between the same.
	same := *b
	if strings.EqualFold(string(a.Label), string(b.Label)) {
		same.Label = a.Label
	}
	return a.Source() == same.Source()
}

// valueGuesses returns, for each place that has a value, the extractors that might read it, the best first.
func (q *inquiry) valueGuesses(ctx context.Context, t quarry) ([][]recipe.Extractor, error) {
	example := t.fields[0]
	example.Examples = []string{string(t.rows[0][0])}
	tables, err := observe.Lists(ctx, q.page, extract.AllTables)
	if err != nil {
		return nil, err
	}
	places := q.reader().CellsByEveryKey(&example, tables, t.path != "")
	for _, guesses := range places {
		// A key that follows the flow's values comes before one that the question merely names.
		fixed := func(e recipe.Extractor) int {
			key, _ := q.generalised(e.List.Keys[0].Value, exactly)
			return -len(key.Refs())
		}
		slices.SortStableFunc(guesses, func(a, b recipe.Extractor) int { return fixed(a) - fixed(b) })
	}
	found, err := q.valuesLike(ctx, &example)
	for _, e := range found {
		// Beside words of its own that the question has, a label that it lacks is only what stands near, such as a menu.
		if bare := e; e.List == nil && e.Label != "" && q.mentionsSome(string(e.Text), t) && !q.mentionsSome(string(e.Label), t) {
			bare.Label, bare.Relation = "", ""
			places = append(places, []recipe.Extractor{bare, e})
		} else if e.List == nil {
			places = append(places, []recipe.Extractor{e})
		}
	}
	return places, err
}

func (q *inquiry) listGuesses(ctx context.Context, t quarry) (places [][]recipe.Extractor, err error) {
	example := recipe.Extractor{Name: t.form.Name, List: &recipe.List{}, Fields: slices.Clone(t.fields)}
	for _, row := range t.rows {
		if slices.Contains(row, "") || len(example.Fields[0].Examples) == 3 {
			continue
		}
		for j, text := range row {
			example.Fields[j].Examples = append(example.Fields[j].Examples, string(text))
		}
	}
	if len(example.Fields[0].Examples) == 0 {
		return nil, nil
	}
	found, err := q.listsLike(ctx, &example)
	if err == nil && len(found) == 0 && t.allowBlanks(example.Fields) {
		found, err = q.listsLike(ctx, &example)
	}
	for _, e := range found {
		places = append(places, []recipe.Extractor{e})
	}
	return places, err
}

// allowBlanks makes the fields optional that some card lacks, and reports whether there are any.
func (t quarry) allowBlanks(fields []recipe.Extractor) (some bool) {
	for j := range fields {
		if slices.ContainsFunc(t.rows, func(row []copied) bool { return row[j] == "" }) {
			fields[j].Optional, some = true, true
		}
	}
	return some
}
