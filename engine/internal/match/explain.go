package match

import (
	"fmt"
	"slices"
	"strings"

	"github.com/rote/rote/engine/internal/observe"
	"github.com/rote/rote/flow"
	"github.com/rote/rote/internal/recipe"
	"github.com/rote/rote/internal/words"
)

// Describe names a control for a person.
func Describe(c observe.Control) string {
	s := c.Role
	if c.Name() != "" {
		s += " " + recipe.Quote(c.Name())
	}
	if len(c.Sections) > 0 {
		s += " in " + recipe.Quote(c.Sections[0])
	}
	return s
}

func missing(q Query, all, suitable []observe.Control) error {
	if q.Name == "" {
		return flow.Errorf(flow.CodeDrift, "no visible control that the step can use matches.")
	}
	if elsewhere := byName(q.Name, suitable); len(elsewhere) > 0 {
		return flow.Errorf(flow.CodeDrift, "no such control is in %q, but there is the %s.", q.Section, Describe(elsewhere[0]))
	}
	if other := byName(q.Name, all); len(other) > 0 {
		return flow.Errorf(flow.CodeDrift, "the page has the %s, which `%s` cannot use. %s", Describe(other[0]), q.Verb, remedy(other[0].Role))
	}
	if len(suitable) == 0 {
		suitable = all
	}
	var names, nearest []string
	for _, c := range suitable {
		names = append(names, c.Name())
	}
	for _, name := range words.Nearest(q.Name, names, 4) {
		nearest = append(nearest, Describe(suitable[slices.Index(names, name)]))
	}
	if len(nearest) == 0 {
		return flow.Errorf(flow.CodeDrift, "the page has no named controls.")
	}
	return flow.Errorf(flow.CodeDrift, "no control has that name. Nearest: %s.", strings.Join(nearest, "; "))
}

func remedy(role string) string {
	for _, verb := range []recipe.Verb{recipe.Type, recipe.Select, recipe.Check, recipe.Set, recipe.Upload} {
		if slices.Contains(kinds[verb][0], role) {
			return fmt.Sprintf("Use `%s`.", verb)
		}
	}
	return "Use `click`, or `select` if it opens a list."
}

func ambiguous(controls []observe.Control) error {
	var places []string
	advice := "If each is in a record, add its key, as in `in the row {{number}}`. If not, use `css=`."
	for i, c := range slices.Backward(controls[:min(4, len(controls))]) {
		places = slices.Insert(places, 0, Describe(c))
		for _, section := range slices.Backward(c.Sections) {
			others := slices.Delete(slices.Clone(controls), i, i+1)
			if !slices.ContainsFunc(others, func(o observe.Control) bool { return InSection(o.Sections, section) }) {
				advice = fmt.Sprintf("Add the section, as in `in %s`.", recipe.Quote(section))
			}
		}
	}
	return flow.Errorf(flow.CodeAmbiguous, "%d controls match: %s. %s", len(controls), strings.Join(places, "; "), advice)
}
