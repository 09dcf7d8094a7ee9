package recipe

import (
	"encoding/json"
	"slices"
)

// The types that extracted text can be read as. Parameters share the names.
const (
	TypeString  = "string"
	TypeNumber  = "number"
	TypeInteger = "integer"
	TypeBoolean = "boolean"
	TypeDate    = "date"
	TypeMoney   = "money"
	// TypeFile is for parameters only. In a text, a file stands for its name.
	TypeFile = "file"
	// TypeList is for parameters only. Its text has an item on each line.
	TypeList = "list"
)

// ValueTypes are the types that an extractor can read.
var ValueTypes = []string{TypeString, TypeNumber, TypeInteger, TypeMoney, TypePercent, TypeBoolean, TypeDate, TypeDateTime, TypeURL}

// Extractor reads one member of a run's data or of a record. Within a list, it looks only in each row.
type Extractor struct {
	Name string `json:"name"`
	// Type is empty for a list or a record, and for a question that leaves it open or has a Schema.
	Type string `json:"type,omitempty"`
	// Optional gives null where the page lacks the value.
	Optional bool `json:"optional,omitempty"`
	Section  Text `json:"section,omitempty"`
	// Header names the column of a table or file. The rest then looks only in its cell.
	Header Text `json:"header,omitempty"`

	// At most one of these says where the value is: by its label, in a link of that name, in a card's heading, or by a selector.
	Label   Text `json:"label,omitempty"`
	Link    Text `json:"link,omitempty"`
	Heading bool `json:"heading,omitempty"`
	CSS     Text `json:"css,omitempty"`
	// Relation is how learning found the value to sit by its label.
	Relation string `json:"relation,omitempty"`
	// Others are the headers of its table, or the labels like its own, as learning saw them. None of them is its own, reworded.
	Others []string `json:"others,omitempty"`
	// Seen is what else learning saw of a labelled value or a column.
	Seen *Seen `json:"seen,omitempty"`
	// Attribute is read in the place of the text.
	Attribute string `json:"attribute,omitempty"`
	// Text has one *, for the part of the text that is the value.
	Text Text `json:"text,omitempty"`
	// OfAll is true for a list's total, which in "25 of 130" is the second number.
	OfAll bool `json:"of_all,omitempty"`

	// Response is the request whose JSON answer has the value at Path. Within a list, Path starts at the item.
	Response *Rule `json:"response,omitempty"`
	Path     Text  `json:"path,omitempty"`
	// Fresh is true if learning saw the page ask for it after the flow's last input.
	Fresh bool `json:"fresh,omitempty"`

	// Fields make it a record, or with List those of each row.
	Fields []Extractor `json:"fields,omitempty"`
	List   *List       `json:"list,omitempty"`

	// Ask is what the extractor means. Learning compiles it into the other fields, unless a model is to answer it on EachRun.
	Ask     Text `json:"ask,omitempty"`
	EachRun bool `json:"each_run,omitempty"`
	// Schema is a JSON Schema that the answer must keep.
	Schema json.RawMessage `json:"schema,omitempty"`

	// Examples are what the page shows of the value, or of some rows. Learning puts an extractor in their place.
	Examples []string `json:"-"`
}

// Seen helps a repair to know a value or a column under other words.
type Seen struct {
	// Section is the nearest heading over it, and Topic has all of them.
	Section string `json:"section,omitempty"`
	Topic   string `json:"topic,omitempty"`
	// Own is a short digest of what it showed, and Beside the same for its neighbours.
	Own    string   `json:"own,omitempty"`
	Beside []string `json:"beside,omitempty"`
	// Twins counts the others that showed the same.
	Twins int `json:"twins,omitempty"`
}

// Shared returns what two sightings agree on.
func (s *Seen) Shared(other *Seen) *Seen {
	if s == nil || other == nil {
		return nil
	}
	var both Seen
	if s.Topic == other.Topic {
		both.Section, both.Topic = s.Section, s.Topic
	}
	if s.Own == other.Own {
		both.Twins = max(s.Twins, other.Twins)
		both.Own, both.Beside = s.Own, slices.DeleteFunc(slices.Clone(s.Beside), func(digest string) bool { return !slices.Contains(other.Beside, digest) })
	}
	return &both
}

