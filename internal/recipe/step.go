package recipe

import (
	"fmt"
	"slices"
	"strings"
)

// Verb says what a step does.
type Verb string

// The verbs, spelled as in a flow file.
const (
	Open        Verb = "open"
	Click       Verb = "click"
	DoubleClick Verb = "double-click"
	Type        Verb = "type"
	Select      Verb = "select"
	Check       Verb = "check"
	Uncheck     Verb = "uncheck"
	Press       Verb = "press"
	Upload      Verb = "upload"
	WaitFor     Verb = "wait for"
	Confirm     Verb = "confirm"
	ConfirmGone Verb = "confirm gone"
	FailOn      Verb = "fail on"
)

// Step is one line of a flow.
type Step struct {
	Verb Verb `json:"verb"`
	// Value is the URL, key, option or text that the verb takes.
	Value  Text    `json:"value,omitempty"`
	Target *Target `json:"target,omitempty"`
	// Evidence is nil until learning has found the control.
	Evidence *Evidence `json:"evidence,omitempty"`
	// Row is where learning found the key of a target that has one.
	Row *RowEvidence `json:"row,omitempty"`
	// Echo is where a write step's page showed the key of the row that was picked before it: in its "form", "dialog" or "heading".
	Echo   string  `json:"echo,omitempty"`
	Writes []Shape `json:"writes,omitempty"`
}

// Target is the author's description of a control: by Name or by CSS.
type Target struct {
	Name    Text `json:"name,omitempty"`
	CSS     Text `json:"css,omitempty"`
	Section Text `json:"section,omitempty"`
	// Row is the key of the record that holds the control. With no Name or CSS, the control is the record's checkbox.
	Row Text `json:"row,omitempty"`
}

// RowEvidence says where a record shows its key, so that the same text elsewhere in another record is not taken for it.
type RowEvidence struct {
	// Column is the key's header in a table. Elsewhere, the key is text number Slot of the record's Slots.
	Column string `json:"column,omitempty"`
	Slot   int    `json:"slot,omitempty"`
	Slots  int    `json:"slots,omitempty"`
	// Kin is the tag and class of that text, and its place among those that have them.
	Kin string `json:"kin,omitempty"`
	// Whole is true if the key stands alone. If not, Lead and Trail are the words that records have before and after it.
	Whole bool    `json:"whole,omitempty"`
	Lead  *string `json:"lead,omitempty"`
	Trail *string `json:"trail,omitempty"`
	// Outline is the nesting of the key and the control, by which a record is known when it has no neighbours.
	Outline string `json:"outline,omitempty"`
}

func (e RowEvidence) String() string {
	s := "the key is a part of"
	if e.Whole {
		s = "the key is all of"
	}
	if e.Column != "" {
		s += " the column " + Quote(e.Column)
	} else {
		s += fmt.Sprintf(" text %d of %d (%s)", e.Slot, e.Slots, e.Kin)
	}
	if e.Lead != nil {
		s += ", after " + Quote(*e.Lead)
	}
	if e.Trail != nil {
		s += ", before " + Quote(*e.Trail)
	}
	if e.Outline != "" {
		s += ", nested as " + e.Outline
	}
	return s
}

// Evidence is what both learning runs saw of a control, besides its name.
type Evidence struct {
	Role    string `json:"role"`
	Label   string `json:"label,omitempty"`
	Field   string `json:"field,omitempty"`
	ID      string `json:"id,omitempty"`
	TestID  string `json:"test_id,omitempty"`
	Link    string `json:"link,omitempty"`
	Form    string `json:"form,omitempty"`
	Section string `json:"section,omitempty"`
}

// Acts reports whether the step gives the page input, as opposed to reading it.
func (s Step) Acts() bool {
	return s.Verb != WaitFor && s.Verb != FailOn && !s.Confirms()
}

// Confirms reports whether the step confirms a write.
func (s Step) Confirms() bool { return s.Verb == Confirm || s.Verb == ConfirmGone }

// Checks returns the steps after steps[i] that judge its write: everything up
// to its last confirm, and the `fail on` steps before the next action. It is
// empty when steps[i] is not a write step.
func Checks(steps []Step, i int) []Step {
	if !steps[i].Acts() {
		return nil
	}
	rest := steps[i+1:]
	if next := slices.IndexFunc(rest, Step.Acts); next >= 0 {
		rest = rest[:next]
	}
	if !slices.ContainsFunc(rest, Step.Confirms) {
		return nil
	}
	for rest[len(rest)-1].Verb == WaitFor {
		rest = rest[:len(rest)-1]
	}
	return rest
}

// IsWrite reports whether a confirm follows steps[i].
func IsWrite(steps []Step, i int) bool { return len(Checks(steps, i)) > 0 }

// String gives the step as a flow file spells it.
func (s Step) String() string {
	switch {
	case s.Verb == Open || s.Verb == Press:
		return string(s.Verb) + " " + string(s.Value)
	case s.Target == nil:
		return string(s.Verb) + " " + s.Value.Quoted()
	case s.Verb == Type:
		return "type " + s.Value.Quoted() + " into " + s.Target.String()
	case s.Verb == Select:
		return "select " + s.Value.Quoted() + " in " + s.Target.String()
	case s.Verb == Upload:
		return "upload " + s.Value.Quoted() + " to " + s.Target.String()
	}
	return string(s.Verb) + " " + s.Target.String()
}

func (t Target) String() string {
	s := t.Name.Quoted()
	if t.CSS != "" {
		s = "css=" + string(t.CSS)
	}
	if t.Name == "" && t.CSS == "" {
		s = "the row " + t.Row.Quoted()
	} else if t.Row != "" {
		s += " in the row " + t.Row.Quoted()
	}
	if t.Section != "" {
		s += " in " + t.Section.Quoted()
	}
	return s
}

func (e Evidence) String() string {
	parts := []string{e.Role}
	for _, p := range [][2]string{
		{"labelled", e.Label}, {"in", e.Section}, {"field", e.Field}, {"id", e.ID},
		{"test id", e.TestID}, {"to", e.Link}, {"form", e.Form},
	} {
		if p[1] != "" {
			parts = append(parts, p[0]+" "+Quote(p[1]))
		}
	}
	return strings.Join(parts, ", ")
}
