package extract

import (
	"cmp"
	"errors"
	"regexp"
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

// Missing says that nothing is where an extractor looks.
type Missing struct{ Failure *flow.Error }

func (m Missing) Error() string { return m.Failure.Message }
func (m Missing) Unwrap() error { return m.Failure }

func missing(format string, args ...any) error {
	return Missing{flow.Errorf(flow.CodeDrift, format, args...)}
}

// IsMissing reports whether err is Missing.
func IsMissing(err error) bool { return errors.As(err, new(Missing)) }

// Want returns what the page must be asked for to read an extractor. Fields are those of its rows, if it has any.
func (r Reader) Want(e *recipe.Extractor, fields []recipe.Extractor) observe.Want {
	w := observe.Want{By: "own", Header: e.Header.Expand(r.Values), Optional: e.Optional, Attribute: e.Attribute}
	switch {
	case e.List != nil:
		w.By, w.Text, w.Section = e.List.Of, e.List.Selector.ExpandCSS(r.Values), e.List.Title.Expand(r.Values)
		for i := range fields {
			w.Fields = append(w.Fields, r.Want(&fields[i], fields[i].Fields))
		}
		return w
	case e.Label != "":
		w.By, w.Text = "label", e.Label.Expand(r.Values)
		w.Hint = Hint(w.Text)
	case e.Link != "":
		w.By, w.Text = "link", e.Link.Expand(r.Values)
	case e.CSS != "":
		w.By, w.Text = "css", e.CSS.ExpandCSS(r.Values)
	case e.Heading:
		w.By = "heading"
	case e.Text != "" && e.Header == "" && e.Attribute == "":
		// The last letters may be those of a plural.
		hint := []rune(Hint(strings.Join(e.Text.Pattern(r.Values), " ")))
		w.By, w.Hint = "text", string(hint[:min(len(hint), max(3, len(hint)-3))])
	}
	if w.Attribute == "" && e.Text == "" {
		w.Attribute = map[string]string{recipe.TypeURL: "href", recipe.TypeDate: "datetime", recipe.TypeDateTime: "datetime"}[e.Type]
	}
	return w
}

// structural relations are stated by the markup, so one can stand in for another after a redesign.
var structural = []string{"definition", "cell", "inline"}

// Place picks the value among the places that the page gave for Want. It also returns how that sits by its label.
func (r Reader) Place(e *recipe.Extractor, pairs []observe.Pair) (c Cell, relation string, err error) {
	name, section := cmp.Or(e.Label, e.Link).Expand(r.Values), e.Section.Expand(r.Values)
	pairs = slices.DeleteFunc(slices.Clone(pairs), func(p observe.Pair) bool {
		return name != "" && words.Label(p.Label) != words.Label(name) || !match.InSection(p.Sections, section)
	})
	if e.Label != "" && len(pairs) > 0 {
		if pairs = byRelation(pairs, e.Relation); len(pairs) == 0 {
			return c, "", flow.Errorf(flow.CodeDrift, "the value no longer sits by its label as it did when it was learned.")
		}
		relation = pairs[0].Relation
	}
	var cells []Cell
	for _, p := range pairs {
		found, err := r.cellsAt(e, p)
		if err != nil {
			return c, relation, err
		}
		for _, one := range found {
			if !slices.ContainsFunc(cells, func(other Cell) bool { return other.Text == one.Text && other.Stamp == one.Stamp }) && len(cells) < 50 {
				cells = append(cells, one)
			}
		}
	}
	c, err = r.only(e, cells)
	return c, relation, err
}

func byRelation(pairs []observe.Pair, learned string) []observe.Pair {
	// A heading or a filter field often repeats the label of the value itself.
	accepted := [][]string{append([]string{"column", "after", "before"}, structural...), {"field"}, {"heading"}}
	if learned != "" {
		accepted = [][]string{{learned}, structural}
	}
	for _, relations := range accepted {
		if found := slices.DeleteFunc(slices.Clone(pairs), func(p observe.Pair) bool { return !slices.Contains(relations, p.Relation) }); len(found) > 0 {
			return found
		}
	}
	return nil
}

func (r Reader) cellsAt(e *recipe.Extractor, p observe.Pair) (cells []Cell, err error) {
	for _, text := range p.Around {
		if cells = r.within(e, text); len(cells) > 0 {
			break
		}
	}
	switch {
	case p.Relation == "text":
		return cells, nil
	case e.Attribute != "" || e.Type == recipe.TypeURL && e.Text == "" && len(p.Attributes) > 0:
		for _, text := range p.Attributes {
			cells = append(cells, r.within(e, text)...)
		}
		return cells, nil
	case p.Value == nil:
		return nil, flow.Errorf(flow.CodeContractViolated, "the value is a picture or icon, with no words to read.")
	case placeholder(*p.Value):
		return nil, ErrLoading
	case len(p.Attributes) == 1 && e.Text == "":
		return []Cell{{Text: *p.Value, Stamp: p.Attributes[0]}}, nil
	}
	return r.within(e, *p.Value), nil
}

// within returns what a text has for the * of the extractor's pattern, or all of it if there is none.
func (r Reader) within(e *recipe.Extractor, text string) (cells []Cell) {
	if e.Text == "" || blank(text) && e.Header != "" {
		return []Cell{{Text: text}}
	}
	parts := e.Text.Pattern(r.Values)
	r.ofAll = e.OfAll
	for _, found := range r.Between(e.Type, text, parts[0], parts[1]) {
		cells = append(cells, Cell{Text: found})
	}
	return cells
}

// Between returns what a text has between two runs of words. Where one is empty, a number reaches only as far as it goes.
func (r Reader) Between(typ, text, before, after string) []string {
	find := func(text string) []string {
		found := words.Between(text, before, after)
		for _, singular := range words.Singulars(after) {
			if slices.ContainsFunc(words.Between(text, before, singular), func(s string) bool { return r.figureAt(typ, s, before, after) == "1" }) {
				found = append(found, "1")
			}
		}
		return found
	}
	found := find(text)
	if len(found) == 0 && numeric(typ) && strings.Count(text, "\n") < 3 {
		found = find(strings.ReplaceAll(text, "\n", " ")) // a tab may lay out its number and its word as blocks
	}
	for i := range found {
		found[i] = r.figureAt(typ, found[i], before, after)
	}
	return found
}

var partOfFigure = regexp.MustCompile(`(?i)^([-−–+(\d\p{Sc}%].*|.*[\d)\p{Sc}%]|[kmb]|bn|thousand|million|billion|minus|over|about|than|of|to)[.,]?$`)

// figureAt returns the figure at the anchored end of a text, if the word beyond it cannot be a part of it. Otherwise it returns the text.
func (r Reader) figureAt(typ, text, before, after string) string {
	parts, fromStart := strings.Fields(text), strings.TrimSpace(after) == ""
	if !numeric(typ) || !fromStart && strings.TrimSpace(before) != "" {
		return text
	}
	for n := min(len(parts), 5); n > 0; n-- {
		figure, rest := parts[len(parts)-n:], parts[max(0, len(parts)-n-1):len(parts)-n]
		if fromStart {
			figure, rest = parts[:n], parts[n:min(len(parts), n+1)]
		}
		candidate := strings.TrimRight(strings.Join(figure, " "), ".,;:!")
		// In "Page 2 150 results", the space may or may not group thousands.
		spaced := len(rest) > 0 && !fromStart && n > 1 && typ != recipe.TypeMoney && typ != recipe.TypePercent
		if _, err := r.Value(typ, candidate); err == nil && !spaced && (len(rest) == 0 || !partOfFigure.MatchString(rest[0]) || !fromStart && (rest[0] == "of" && r.ofAll || strings.HasSuffix(rest[0], ":"))) {
			return candidate
		}
	}
	return text
}

func (r Reader) only(e *recipe.Extractor, cells []Cell) (Cell, error) {
	// A sentence that has the words may have no figure at all.
	if e.Text != "" && numeric(e.Type) && len(cells) > 1 {
		if figures := slices.DeleteFunc(slices.Clone(cells), func(c Cell) bool { return !strings.ContainsAny(c.Text, "0123456789") }); len(figures) > 0 {
			cells = figures
		}
	}
	switch {
	case len(cells) == 1:
		return cells[0], nil
	case len(cells) == 0 && e.Optional:
		return Cell{Absent: true}, nil
	case len(cells) == 0:
		return Cell{}, missing("no value has %s.", r.anchor(e))
	}
	var texts []string
	for _, c := range cells[:min(4, len(cells))] {
		texts = append(texts, r.hidden(c.Text))
	}
	return Cell{}, flow.Errorf(flow.CodeAmbiguous, "%d values have %s: %s. Name the section with `in:`, or be more exact.", len(cells), r.anchor(e), recipe.QuoteAll(texts))
}

func (r Reader) hidden(text string) string {
	if r.Hide == nil {
		return text
	}
	return r.Hide(text)
}

func (r Reader) anchor(e *recipe.Extractor) string {
	var parts []string
	for _, part := range []struct {
		what string
		text recipe.Text
	}{{"the label ", e.Label}, {"the link ", e.Link}, {"the selector ", e.CSS}, {"the attribute ", recipe.Text(e.Attribute)}, {"the text ", e.Text}} {
		if part.text != "" {
			parts = append(parts, part.what+recipe.Quote(part.text.Expand(r.Values)))
		}
	}
	return cmp.Or(strings.Join(parts, " and "), map[bool]string{true: "a heading", false: "a link"}[e.Heading])
}

func sameText(a, b string) bool { return words.Fold(a) == words.Fold(b) }
