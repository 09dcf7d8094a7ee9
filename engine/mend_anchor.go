package engine

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/rote/rote/engine/internal/match"
	"github.com/rote/rote/engine/internal/observe"
	"github.com/rote/rote/internal/recipe"
	"github.com/rote/rote/internal/words"
)

// reanchoring is new words for an anchor.
type reanchoring struct {
	anchor
	to, relation string
	likeness     words.Likeness
	confidence   match.Confidence
	why          string
}

// reanchor finds new words for those of an extractor's anchors that the page has lost.
func (p *pass) reanchor(ctx context.Context, e *recipe.Extractor) (changes []reanchoring) {
	phrases, err := observe.Phrases(ctx, p.page)
	if err != nil {
		return nil
	}
	// Anchors correspond one to one, so what was there before or is another's is out of the question.
	taken := slices.Clone(e.Others)
	for i := range p.recipe.Extract {
		for _, a := range anchorsOf(&p.recipe.Extract[i]) {
			taken = append(taken, a.text.Expand(nil))
		}
	}
	for _, a := range anchorsOf(e) {
		offered, relations := p.offeredTo(ctx, a, phrases)
		was := a.text.Expand(nil)
		if hasLabel(offered, was) {
			continue
		}
		if relation := p.relationOf(ctx, a, was, ""); relation != "" {
			changes = append(changes, reanchoring{a, was, relation, words.Same, relationConfidence(a, relation), "The value stands by " + recipe.Quote(was) + " in another way than it did."})
			continue
		}
		gone := slices.DeleteFunc(slices.Clone(taken), func(text string) bool {
			return match.SameLabel(text, was) || hasLabel(phrases, text) || hasLabel(offered, text) || hasSuccessor(e, a, text)
		})
		offered = slices.DeleteFunc(offered, func(text string) bool { return hasLabel(taken, text) || !p.isNewPhrase(text) })
		closed := a.text == &a.of.Header && len(e.Others) > 0 || a.of.List != nil && a.text == &a.of.List.Title && a.of.List.Of == recipe.FromTable
		found, ok := match.Reword(was, offered, gone, p.topicOf(a), closed, a.text == &a.of.Header)
		change, isTitle := a.movedTo(found, relations[found.Text]), a.of.List != nil && a.text == &a.of.List.Title
		if known, recognised := p.recognise(ctx, a, taken); recognised && (!ok || change.confidence < match.Sure || known.to != change.to) {
			// Words that surely say one thing, and evidence that says another, are for an approver to judge.
			if ok && change.confidence == match.Sure {
				known.confidence = match.Doubtful
			}
			change, ok = known, true
		}
		if !ok {
			continue
		}
		// What lies within a section or a table is looked for once that has been found.
		if changes, taken = append(changes, change), append(taken, change.to); a.text == &a.of.Section || isTitle {
			break
		}
	}
	return changes
}

func (a anchor) movedTo(found match.Rewording, relation string) reanchoring {
	why := fmt.Sprintf("%s %s %s. %s", recipe.Quote(found.Text), found.Likeness, a.text.Quoted(), found.Why)
	return reanchoring{a, found.Text, relation, found.Likeness, min(found.Confidence, relationConfidence(a, relation)), why}
}

// hasSuccessor reports whether a text that the page has lost lives on in another of the extractor's anchors than a.
func hasSuccessor(e *recipe.Extractor, a anchor, text string) bool {
	return slices.ContainsFunc(anchorsOf(e), func(other anchor) bool {
		return other.text != a.text && words.Compare(text, other.text.Expand(nil), "") == words.Reworded
	})
}

// relationConfidence is sure of a value that stands by its label as learned, or follows it. One that comes first may be the neighbour's.
func relationConfidence(a anchor, relation string) match.Confidence {
	if slices.Contains([]string{"", a.of.Relation, "definition", "cell", "inline", "after"}, relation) {
		return match.Sure
	}
	return match.Doubtful
}

