package engine

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/rote/rote/engine/internal/extract"
	"github.com/rote/rote/engine/internal/match"
	"github.com/rote/rote/engine/internal/observe"
	"github.com/rote/rote/flow"
	"github.com/rote/rote/internal/recipe"
	"github.com/rote/rote/internal/words"
)

// readMending reads one of the flow's extractors, and finds its anchors anew if they have drifted and the pass may.
func (p *pass) readMending(ctx context.Context, i int) (value any, err error) {
	e := &p.recipe.Extract[i]
	for tries := 0; ; tries++ {
		input := p.lastInput
		if value, err = p.read(ctx, e); err == nil && (p.kind == flow.KindLearn || p.watched() && e.Others == nil) {
			e.Others = p.othersOf(ctx, e)
		} else if err == nil {
			err = p.checkOptional(ctx, e, value)
		}
		code := flow.CodeOf(err)
		if code != flow.CodeDrift && (code != flow.CodeIncomplete || len(p.reanchor(ctx, e)) == 0) || tries == maxMends ||
			!p.mayMend(ctx, within("extract "+e.Name+": ", err)) {
			return value, err
		}
		// A list whose pages have been turned can be read again only by another pass.
		if turned := p.lastInput != input; turned && !p.onTrial() || !p.mendData(ctx, i) || p.mender.unproved {
			return nil, err
		} else if turned {
			p.mender.again = true
			return nil, err
		}
		p.mender.why = ""
		clear(p.gathered)
	}
}

func (p *pass) mendData(ctx context.Context, i int) bool {
	ctx, cancel := p.stepTime(ctx)
	defer cancel()
	e := &p.recipe.Extract[i]
	g := goal{phase: flow.PhaseSteps}
	phrases, _ := observe.Phrases(ctx, p.page)
	for _, a := range anchorsOf(e) {
		if label := a.text.Expand(p.values); !hasLabel(phrases, label) {
			g.labels = append(g.labels, label)
		}
	}
	g.reached = func(ctx context.Context) bool {
		now, _ := observe.Phrases(ctx, p.page)
		return g.hiddenIn(slices.DeleteFunc(now, func(text string) bool { return slices.Contains(phrases, text) })) >= words.Near
	}
	detours := len(g.labels) > 0
	if detours && p.reveal(ctx, g, words.Same) {
		return true
	}
	mended := false
	for j := range p.recipe.Extract {
		if other := &p.recipe.Extract[j]; other == e || readTogether(e, other) {
			mended = p.applyAnchors(j, p.reanchor(ctx, other)) || mended
		}
	}
	p.mender.why = "Nothing that is new to the page is near enough to take its place."
	return mended || detours && (p.reveal(ctx, g, words.Reworded) || len(g.labels) == len(anchorsOf(e)) && p.passNotice(ctx, g))
}

func (p *pass) applyAnchors(i int, changes []reanchoring) bool {
	if len(changes) == 0 {
		return false
	}
	e := &p.recipe.Extract[i]
	m := mend{Mend: flow.Mend{Kind: flow.MendAnchor, Phase: flow.PhaseExtract, Step: i + 1, Was: i + 1, Before: e.Describe(p.recipe.Origins[0])}, confidence: match.Sure}
	for _, c := range changes {
		if *c.text = recipe.Literal(c.to); c.text == &c.of.Label {
			c.of.Relation = c.relation
		}
		m.confidence, m.Evidence = min(m.confidence, c.confidence), strings.TrimSpace(m.Evidence+" "+c.why)
	}
	m.After = e.Describe(p.recipe.Origins[0])
	p.addMend(m)
	return true
}

// anchor is a text by which an extractor, or a part of it, finds its place.
type anchor struct {
	of   *recipe.Extractor
	text *recipe.Text
	// list is the innermost list around it, or nil.
	list *recipe.Extractor
}

// anchorsOf returns those on the extractor's own page, each before those within it.
func anchorsOf(e *recipe.Extractor) (all []anchor) {
	var add func(e, list *recipe.Extractor)
	add = func(e, list *recipe.Extractor) {
		if l := e.List; e.Response != nil || l != nil && l.Of == recipe.FromFile {
			return
		}
		for _, text := range e.Anchors() {
			if *text != "" && len(text.Refs()) == 0 && !strings.HasPrefix(string(*text), "css=") {
				all = append(all, anchor{e, text, list})
			}
		}
		for _, part := range e.Parts() {
			switch l := e.List; {
			case l == nil, part == l.Total:
				add(part, list)
			case l.Detail == nil || !slices.ContainsFunc(l.Detail.Fields, func(f recipe.Extractor) bool { return f.Name == part.Name }):
				add(part, e)
			}
		}
	}
	add(e, nil)
	return all
}

