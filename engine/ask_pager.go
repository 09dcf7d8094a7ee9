package engine

import (
	"context"
	"regexp"
	"slices"

	"github.com/rote/rote/engine/internal/observe"
	"github.com/rote/rote/flow"
	"github.com/rote/rote/internal/recipe"
	"github.com/rote/rote/internal/words"
)

var (
	// nextNames are in the order of trust: beside "›", a "»" leads to the last page.
	nextNames = []*regexp.Regexp{
		regexp.MustCompile(`^((go to )?next( page| results| rows)?|older( \pL+)?|weiter|nächste( seite)?|suivant|siguiente|volgende)$`),
		regexp.MustCompile(`^[›>→]$`), regexp.MustCompile(`^»$`),
	}
	moreName = regexp.MustCompile(`^((load|show|view|see) more( \pL+)?|mehr (laden|anzeigen))$`)
)

// addPager gives a list the control that leads to its other rows. It goes by Rote's own names
// for those, so that a page cannot talk the model into a click. Told is the one that the model named.
func (q *inquiry) addPager(ctx context.Context, e *recipe.Extractor, told string) error {
	ctx, cancel := q.stepTime(ctx)
	defer cancel()
	_, page, err := q.glance(ctx, e)
	if err != nil || page.List.Frame == nil {
		return err
	}
	sign, err := page.List.Pager(ctx, 1)
	if err != nil {
		return err
	}
	controls, err := observe.Controls(ctx, q.page, "")
	if err == nil {
		controls, err = page.List.Near(ctx, controls)
	}
	if err != nil {
		return err
	}
	// Cards under another heading may have a pager of their own.
	if own := page.List.Sections; len(own) > 0 && e.List.Of == recipe.FromTable {
		controls = slices.DeleteFunc(controls, func(c observe.Control) bool {
			return len(c.Sections) > 0 && !slices.Contains(own, c.Sections[0]) && !slices.Contains(c.Sections, own[0])
		})
	}
	if moreName.MatchString(words.Label(sign)) && slices.ContainsFunc(controls, func(c observe.Control) bool { return words.Label(c.Name()) == words.Label(sign) }) {
		e.List.More = recipe.Literal(sign)
		return nil
	}
	for _, form := range nextNames {
		for _, c := range controls {
			// One that is disabled today turns the page when there are more rows.
			disabled := slices.ContainsFunc(q.seen.controls, func(h observe.Holding) bool { return h.Disabled && h.Name() == c.Name() })
			if form.MatchString(words.Label(c.Name())) && (sign != "" || disabled) {
				e.List.Next = recipe.Literal(c.Name())
				return nil
			}
		}
	}
	if sign == "" && q.offers(told) {
		return flow.Errorf(flow.CodeIncomplete, "the model says that %s leads to more rows, and Rote does not know it for a pager. "+
			"Write `%s` with that as its `next:` or `more:`, or with `next: false`.", q.quote(told), e.Source())
	} else if sign == "" {
		e.List.Next = recipe.NumberedPager // many sites draw no pager until there is a second page
	}
	return nil
}

// offers reports whether the page has a control of that name which can be used.
func (q *inquiry) offers(name string) bool {
	return name != "" && slices.ContainsFunc(q.seen.controls, func(c observe.Holding) bool { return !c.Disabled && words.Label(c.Name()) == words.Label(name) })
}
