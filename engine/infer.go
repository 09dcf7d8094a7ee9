package engine

import (
	"context"
	"slices"
	"strings"

	"github.com/rote/rote/engine/internal/extract"
	"github.com/rote/rote/engine/internal/match"
	"github.com/rote/rote/engine/internal/observe"
	"github.com/rote/rote/flow"
	"github.com/rote/rote/internal/recipe"
)

// compile puts in the place of each example or question the one extractor that reads it from the page.
func (p *pass) compile(ctx context.Context, e *recipe.Extractor) error {
	if e.Uncompiled() {
		return p.compileQuestion(ctx, e)
	} else if !e.ByExample() {
		return nil
	}
	if e.List == nil && len(e.Fields) > 0 {
		for i := range e.Fields {
			if err := p.compile(ctx, &e.Fields[i]); err != nil {
				return within(e.Fields[i].Name+": ", err)
			}
		}
		return nil
	}
	infer := p.valuesLike
	if e.List != nil {
		infer = p.listsLike
	}
	found, err := readSteady(ctx, p, func(ctx context.Context) (recipe.Extractor, error) {
		all, err := infer(ctx, e)
		if err != nil {
			return recipe.Extractor{}, err
		}
		return p.oneOf(all)
	})
	if err == nil {
		*e = found
		p.log.note("The example gives `" + e.Name + ": " + e.Source() + "`. Put that in the flow's file, to learn it again when the page has other values.")
	}
	return err
}

func (p *pass) oneOf(all []recipe.Extractor) (recipe.Extractor, error) {
	var sources []string
	for i := range all {
		if source := "`" + all[i].Source() + "`"; !slices.Contains(sources, source) {
			sources = append(sources, source)
		}
	}
	switch {
	case len(sources) == 0:
		return recipe.Extractor{}, flow.Errorf(flow.CodeDrift, "the page does not show the example, or has no label, header or words by which to find it again. Give it as the page writes it now.")
	case len(sources) > 1:
		return recipe.Extractor{}, flow.Errorf(flow.CodeAmbiguous, "%d extractors fit the example: %s. Write the one that is meant.", len(sources), strings.Join(sources[:min(5, len(sources))], "; "))
	case p.redactor.Text(sources[0]) != sources[0]:
		return recipe.Extractor{}, flow.Errorf(flow.CodeDrift, "only a secret stands by the example. Write the extractor out.")
	}
	return all[0], nil
}

// valuesLike returns an extractor for each place that has a value's example.
func (p *pass) valuesLike(ctx context.Context, e *recipe.Extractor) ([]recipe.Extractor, error) {
	reader, example, section := p.reader(), e.Examples[0], e.Section.Expand(p.values)
	tables, err := p.tablesIn(ctx, section)
	if err != nil {
		return nil, err
	}
	found := reader.CellsLike(e, tables)
	spots, err := observe.Places(ctx, p.page, observe.Want{By: "spots", Text: example})
	spots = slices.DeleteFunc(spots, func(spot observe.Pair) bool { return !match.InSection(spot.Sections, section) })
	for place, guesses := range reader.Guesses(e.Type, example, spots) {
		sections := []recipe.Text{e.Section}
		for _, name := range spotsOf(spots, place)[0].Sections {
			if name = match.Uncounted(name); e.Section == "" && !strings.ContainsAny(name, "0123456789") {
				sections = append(sections, recipe.Literal(name))
			}
		}
		if guess, fits := p.firstReading(ctx, e, guesses, sections); fits {
			found = append(found, guess)
		}
	}
	return found, err
}

// spotsOf returns the spots from the nth place on.
func spotsOf(spots []observe.Pair, n int) []observe.Pair {
	for ; n > 0; n-- {
		place := spots[0].Place
		spots = spots[slices.IndexFunc(spots, func(spot observe.Pair) bool { return spot.Place != place }):]
	}
	return spots
}