func hasLabel(texts []string, label string) bool {
	return slices.ContainsFunc(texts, func(text string) bool { return match.SameLabel(text, label) })
}

const maxOthers = 60

// othersOf lists what stands on the page beside an extractor's anchors, and could later be taken for one of them.
func (p *pass) othersOf(ctx context.Context, e *recipe.Extractor) []string {
	anchors, others := anchorsOf(e), slices.Clone(p.columns[e])
	phrases, _ := observe.Phrases(ctx, p.page) // with none, a repair is only more often left to an approver
	for _, phrase := range phrases {
		if slices.ContainsFunc(anchors, func(a anchor) bool {
			return a.text != &a.of.Header && words.Compare(a.text.Expand(nil), phrase, p.topicOf(a)) >= words.Overlapping
		}) {
			others = append(others, match.Uncounted(phrase))
		}
	}
	others = slices.DeleteFunc(others, func(text string) bool { return text == "" || !p.isNewPhrase(text) })
	slices.Sort(others)
	others = slices.Compact(others)
	return others[:min(maxOthers, len(others))]
}

func (p *pass) topicOf(a anchor) string {
	topic := []string{p.recipe.Name}
	if a.text != &a.of.Section {
		topic = append(topic, string(a.of.Section))
	}
	if a.list != nil {
		topic = append(topic, string(a.list.List.Title))
	}
	return strings.Join(topic, " ")
}

// checkOptional fails if an optional value is absent only because its label or header has been reworded.
func (p *pass) checkOptional(ctx context.Context, e *recipe.Extractor, value any) error {
	record, _ := value.(extract.Object)
	absent := value == nil || slices.ContainsFunc(record, func(m extract.Member) bool { return m.Value == nil })
	if !slices.ContainsFunc(anchorsOf(e), func(a anchor) bool {
		return a.of.Optional && (absent || a.text == &a.of.Header && len(p.columns[e]) > 0 && !hasLabel(p.columns[e], a.text.Expand(nil)))
	}) {
		return nil
	}
	for _, c := range p.reanchor(ctx, e) {
		if c.of.Optional && c.likeness == words.Reworded {
			return flow.Errorf(flow.CodeDrift, "the page has no %s, which is optional, but it has %s, which may be the same.", c.text.Quoted(), p.quote(c.to))
		}
	}
	return nil
}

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
		if found, ok := match.Reword(was, offered, gone, p.topicOf(a), closed); ok {
			why, relation := fmt.Sprintf("%s %s %s. %s", recipe.Quote(found.Text), found.Likeness, recipe.Quote(was), found.Why), relations[found.Text]
			changes = append(changes, reanchoring{a, found.Text, relation, found.Likeness, min(found.Confidence, relationConfidence(a, relation)), why})
			// What lies within a section or a table is looked for once that has been found.
			if taken = append(taken, found.Text); a.text == &a.of.Section || a.of.List != nil && a.text == &a.of.List.Title {
				break
			}
		}
	}
	return changes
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
		title := a.list.List.Title.Expand(p.values)
		if tables := slices.DeleteFunc(p.tablesLike(ctx, a.list), func(t observe.List) bool { return !match.InSection(t.Sections, title) }); len(tables) == 1 {
			return tables[0].Headers, nil
		}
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
				if relations[phrase] = p.relationOf(ctx, a, phrase, e.Relation); relations[phrase] == "" && !match.SameLabel(phrase, was) {
					relations[phrase] = p.relationOf(ctx, a, phrase, "")
				}
				if relations[phrase] != "" {
					offered = append(offered, phrase)
				}
			}
		}
	default:
		return slices.Clone(phrases), nil
	}
	return offered, relations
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

// tablesLike returns the tables that have at least half of the headers which the list's had, under these or other words.
func (p *pass) tablesLike(ctx context.Context, e *recipe.Extractor) []observe.List {
	c := p.newCollector(e)
	want := c.reader().Want(e, c.fields)
	want.Section, want.Most = "", 1
	lists, _ := observe.Lists(ctx, p.page, want) // with none, nothing is mended
	return slices.DeleteFunc(lists, func(t observe.List) bool {
		kept := slices.DeleteFunc(slices.Clone(c.fields), func(f recipe.Extractor) bool {
			return !slices.ContainsFunc(t.Headers, func(h string) bool { return words.Compare(f.Header.Expand(p.values), h, "") >= words.Near })
		})
		known := slices.DeleteFunc(slices.Clone(t.Headers), func(header string) bool { return !hasLabel(e.Others, header) })
		return 2*len(kept) < len(c.fields) && 2*len(known) < len(t.Headers)
	})
}
