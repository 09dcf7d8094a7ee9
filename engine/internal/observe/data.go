package observe

import (
	"cmp"
	"context"
	"encoding/json"
	"slices"

	"github.com/rote/rote/engine/internal/browser"
)

// Want is what to look for on the page, or in each row of a list. The page script's wants.ts explains it and the other types here.
type Want struct {
	By        string     `json:"by"`
	Text      string     `json:"text"`
	Hint      string     `json:"hint"`
	Header    string     `json:"header"`
	Optional  bool       `json:"optional"`
	Attribute string     `json:"attribute"`
	Fields    []Want     `json:"fields"`
	Section   string     `json:"section"`
	Mentions  [][]string `json:"mentions"`
	From      *float64   `json:"from"`
	Most      int        `json:"most"`
	Survey    bool       `json:"survey"`
}

// Pair is a place that may be the wanted value.
type Pair struct {
	Label string
	// Value is nil when it has no words.
	Value                        *string
	Relation                     string
	Sections, Attributes, Around []string
	Place                        int
}

// Places lists the places that may be the wanted value.
func Places(ctx context.Context, page *browser.Page, want Want) ([]Pair, error) {
	return gather(ctx, page, func(frame *browser.Frame, p *Pair) { p.Sections = slices.Concat(p.Sections, frame.Sections) }, "places", want)
}

// Datum is a labelled value or a column, with what could tell it under another label.
type Datum struct {
	Label, Relation, Text string
	Marks, Sections       []string
}

// Survey lists every short text that has a value by it. Many of them are no labels.
func Survey(ctx context.Context, page *browser.Page) ([]Datum, error) {
	return gather(ctx, page, func(frame *browser.Frame, d *Datum) { d.Sections = slices.Concat(d.Sections, frame.Sections) }, "survey")
}

// Cell is one field of a row: a plain Text, or else the places or lists that it has.
type Cell struct {
	Text  *string
	Pairs []Pair
	Lists []List
}

// UnmarshalJSON implements json.Unmarshaler.
func (c *Cell) UnmarshalJSON(data []byte) error {
	if data[0] == '"' {
		if !slices.Contains(data, '\\') {
			c.Text = new(string(data[1 : len(data)-1]))
			return nil
		}
		return json.Unmarshal(data, &c.Text)
	}
	type plain Cell
	return json.Unmarshal(data, (*plain)(c))
}

// Row is a row of a table, or a card.
type Row struct {
	Cells      []Cell
	At         float64
	Whole      uint64
	Width      int
	Sum, Stray bool
	Sections   []string
}

// List is a table, or the cards that a selector picks. It has rows only if it has a header like each of the wanted ones.
type List struct {
	Frame                           *browser.Frame `json:"-"`
	Index                           int
	Selector                        string
	Sections, Headers, Paths, Notes []string
	Columns                         []Datum
	Slots                           [][2]int
	Rows                            []Row
	Count, Declared                 int
	Busy, Wider, Scrolls            bool
}

// Lists returns the page's tables or cards. The methods of earlier ones no longer work.
func Lists(ctx context.Context, page *browser.Page, want Want) (all []List, err error) {
	frames, err := page.Frames(ctx)
	for _, frame := range frames {
		own := want
		if len(frame.Sections) > 0 {
			own.Section = "" // its heading may be outside the frame
		}
		lists, err := call[[]List](ctx, frame, "lists", own)
		if err != nil {
			return nil, err
		}
		for _, l := range lists {
			l.Frame, l.Sections = frame, slices.Concat(l.Sections, frame.Sections)
			for i := range l.Rows {
				l.Rows[i].Sections = append(l.Rows[i].Sections, frame.Sections...)
			}
			all = append(all, l)
		}
	}
	return all, err
}

// Changed reports whether the page has touched the list since it was read.
func (l List) Changed(ctx context.Context) (bool, error) {
	return call[bool](ctx, l.Frame, "listChanged", l.Index)
}

// Scroll brings an offset to the top, or with nil the end into view. It reports whether anything moved.
func (l List) Scroll(ctx context.Context, at *float64) (bool, error) {
	return call[bool](ctx, l.Frame, "scrollList", l.Index, at)
}

// Pager returns the control or text that speaks of rows beyond so many pages, or "".
func (l List) Pager(ctx context.Context, pages int) (string, error) {
	return call[string](ctx, l.Frame, "pagerOf", l.Index, pages)
}

// AnyPager is Pager for a list whose place on the page is not known.
func AnyPager(ctx context.Context, page *browser.Page) (found string, err error) {
	err = each(ctx, page, func(_ *browser.Frame, here string) { found = cmp.Or(found, here) }, "pagerOf", -1, 1)
	return found, err
}

// StatedTotal returns the N of a text beside the list such as "1–25 of N", where count is the 25; or 0.
func (l List) StatedTotal(ctx context.Context, count int) (int, error) {
	return call[int](ctx, l.Frame, "statedTotal", l.Index, count)
}

// Near returns those of the listed controls that belong to the list and not to another.
func (l List) Near(ctx context.Context, controls []Control) ([]Control, error) {
	refs, err := call[[]int](ctx, l.Frame, "nearList", l.Index, Refs(controls))
	return slices.DeleteFunc(slices.Clone(controls), func(c Control) bool { return !slices.Contains(refs, c.Ref) }), err
}
