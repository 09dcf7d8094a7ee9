package observe

import (
	"context"
	"slices"

	"github.com/rote/rote/engine/internal/browser"
)

// Keyed is a text of the page that may be a record's key.
type Keyed struct {
	// Index names it to Choose.
	Index int
	// Text holds the key. Others are the same text of neighbouring records that have such a control.
	Text   string
	Others []string
	// Column is its header, of the table's Headers. Slot counts it among the record's Slots texts.
	Column      string
	Headers     []string
	Slot, Slots int
	// Kin is its tag and class, and its place among the texts that have those. Runs are its text without the elements in it.
	Kin  string
	Runs []string
	// Record and Group number the record and its list.
	Record, Group int
	Sections      []string
	// Refs are the asked-for controls that the record has.
	Refs []int
	// Doubt, unless empty, says why the block may be no record. Outline is the nesting of the key and the control in it.
	Doubt, Outline string
}

// Keys lists the texts that have the letters of key, with the records that they share with the listed controls at refs.
func Keys(ctx context.Context, page *browser.Page, key string, refs []int) ([]Keyed, error) {
	var all []Keyed
	offset := 0
	err := each(ctx, page, func(frame *browser.Frame, found []Keyed) {
		for _, k := range found {
			k.Record, k.Group, k.Sections = k.Record+offset, k.Group+offset, slices.Concat(k.Sections, frame.Sections)
			all = append(all, k)
		}
		offset += 2 * len(found) // each adds at most a record and a group
	}, "keyed", key, append([]int{}, refs...))
	return all, err
}

// Held is what a record holds, as pairs of a place and a text. Neighbour is nil if it has none.
type Held struct{ Own, Neighbour [][2]string }

// Choose ties a control's ticket to the record with an Index of the latest Keys. With -1, the control is its own record.
func Choose(ctx context.Context, c Control, index int) (Held, error) {
	return call[Held](ctx, c.Frame, "choose", index, c.Ref)
}

// Surroundings returns the text around the ticket's control: of its "form", its "dialog" and each "heading"
// outside the list. It is nil if the control is in the record that was chosen last.
func Surroundings(ctx context.Context, page *browser.Page) (map[string]string, error) {
	frame, err := page.Active(ctx)
	if err != nil {
		return nil, err
	}
	return call[map[string]string](ctx, frame, "surroundings")
}
