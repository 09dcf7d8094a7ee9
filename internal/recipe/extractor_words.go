package recipe

import (
	"fmt"
	"strings"
)

// Describe says in words all that the extractor does. Base is the origin that need not be named.
func (e *Extractor) Describe(base string) string {
	var s string
	switch {
	case e.EachRun:
		s = "a model's answer on each run, as " + e.Form().String()
	case e.Uncompiled():
		s = "what learning finds"
	case e.List != nil:
		s = e.describeList(base)
	case len(e.Fields) > 0:
		s = "a record of " + describeFields(e.Fields, base)
	default:
		s = "the " + e.Type + e.place(base)
	}
	if e.Optional {
		s += ", if there is one"
	}
	if s += clauses(clause{"; it answers %s", e.Ask}); e.Schema != nil {
		s += "; it must keep the schema " + string(e.Schema)
	}
	return e.Name + ": " + s
}

func describeFields(fields []Extractor, base string) string {
	parts := make([]string, len(fields))
	for i := range fields {
		parts[i] = fields[i].Describe(base)
	}
	return "[" + strings.Join(parts, "; ") + "]"
}

type clause struct {
	format string
	text   Text
}

func clauses(all ...clause) (s string) {
	for _, c := range all {
		if c.text != "" {
			s += fmt.Sprintf(c.format, c.text.Quoted())
		}
	}
	return s
}

func (e *Extractor) place(base string) string {
	s := clauses(
		clause{" in the text %s", e.Text}, clause{" in the attribute %s", Text(e.Attribute)}, clause{" labelled %s", e.Label},
		clause{" of the link %s", e.Link}, clause{" at the selector %s", e.CSS}, clause{" under %s", e.Header}, clause{" at %s", e.Path}, clause{" in %s", e.Section},
	)
	if e.Heading {
		s += " in the heading"
	}
	if e.Relation != "" {
		s += " (" + e.Relation + ")"
	}
	if e.Response != nil {
		s += " of the answer to " + e.Response.Line(base)
	}
	if e.Fresh {
		s += ", asked for after the last input"
	}
	return s
}

func (e *Extractor) describeList(base string) string {
	l := e.List
	s := map[string]string{FromTable: "the table", FromCards: "the cards", FromJSON: "the list", FromFile: "the download"}[l.Of]
	s += clauses(clause{" %s", l.Title}, clause{" at the selector %s", l.Selector}, clause{", sheet %s", l.Sheet}) + e.place(base)
	var keys []string
	for _, key := range l.Keys {
		keys = append(keys, key.Value.Quoted()+key.Field.place(base))
	}
	switch row := "the row of " + s + " that has " + strings.Join(keys, " and "); l.Gives {
	case GivesCount:
		if s = "the number of rows of " + s; len(e.Fields) > 0 {
			s += " with " + describeFields(e.Fields, base)
		}
	case GivesValue:
		s = "the " + e.Fields[0].Type + e.Fields[0].place(base) + " in " + row
	case GivesRecord:
		s = row + ", with " + describeFields(e.Fields, base)
	default:
		s = "the rows of " + s + " with " + describeFields(e.Fields, base)
	}
	if l.Next == NumberedPager {
		s += "; if it has numbered pages, all are read"
	} else {
		s += clauses(clause{"; %s turns the page", l.Next})
	}
	s += clauses(clause{"; %s adds rows", l.More}, clause{"; %s means no rows", l.Empty})
	if l.OnePage {
		s += "; no further page is read"
	}
	if l.Total != nil {
		s += "; as many as the number" + l.Total.place(base)
	}
	if l.Limit > 0 {
		s += fmt.Sprintf("; cut after %d rows", l.Limit)
	}
	if d := l.Detail; d != nil {
		s += "; and from the page of each row" + clauses(clause{", opened by clicking %s", d.Click})
		if d.Link != nil {
			s += ", at the address" + d.Link.place(base)
		}
		s += ": " + describeFields(d.Fields, base)
	}
	return s
}
