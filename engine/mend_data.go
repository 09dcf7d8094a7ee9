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
			g.labels, g.topic = append(g.labels, label), p.topicOf(a)
			if a.of.Seen != nil {
				g.section = a.of.Seen.Section
			}
		}
	}
	g.reached = func(ctx context.Context) bool {
		now, _ := observe.Phrases(ctx, p.page)
		return g.hiddenIn(slices.DeleteFunc(now, func(text string) bool { return slices.Contains(phrases, text) })) >= words.Shortened ||
			slices.ContainsFunc(p.reanchor(ctx, e), func(c reanchoring) bool { return c.confidence == match.Sure })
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
	return mended || detours && (p.reveal(ctx, g, words.Reworded) || p.reveal(ctx, g, words.Shortened) || len(g.labels) == len(anchorsOf(e)) && p.passNotice(ctx, g))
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