func (p *pass) firstReading(ctx context.Context, e *recipe.Extractor, guesses []recipe.Extractor, sections []recipe.Text) (recipe.Extractor, bool) {
	reader := p.reader()
	for _, guess := range guesses {
		pairs, err := observe.Places(ctx, p.page, reader.Want(&guess, nil))
		for _, guess.Section = range sections {
			// A page's first heading is a position.
			if c, _, unread := reader.Place(&guess, pairs); err == nil && unread == nil && !guess.Heading && reader.Agree(e.Type, c, e.Examples[0]) {
				guess.Name = e.Name
				return guess, true
			}
		}
	}
	return recipe.Extractor{}, false
}

func (p *pass) tablesIn(ctx context.Context, section string) ([]observe.List, error) {
	tables, err := observe.Lists(ctx, p.page, extract.AllTables)
	return slices.DeleteFunc(tables, func(t observe.List) bool { return !match.InSection(t.Sections, section) }), err
}

// listsLike returns an extractor for each table that has a list's example rows, or else for each kind of card.
func (p *pass) listsLike(ctx context.Context, e *recipe.Extractor) (found []recipe.Extractor, err error) {
	section := e.List.Title.Expand(p.values)
	if e.List.Of != recipe.FromCards {
		tables, err := p.tablesIn(ctx, section)
		if found = p.reader().TablesLike(e, tables); err != nil || len(found) > 0 || e.List.Of == recipe.FromTable {
			return found, err
		}
	}
	want := observe.Want{By: recipe.FromCards, Text: e.List.Selector.ExpandCSS(p.values), Section: section, Most: sampleSize}
	for n := range e.Fields[0].Examples {
		want.Mentions = append(want.Mentions, nil)
		for _, f := range e.Fields {
			want.Mentions[n] = append(want.Mentions[n], f.Examples[n])
			want.Fields = append(want.Fields, observe.Want{By: "spots", Text: f.Examples[n]})
		}
	}
	kinds, err := observe.Lists(ctx, p.page, want)
	var counts []int
	for _, kind := range kinds {
		// The kinds come outermost first, and a part of each card is the same list.
		if len(kind.Rows) < len(want.Mentions) || slices.Contains(counts, kind.Count) {
			continue
		}
		if one, fits := p.cardsLike(ctx, e, kind); fits {
			found, counts = append(found, one), append(counts, kind.Count)
		}
	}
	return found, selectorFault(err)
}

// cardsLike looks for fields that read the examples from their cards, and some value from every other card of the kind.
func (p *pass) cardsLike(ctx context.Context, e *recipe.Extractor, kind observe.List) (recipe.Extractor, bool) {
	reader, one := p.reader(), recipe.Extractor{Name: e.Name, List: new(*e.List)}
	one.List.Of, one.List.Selector, one.List.Inferred = recipe.FromCards, recipe.Literal(kind.Selector), e.List.Selector == ""
	examples := len(e.Fields[0].Examples)
	// cards[n] are the rows that may be example n.
	var cards [][]int
	for j, f := range e.Fields {
		var guesses []recipe.Extractor
		for _, row := range kind.Rows {
			guesses = append(guesses, slices.Concat(reader.Guesses(f.Type, f.Examples[0], row.Cells[j].Pairs)...)...)
		}
		for i := range guesses {
			guesses[i].Name, guesses[i].Optional = f.Name, f.Optional
		}
		lists, err := observe.Lists(ctx, p.page, reader.Want(&one, guesses))
		lists = slices.DeleteFunc(lists, func(l observe.List) bool { return l.Count == 0 })
		if err != nil || len(lists) != 1 {
			return one, false
		}
		rows := slices.DeleteFunc(lists[0].Rows, func(row observe.Row) bool { return row.Stray })
		for i := range guesses {
			narrowed := make([][]int, examples)
			for at, row := range rows {
				if !reader.Reads(&guesses[i], row.Cells[i], "") {
					narrowed[0] = nil
					break
				}
				for n := range narrowed {
					if (cards == nil || slices.Contains(cards[n], at)) && reader.Reads(&guesses[i], row.Cells[i], f.Examples[n]) {
						narrowed[n] = append(narrowed[n], at)
					}
				}
			}
			if !slices.ContainsFunc(narrowed, func(some []int) bool { return len(some) == 0 }) {
				one.Fields, cards = append(one.Fields, guesses[i]), narrowed
				break
			}
		}
		if len(one.Fields) == j {
			return one, false
		}
	}
	return one, true
}