// What a list is read from.
const (
	FromTable = "table"
	FromCards = "cards"
	FromJSON  = "json"
	FromFile  = "file"
)

// What a list gives, if not its rows.
const (
	GivesCount  = "count"
	GivesRecord = "record"
	GivesValue  = "value"
)

// List says where an extractor's rows are, and how to be sure of having all of them.
type List struct {
	// Of is empty until learning has found the rows of the examples.
	Of string `json:"of"`
	// Title is the caption or heading, or the name of the download; empty means any.
	Title Text `json:"title,omitempty"`
	// Selector picks the cards. If Inferred, learning chose it, and cards are looked for anew when it finds none.
	Selector Text `json:"selector,omitempty"`
	Inferred bool `json:"inferred,omitempty"`
	Sheet    Text `json:"sheet,omitempty"`

	Next Text `json:"next,omitempty"`
	More Text `json:"more,omitempty"`
	// OnePage says that a pager nearby is not the list's, or is not to be followed.
	OnePage bool `json:"one_page,omitempty"`
	Empty   Text `json:"empty,omitempty"`
	// Total reads the number of rows that the site says there are.
	Total *Extractor `json:"total,omitempty"`
	// Limit, unless 0, cuts the list.
	Limit int `json:"limit,omitempty"`

	// Keys pick the one row that GivesRecord and GivesValue are of.
	Keys   []Key   `json:"keys,omitempty"`
	Gives  string  `json:"gives,omitempty"`
	Detail *Detail `json:"detail,omitempty"`
}

// NumberedPager as a list's Next means whatever turns the page of a pager that has page numbers.
const NumberedPager Text = "true"

// Key is a value that a row must have.
type Key struct {
	Field Extractor `json:"field"`
	Value Text      `json:"value"`
}

// Detail reads more fields of each row from a page of its own.
type Detail struct {
	// Link reads the page's address from the row. Without it, Click names the row's control or one of its fields.
	Link   *Extractor  `json:"link,omitempty"`
	Click  Text        `json:"click,omitempty"`
	Fields []Extractor `json:"fields"`
}

// Parts returns the extractors directly within e.
func (e *Extractor) Parts() (parts []*Extractor) {
	add := func(all []Extractor) {
		for i := range all {
			parts = append(parts, &all[i])
		}
	}
	if add(e.Fields); e.List == nil {
		return parts
	}
	for i := range e.List.Keys {
		parts = append(parts, &e.List.Keys[i].Field)
	}
	if e.List.Total != nil {
		parts = append(parts, e.List.Total)
	}
	if d := e.List.Detail; d != nil {
		if add(d.Fields); d.Link != nil {
			parts = append(parts, d.Link)
		}
	}
	return parts
}

// Extractors returns all of the recipe's extractors, each before its parts.
func (r *Recipe) Extractors() (all []*Extractor) {
	var add func(e *Extractor)
	add = func(e *Extractor) {
		all = append(all, e)
		for _, part := range e.Parts() {
			add(part)
		}
	}
	for i := range r.Extract {
		add(&r.Extract[i])
	}
	return all
}

func (e *Extractor) texts() []Text {
	texts := []Text{e.Section, e.Header, e.Label, e.Link, e.CSS, e.Text, e.Path, e.Ask}
	if l := e.List; l != nil {
		texts = append(texts, l.Title, l.Selector, l.Sheet, l.Next, l.More, l.Empty)
		for _, key := range l.Keys {
			texts = append(texts, key.Value)
		}
		if l.Detail != nil {
			texts = append(texts, l.Detail.Click)
		}
	}
	return texts
}

// Leaves reports whether reading it may take the browser to another page.
func (e *Extractor) Leaves() bool {
	return e.List != nil && (e.List.Next != "" || e.List.More != "" && e.List.Of == FromJSON || e.List.Detail != nil) || slices.ContainsFunc(e.Parts(), (*Extractor).Leaves)
}

// ByExample reports whether learning has yet to infer the extractor or a part of it.
func (e *Extractor) ByExample() bool {
	return len(e.Examples) > 0 || slices.ContainsFunc(e.Parts(), (*Extractor).ByExample)
}
