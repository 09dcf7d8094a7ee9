package engine

import (
	"context"
	"slices"
	"strings"

	"github.com/rote/rote/engine/internal/match"
	"github.com/rote/rote/engine/internal/observe"
	"github.com/rote/rote/internal/recipe"
	"github.com/rote/rote/internal/words"
)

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
			unnamed := *text == "" || *text == recipe.NumberedPager && e.List != nil && text == &e.List.Next
			if !unnamed && len(text.Refs()) == 0 && !strings.HasPrefix(string(*text), "css=") {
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
	anchors, others := anchorsOf(e), slices.Concat(p.columns[e], p.noteSeen(ctx, e))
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

// ofType has the words that a label need not say, since the type of its value does.
var ofType = map[string]string{recipe.TypeDate: "date", recipe.TypeDateTime: "date time", recipe.TypeMoney: "amount", recipe.TypeURL: "link"}

func (p *pass) topicOf(a anchor) string {
	topic := []string{p.recipe.Name}
	if a.text != &a.of.Section {
		topic = append(topic, string(a.of.Section))
	}
	if a.of.Seen != nil && a.text != &a.of.Section {
		topic = append(topic, a.of.Seen.Topic)
	}
	if a.text == &a.of.Label || a.text == &a.of.Header {
		topic = append(topic, ofType[a.of.Type])
	}
	if a.list != nil {
		topic = append(topic, string(a.list.List.Title))
	}
	return strings.Join(topic, " ")
}
