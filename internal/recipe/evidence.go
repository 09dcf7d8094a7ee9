package recipe

import (
	"fmt"
	"strings"

	"github.com/rote/rote/internal/words"
)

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
	// Action is the address that a button says it asks for, or that a row's link leads to, without the record's part.
	Action string `json:"action,omitempty"`
	// Hint is a placeholder or tooltip that repeats its label in a sentence.
	Hint string `json:"hint,omitempty"`
	// Icon is a digest of the icon of a control that was found by a tooltip which shows only under the pointer.
	Icon string `json:"icon,omitempty"`
	// Layer is InDialog or OnPage. A control of the other layer is never taken for this one.
	Layer string `json:"layer,omitempty"`
	// Type is an input's or a button's, Value what a box or a named button sends, and Query what follows the path of a link.
	Type  string `json:"type,omitempty"`
	Value string `json:"value,omitempty"`
	Query string `json:"query,omitempty"`
	// Topic has the sections around it. Before and After are the labels of the controls on either side.
	Topic  string `json:"topic,omitempty"`
	Before string `json:"before,omitempty"`
	After  string `json:"after,omitempty"`
	// Peers are the other controls of its form, and those that resemble it. None of them is ever taken for it.
	Peers []Evidence `json:"peers,omitempty"`
}

// The layers of a control.
const (
	OnPage   = "page"
	InDialog = "dialog"
)

func (e Evidence) String() string {
	parts := []string{e.Role}
	if e.Layer == InDialog {
		parts[0] += " of a dialog"
	}
	for _, p := range [][2]string{
		{"labelled", e.Label}, {"in", e.Section}, {"field", e.Field}, {"id", e.ID},
		{"test id", e.TestID}, {"to", e.Link}, {"form", e.Form},
	} {
		if p[1] != "" {
			parts = append(parts, p[0]+" "+Quote(p[1]))
		}
	}
	if len(e.Peers) > 0 {
		parts = append(parts, "told from "+words.Count(len(e.Peers), "other"))
	}
	if e.Icon != "" {
		parts = append(parts, "by its tooltip")
	}
	return strings.Join(parts, ", ")
}
