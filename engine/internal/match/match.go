// Package match is the built-in planner: it picks the one control that a step
// means, or abstains. Find needs the step's exact name. Reground, for a repair,
// takes another name if the rest of the evidence agrees. Nothing binds by position or likeness alone.
package match

import (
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
	// ByValue is true if a value gave the name. "Acme (2)" may then be another record than "Acme".
	ByValue bool
	// InRow is true if the control is one that each record has.
	InRow bool
	// Evidence is what learning saw, or nil.
	Evidence *recipe.Evidence
	// Topic has words that a label may gain or lose without changing its meaning, such as the flow's name.
	Topic    string
	Redactor *redact.Redactor
}

// Choice is a control, and the evidence on which it was chosen.
type Choice struct {
	observe.Control
	Why string
}

// Find returns the control that q means. Its error has code drift if there is
// none, and ambiguous if there are several.
func Find(q Query, controls []observe.Control) (Choice, error) {
	named := Named(q, controls)
	if len(named) == 0 {
		return Choice{}, missing(q, controls, where(controls, q.suits))
	}
	if e := q.Evidence; e != nil && e.Layer != "" {
		// A button of the same name in a dialog that learning never saw may be the answer to "Are you sure?".
		other := named[0]
		if named = where(named, func(c observe.Control) bool { return LayerOf(c) == e.Layer }); len(named) == 0 {
			return Choice{}, flow.Errorf(flow.CodeDrift, "the control was learned as a %s. The one that has its name now is a %s.", e, EvidenceOf(other, q.Redactor))
		}
	}
	named = prefer(named, func(c observe.Control) bool { return !c.BehindModal })
	named = prefer(named, func(c observe.Control) bool { return c.InDialog })
	named = prefer(named, func(c observe.Control) bool { return c.Role != "clickable" })
	// A control and the block around it are one choice.
	named = prefer(named, func(outer observe.Control) bool {
		return !slices.ContainsFunc(named, func(c observe.Control) bool { return slices.Contains(c.Around, outer.Ref) })
	})
	// After filling in a form, its one button is meant, not a link of the same name.
	if buttons := where(named, func(c observe.Control) bool { return c.Role != "link" }); len(buttons) == 1 && buttons[0].InActiveForm {
		named = buttons
	}
	if q.Evidence != nil {
		return weigh(q, named, controls)
	}
	if !oneChoice(named) {
		return Choice{}, ambiguous(named)
	}
	return Choice{named[0], "It is the only control that the step can mean."}, nil
}

// oneChoice reports whether the controls are one, or links to one address.
func oneChoice(controls []observe.Control) bool {
	first := controls[0]
	return len(controls) == 1 || first.Link != "" && !slices.ContainsFunc(controls, func(c observe.Control) bool { return c.Link != first.Link })
}

// kinds lists the roles that a verb can mean, in groups. A group counts only if none before it has the name.
var kinds = map[recipe.Verb][][]string{
	recipe.Type:    {{"textbox"}},
	recipe.Clear:   {{"textbox"}},
	recipe.Select:  {{"select", "combobox", "listbox"}, {"textbox"}, openers},
	recipe.Pick:    {{"textbox", "combobox"}, openers},
	recipe.Set:     {{"slider"}},
	recipe.Upload:  {{"file"}, openers},
	recipe.Check:   {{"checkbox", "switch", "menuitemcheckbox", "radio", "menuitemradio"}},
	recipe.Uncheck: {{"checkbox", "switch", "menuitemcheckbox"}},
}

// openers are what may open a list, a calendar or a file dialog, and may as well do anything else.
var openers = []string{"button", "clickable", "link", "menuitem", "element"}

