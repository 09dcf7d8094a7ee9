// Package match is the built-in planner: it picks the one control that a step
// means, or abstains. A name must match exactly; nothing binds by position or likeness.
package match

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/rote/rote/engine/internal/observe"
	"github.com/rote/rote/engine/internal/redact"
	"github.com/rote/rote/flow"
	"github.com/rote/rote/internal/recipe"
	"github.com/rote/rote/internal/words"
)

// Query describes a control, with parameters expanded.
type Query struct {
	Verb recipe.Verb
	// Name is empty when the controls were chosen by a selector or by focus.
	Name    string
	Section string
	// Evidence is what learning saw, or nil.
	Evidence *recipe.Evidence
	Redactor *redact.Redactor
}

// Find returns the control that q means. Its error has code drift if there is
// none, and ambiguous if there are several.
func Find(q Query, controls []observe.Control) (observe.Control, error) {
	named := Named(q, controls)
	if len(named) == 0 {
		return observe.Control{}, missing(q, controls, where(controls, q.suits))
	}
	named = prefer(named, func(c observe.Control) bool { return c.InDialog })
	named = prefer(named, func(c observe.Control) bool { return c.Role != "clickable" })
	// After filling in a form, its one button is meant, not a link of the same name.
	if buttons := where(named, func(c observe.Control) bool { return c.Role != "link" }); len(buttons) == 1 && buttons[0].InActiveForm {
		named = buttons
	}
	if q.Evidence != nil {
		var err error
		if named, err = weigh(q, named); err != nil {
			return observe.Control{}, err
		}
	}
	// Links to one address are one choice.
	if first := named[0]; len(named) > 1 && (first.Link == "" || slices.ContainsFunc(named, func(c observe.Control) bool { return c.Link != first.Link })) {
		return observe.Control{}, ambiguous(named)
	}
	return named[0], nil
}

// Named returns all controls that have the query's name, kind and section.
func Named(q Query, controls []observe.Control) []observe.Control {
	return byName(q.Name, where(controls, func(c observe.Control) bool { return q.suits(c) && InSection(c.Sections, q.Section) }))
}

func (q Query) suits(c observe.Control) bool { return suits(q.Verb, c.Role) }

func where(controls []observe.Control, keep func(observe.Control) bool) []observe.Control {
	var kept []observe.Control
	for _, c := range controls {
		if keep(c) {
			kept = append(kept, c)
		}
	}
	return kept
}

func prefer(controls []observe.Control, better func(observe.Control) bool) []observe.Control {
	if kept := where(controls, better); len(kept) > 0 {
		return kept
	}
	return controls
}

// suits reports whether the verb can mean a control of the role.
func suits(verb recipe.Verb, role string) bool {
	switch verb {
	case recipe.Type:
		return role == "textbox"
	case recipe.Select:
		return role == "select"
	case recipe.Upload:
		return role == "file"
	case recipe.Check, recipe.Uncheck:
		return slices.Contains([]string{"checkbox", "switch", "menuitemcheckbox"}, role) ||
			verb == recipe.Check && (role == "radio" || role == "menuitemradio")
	default:
		return role != "file"
	}
}

// count matches the number on a tab or heading, which changes with the data.
var count = regexp.MustCompile(`^\d[\d.,]*k? | \d[\d.,]*[k+]?$| \([^()]*\d[^()]*\)$`)

// SameLabel reports whether a text on the page is the label, give or take a count beside it.
func SameLabel(onPage, label string) bool {
	onPage, label = words.Label(onPage), words.Label(label)
	return onPage == label || count.ReplaceAllString(onPage, "") == label
}

// InSection reports whether one of the sections has the name. Anything is in the section "".
func InSection(sections []string, name string) bool {
	return name == "" || slices.ContainsFunc(sections, func(s string) bool { return SameLabel(s, name) })
}

// byName returns the controls that match in the strongest way that any does.
func byName(name string, controls []observe.Control) []observe.Control {
	if name == "" {
		return controls
	}
	label := words.Label(name)
	exact := func(s string) bool { return words.Label(s) == label }
	for _, matches := range []func(observe.Control) bool{
		func(c observe.Control) bool { return slices.ContainsFunc(c.Names, exact) },
		func(c observe.Control) bool { return slices.ContainsFunc(c.Hints, exact) },
		func(c observe.Control) bool { return slices.ContainsFunc(c.Uncounted, exact) },
	} {
		if found := where(controls, matches); len(found) > 0 {
			// A field is clicked only if nothing else has the name.
			return prefer(found, func(c observe.Control) bool { return c.Role != "textbox" && c.Role != "select" })
		}
	}
	return nil
}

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
	for _, verb := range []recipe.Verb{recipe.Type, recipe.Select, recipe.Check, recipe.Upload} {
		if suits(verb, role) {
			return fmt.Sprintf("Use `%s`.", verb)
		}
	}
	return "Use `click`, and then click the option if it opens a list."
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
