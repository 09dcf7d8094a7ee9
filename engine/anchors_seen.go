package engine

import (
	"context"
	"slices"

	"github.com/rote/rote/engine/internal/match"
	"github.com/rote/rote/engine/internal/observe"
	"github.com/rote/rote/internal/recipe"
)

// maxBeside bounds the neighbours by which a value is known.
const maxBeside = 6

// dataAround lists the page's labelled values for a label, and its table's columns for a header.
func (p *pass) dataAround(ctx context.Context, a anchor) (all []observe.Datum) {
	switch {
	case a.text == &a.of.Header && a.list != nil:
		if table, ok := p.tableOf(ctx, a.list); ok {
			return table.Columns
		}
	case a.text == &a.of.Label && a.list == nil:
		all, _ = observe.Survey(ctx, p.page) // with none, only the words count
	}
	return slices.DeleteFunc(all, func(d observe.Datum) bool { return !match.InSection(d.Sections, a.of.Section.Expand(p.values)) })
}

// noteSeen records what could tell an extractor's values and columns under other words. It returns the labels that show the same as one of them.
func (p *pass) noteSeen(ctx context.Context, e *recipe.Extractor) (twins []string) {
	around := map[*recipe.Extractor][]observe.Datum{}
	for _, a := range anchorsOf(e) {
		if a.text != &a.of.Header && (a.text != &a.of.Label || a.list != nil) {
			continue
		}
		if around[a.list] == nil {
			around[a.list] = p.dataAround(ctx, a)
		}
		all := around[a.list]
		i := slices.IndexFunc(all, func(d observe.Datum) bool {
			return match.SameLabel(d.Label, a.text.Expand(nil)) && (a.list != nil || d.Relation == a.of.Relation)
		})
		if i < 0 {
			continue
		}
		own := all[i]
		a.of.Seen = &recipe.Seen{Section: p.topicIn(own.Sections[:min(1, len(own.Sections))]), Topic: p.topicIn(own.Sections)}
		// What a parameter picks is one record of many, in which two values may be the same by chance.
		if a.of.Type != recipe.TypeString || len(p.recipe.Variables()) > 0 || !match.Tells(own.Text) || !p.isNewPhrase(own.Text) {
			continue
		}
		a.of.Seen.Own = match.Digest(own.Text)
		for _, d := range slices.Concat(all[i+1:], all[:i]) {
			switch digest := match.Digest(d.Text); {
			case digest == a.of.Seen.Own:
				twins, a.of.Seen.Twins = append(twins, d.Label), a.of.Seen.Twins+1
			case len(a.of.Seen.Beside) < maxBeside && d.Relation == own.Relation && slices.Equal(d.Sections, own.Sections) && p.isNewPhrase(d.Text) &&
				!slices.Contains(a.of.Seen.Beside, digest):
				a.of.Seen.Beside = append(a.of.Seen.Beside, digest)
			}
		}
	}
	return twins
}

// recognise finds an anchor's value or column by more than its words. Taken are the labels that it cannot have.
func (p *pass) recognise(ctx context.Context, a anchor, taken []string) (reanchoring, bool) {
	all, was := p.dataAround(ctx, a), a.text.Expand(nil)
	fresh := slices.DeleteFunc(slices.Clone(all), func(d observe.Datum) bool {
		return d.Label == "" || hasLabel(taken, match.Uncounted(d.Label)) || !p.isNewPhrase(d.Label) || d.Relation == "before" && a.of.Relation != "before"
	})
	found, ok := match.Recognise(was, a.of.Seen, fresh, all, p.topicOf(a))
	if !ok {
		return reanchoring{}, false
	}
	relation := p.relationUnder(ctx, a, found.Text)
	return a.movedTo(found, relation), relation != "" || a.list != nil
}

// showsSameRows reports whether a table has the columns that learning saw in a list's, with the same contents.
func showsSameRows(e *recipe.Extractor, table observe.List) bool {
	return slices.ContainsFunc(e.Fields, func(f recipe.Extractor) bool {
		return match.StandsStill(f.Seen, table.Columns) && slices.ContainsFunc(table.Columns, func(d observe.Datum) bool { return match.Digest(d.Text) == f.Seen.Own })
	})
}
