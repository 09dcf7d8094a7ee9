package act

import (
	"context"
	"slices"
	"strings"

	"github.com/rote/rote/engine/internal/observe"
	"github.com/rote/rote/flow"
	"github.com/rote/rote/internal/recipe"
	"github.com/rote/rote/internal/words"
)

// Option is one choice of a list.
type Option struct {
	Label, Value string
	Disabled     bool
	// These are set in a custom list. Lead is the label without its note, and Ticked is true if a click would undo the choice.
	Ref    int
	Lead   string
	Ticked bool
	// InLine is true if the note is in the lead's own line, where it may be a part of the name.
	InLine bool
}

// Select chooses the options of a native list that have the labels, and no others. Watch is as in Typing.
func (t *Ticket) Select(ctx context.Context, labels []string, watch int) error {
	indices, values := []int{}, []string{}
	for _, label := range labels {
		i, err := FindOption(t.Options, label)
		if err != nil {
			return err
		}
		if !slices.Contains(indices, i) {
			indices, values = append(indices, i), append(values, t.Options[i].Value)
		}
	}
	if err := given(t.give(ctx, "assign", "", indices)); err != nil {
		return err
	}
	return t.verify(ctx, watch, func(now observe.State) error {
		if !slices.Equal(slices.Sorted(slices.Values(now.Values)), slices.Sorted(slices.Values(values))) {
			return flow.Errorf(flow.CodeDrift, "the list did not keep the option.")
		}
		return nil
	})
}

// Missing is the kind of refusal for an option that a list does not have.
const Missing = "missing"

// FindOption returns the index of the option with the label.
func FindOption(options []Option, label string) (int, error) {
	for _, fits := range []func(Option) bool{
		func(o Option) bool { return strings.TrimSpace(o.Label) == strings.TrimSpace(label) },
		func(o Option) bool { return words.Fold(o.Label) == words.Fold(label) },
		func(o Option) bool { return o.Lead != "" && words.Fold(o.Lead) == words.Fold(label) },
	} {
		found := -1
		for i, o := range options {
			if !fits(o) {
				continue
			}
			// Two options of a custom list that give no value may be different records of one name.
			if found >= 0 && (options[found].Value != o.Value || o.Ref != 0 && o.Value == "") {
				return 0, flow.Errorf(flow.CodeAmbiguous, "several different options read %q.", label)
			}
			found = i
		}
		if found >= 0 && options[found].Disabled {
			return 0, &Refusal{Reason: "the option " + recipe.Quote(label) + " is disabled"}
		} else if found >= 0 {
			return found, nil
		}
	}
	if len(options) == 0 {
		return 0, &Refusal{Reason: "it shows no options", Kind: Missing}
	}
	var labels []string
	for _, o := range options {
		labels = append(labels, o.Label)
	}
	return 0, &Refusal{Reason: "it has no option " + recipe.Quote(label) + ". Nearest: " + recipe.QuoteAll(words.Nearest(label, labels, 5)), Kind: Missing}
}

// Popup is what a control opens: a custom list, or a calendar. It may be drawn anywhere in the control's frame.
type Popup struct{ opener *Ticket }

// Popup notes what the page shows before the control is clicked.
func (t *Ticket) Popup(ctx context.Context) (Popup, error) {
	return Popup{t}, t.ask(ctx, "beforeOpening")
}

// Part returns a part of the popup as a control.
func (p Popup) Part(ref int) observe.Control { return observe.Control{Ref: ref, Frame: p.opener.frame} }

// Opener returns the control that opens it, which may since have another name.
func (p Popup) Opener(ctx context.Context) (observe.Control, error) {
	var ref int
	err := p.opener.frame.Call(ctx, &ref, "relistOpener")
	return p.Part(ref), err
}

// Options lists the options that are on show.
func (p Popup) Options(ctx context.Context) (options []Option, err error) {
	err = p.opener.frame.Call(ctx, &options, "offers")
	return options, err
}

// SearchField returns the ref of the field that narrows the list, or 0.
func (p Popup) SearchField(ctx context.Context) (ref int, err error) {
	err = p.opener.frame.Call(ctx, &ref, "searchField")
	return ref, err
}

// Scroll shows the list's next options, and reports whether there were any.
func (p Popup) Scroll(ctx context.Context) (moved bool, err error) {
	err = p.opener.frame.Call(ctx, &moved, "scrollOffers")
	return moved, err
}

// Outcome is what a popup's control shows once a part of the popup has been clicked.
type Outcome struct {
	// Shown are the control's text, and the values of its fields.
	Shown []string
	// Open is true if the part is still on show, and Marked if it shows as chosen.
	Open, Marked bool
}

// Outcome returns nil if the page has replaced the control.
func (p Popup) Outcome(ctx context.Context) (outcome *Outcome, err error) {
	err = p.opener.frame.Call(ctx, &outcome, "afterChoice")
	return outcome, given(err)
}

// Calendar is what a date picker shows.
type Calendar struct {
	// Months are counted from January of the year 0.
	Months []int
	// Day, Previous and Next are refs, or 0.
	Day, Previous, Next int
}

// Calendar looks for a day of a month in the popup.
func (p Popup) Calendar(ctx context.Context, month, day int) (c Calendar, err error) {
	err = p.opener.frame.Call(ctx, &c, "calendar", month, day)
	return c, err
}
