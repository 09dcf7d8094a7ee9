package extract

import (
	"errors"
	"slices"
	"strings"

	"github.com/rote/rote/engine/internal/match"
	"github.com/rote/rote/engine/internal/observe"
	"github.com/rote/rote/flow"
	"github.com/rote/rote/internal/recipe"
	"github.com/rote/rote/internal/words"
)

// ErrLoading says that the page shows a placeholder where the data will be.
var ErrLoading = errors.New("the page is still loading its data")

// Label is a labelled value to read, with parameters expanded.
type Label struct {
	Text, Section, Type string
	// Relation is the one that learning found, or empty.
	Relation string
}

// structural relations are stated by the markup, so one can stand in for another after a redesign.
var structural = []string{"definition", "cell", "inline"}

// Labelled picks the pair that has the label and reads its value. It also returns the pair's relation.
// PageText is called, for suggestions, only when no pair has the label.
func (r Reader) Labelled(l Label, pairs []observe.Pair, pageText func() (string, error)) (any, string, error) {
	label := words.Label(l.Text)
	pairs = slices.DeleteFunc(slices.Clone(pairs), func(p observe.Pair) bool {
		return words.Label(p.Label) != label || !match.InSection(p.Sections, l.Section)
	})
	// A heading or a filter field often repeats the label of the value itself.
	accepted := [][]string{append([]string{"column", "after", "before"}, structural...), {"field"}, {"heading"}}
	if l.Relation != "" {
		accepted = [][]string{{l.Relation}, structural}
	}
	for _, relations := range accepted {
		found := slices.DeleteFunc(slices.Clone(pairs), func(p observe.Pair) bool { return !slices.Contains(relations, p.Relation) })
		if len(found) > 0 {
			value, err := r.agreed(l, found)
			return value, found[0].Relation, err
		}
	}
	if len(pairs) > 0 {
		return nil, "", flow.Errorf(flow.CodeDrift, "the value no longer sits by its label as it did when it was learned.")
	}
	text, err := pageText()
	if err != nil {
		return nil, "", err
	}
	lines := slices.DeleteFunc(strings.Split(text, "\n"), func(line string) bool { return len(line) > 120 })
	return nil, "", flow.Errorf(flow.CodeDrift, "no value has the label %s. Nearest texts: %s.", recipe.Quote(l.Text), recipe.QuoteAll(words.Nearest(l.Text, lines, 4)))
}

func (r Reader) agreed(l Label, found []observe.Pair) (any, error) {
	var texts []string
	for _, p := range found {
		if p.Value == nil {
			return nil, flow.Errorf(flow.CodeContractViolated, "the value is a picture or icon, with no words to read.")
		}
		if !slices.Contains(texts, *p.Value) {
			texts = append(texts, *p.Value)
		}
	}
	switch {
	case len(texts) > 1:
		return nil, flow.Errorf(flow.CodeAmbiguous, "%d values have the label %s: %s. Name the section with `in:`.",
			len(texts), recipe.Quote(l.Text), recipe.QuoteAll(texts[:min(4, len(texts))]))
	case placeholder(texts[0]):
		return nil, ErrLoading
	}
	value, err := r.Value(l.Type, texts[0])
	if err != nil {
		return nil, flow.Errorf(flow.CodeContractViolated, "%v.", err)
	}
	return value, nil
}