// offeredTo lists the texts of the page that are of the anchor's kind, and for labels how each one's value stands by it.
func (p *pass) offeredTo(ctx context.Context, a anchor, phrases []string) (offered []string, relations map[string]string) {
	e, was := a.of, a.text.Expand(nil)
	switch l := e.List; {
	case a.text == &e.Header && a.list != nil:
		table, _ := p.tableOf(ctx, a.list)
		return table.Headers, nil
	case l != nil && a.text == &l.Title && l.Of == recipe.FromTable:
		for _, table := range p.tablesLike(ctx, e) {
			if match.InSection(table.Sections, was) {
				return []string{was}, nil
			}
			// Its own heading counts, unless that says nothing of the title and one further out does.
			near := slices.IndexFunc(table.Sections, func(s string) bool { return words.Compare(was, match.Uncounted(s), p.topicOf(a)) >= words.Near })
			if len(table.Sections) > 0 {
				offered = append(offered, match.Uncounted(table.Sections[max(0, near)]))
			}
		}
	case l != nil && (a.text == &l.Next || a.text == &l.More):
		controls, _ := observe.Controls(ctx, p.page, "")
		for _, c := range controls {
			offered = append(offered, c.Name())
		}
	case a.text == &e.Label && a.list == nil:
		relations = map[string]string{}
		for _, phrase := range phrases {
			if words.Compare(was, phrase, p.topicOf(a)) >= words.Overlapping && len(relations) < maxOthers {
				if relations[phrase] = p.relationUnder(ctx, a, phrase); relations[phrase] != "" {
					offered = append(offered, phrase)
				}
			}
		}
	default:
		return slices.Clone(phrases), nil
	}
	return offered, relations
}

// relationUnder is relationOf in the learned way, or under other words in any.
func (p *pass) relationUnder(ctx context.Context, a anchor, label string) string {
	relation := p.relationOf(ctx, a, label, a.of.Relation)
	if relation == "" && !match.SameLabel(label, a.text.Expand(nil)) {
		return p.relationOf(ctx, a, label, "")
	}
	return relation
}

// relationOf returns how a value of the extractor's type stands by a label, or "" if none does.
func (p *pass) relationOf(ctx context.Context, a anchor, label, learned string) string {
	if a.text != &a.of.Label || a.list != nil {
		return ""
	}
	trial := *a.of
	trial.Label, trial.Relation, trial.Optional = recipe.Literal(label), learned, false
	cell, relation, err := p.fromPage(ctx, &trial)
	if err == nil {
		_, err = p.reader().Typed(&trial, cell)
	}
	if err != nil {
		return ""
	}
	return relation
}

// tableOf returns the one table under a list's title that is like its own.
func (p *pass) tableOf(ctx context.Context, list *recipe.Extractor) (observe.List, bool) {
	title := list.List.Title.Expand(p.values)
	if tables := slices.DeleteFunc(p.tablesLike(ctx, list), func(t observe.List) bool { return !match.InSection(t.Sections, title) }); len(tables) == 1 {
		return tables[0], true
	}
	return observe.List{}, false
}

// tablesLike returns the tables that have at least half of the headers which the list's had, under these or other words.
func (p *pass) tablesLike(ctx context.Context, e *recipe.Extractor) []observe.List {
	c := p.newCollector(e)
	want := c.reader().Want(e, c.fields)
	want.Section, want.Most, want.Survey = "", 1, true
	lists, _ := observe.Lists(ctx, p.page, want) // with none, nothing is mended
	return slices.DeleteFunc(lists, func(t observe.List) bool {
		kept := slices.DeleteFunc(slices.Clone(c.fields), func(f recipe.Extractor) bool {
			was, topic := f.Header.Expand(p.values), strings.Join(t.Sections, " ")
			return !slices.ContainsFunc(t.Columns, func(d observe.Datum) bool {
				return words.Compare(was, d.Label, topic) >= words.Shortened || slices.ContainsFunc(d.Marks, func(mark string) bool { return words.Spells(mark, was, topic) })
			})
		})
		known := slices.DeleteFunc(slices.Clone(t.Headers), func(header string) bool { return !hasLabel(e.Others, header) })
		return !showsSameRows(e, t) && 2*len(kept) < len(c.fields) && 2*len(known) < len(t.Headers)
	})
}