// Named returns all controls that have the query's name, kind and section.
func Named(q Query, controls []observe.Control) []observe.Control {
	controls = where(controls, func(c observe.Control) bool { return q.suits(c) && InSection(c.Sections, q.Section) })
	for i := range controls {
		if q.ByValue {
			controls[i].Uncounted = nil
		}
	}
	groups := kinds[q.Verb]
	if groups == nil {
		// Plain text is meant only if no control has the name, or if it was what learning found.
		if named := byName(q.Name, where(controls, func(c observe.Control) bool { return c.Role != Text })); len(named) > 0 && !q.learnedAs(Text) {
			return named
		}
		return byName(q.Name, where(controls, func(c observe.Control) bool { return c.Role == Text }))
	}
	for _, roles := range groups {
		if named := byName(q.Name, where(controls, func(c observe.Control) bool { return slices.Contains(roles, c.Role) })); len(named) > 0 {
			return named
		}
	}
	// A field with no label of its own, or only a number, goes by the legend or heading over it.
	return where(controls, func(c observe.Control) bool {
		return slices.Contains(groups[0], c.Role) && q.Verb != recipe.Check && len(c.Sections) > 0 && SameLabel(c.Sections[0], q.Name) &&
			(len(c.Names) == 0 && len(c.Hints) == 0 || digits.MatchString(c.Name()) && len(c.Names) > 0)
	})
}

// Text is the role of what has none.
const Text = "text"

func (q Query) learnedAs(roles ...string) bool {
	return q.Evidence != nil && slices.Contains(roles, q.Evidence.Role)
}

// TakesText reports whether plain text may be what the query means.
func (q Query) TakesText() bool {
	return kinds[q.Verb] == nil && q.Name != "" && (q.Evidence == nil || q.learnedAs(Text))
}

// TakesTips reports whether an icon's tooltip may be what the query names.
func (q Query) TakesTips() bool {
	return (kinds[q.Verb] == nil || q.Verb == recipe.Select || q.Verb == recipe.Upload) && q.Name != "" && (q.Evidence == nil || q.Evidence.Icon != "")
}

// suits reports whether the query's verb can mean the control.
func (q Query) suits(c observe.Control) bool {
	groups := kinds[q.Verb]
	switch {
	case groups == nil:
		return c.Role != "file"
	case slices.Contains(openers, c.Role) && (c.Link != "" || q.Evidence != nil && !q.learnedAs(openers...)):
		return false // it must not stand in for a field that has gone
	}
	return slices.Contains(slices.Concat(groups...), c.Role)
}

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

// count matches the "(3)", "(Total: 3)" or "(3 items)" after a heading, which changes with the data. A bare number is a part of the name.
var count = regexp.MustCompile(` \((\pL+: )?\d[\d.,]*[k+]?( \pL+)?\)$`)

// Uncounted returns a heading without its count.
func Uncounted(heading string) string { return count.ReplaceAllString(heading, "") }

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
	var ofOne []string // "Download 1 files" is "Download 1 file"
	if before, after, counts := strings.Cut(" "+label, " 1 "); counts {
		for _, rest := range words.Singulars(after) {
			ofOne = append(ofOne, strings.TrimSpace(before+" 1 "+rest))
		}
	}
	for _, matches := range []func(observe.Control) bool{
		func(c observe.Control) bool { return slices.ContainsFunc(c.Names, exact) },
		func(c observe.Control) bool { return slices.ContainsFunc(c.Hints, exact) },
		func(c observe.Control) bool { return slices.ContainsFunc(c.Uncounted, exact) },
		func(c observe.Control) bool { return slices.ContainsFunc(c.Clues, exact) },
		func(c observe.Control) bool { return slices.Contains(ofOne, words.Label(c.Name())) },
	} {
		if found := where(controls, matches); len(found) > 0 {
			// A field is clicked only if nothing else has the name.
			return prefer(found, func(c observe.Control) bool { return c.Role != "textbox" && c.Role != "select" })
		}
	}
	return nil
}

// AsRadio turns a query for a list into one for a radio button with the label, if what has the list's name is a group of those.
func AsRadio(q Query, label string, controls []observe.Control) Query {
	inGroup := func(c observe.Control) bool {
		return c.Role == "radio" && InSection(c.Sections, q.Name) && InSection(c.Sections, q.Section)
	}
	if !slices.ContainsFunc(Named(q, controls), func(c observe.Control) bool { return isList(c.Role) }) && slices.ContainsFunc(controls, inGroup) {
		q.Verb, q.Name, q.Section = recipe.Check, label, q.Name
	}
	return q
}
