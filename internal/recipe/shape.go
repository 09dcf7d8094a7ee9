package recipe

import (
	"cmp"
	"fmt"
	"iter"
	"strings"
)

// Shape is the approved form of a write: where it goes, how often, and where
// each of its fields comes from.
type Shape struct {
	Method string `json:"method"`
	Origin string `json:"origin"`
	// Encoding is how the body is laid out: form, multipart, json, graphql, xml, text, file, or empty for none.
	Encoding string `json:"encoding,omitempty"`
	Count    int    `json:"count"`
	// Path has one field per segment.
	Path  []Field `json:"path"`
	Query []Field `json:"query,omitempty"`
	Body  []Field `json:"body,omitempty"`
	// Nested names the fields of the body that hold a JSON or XML document, whose own fields are in Body.
	Nested []string `json:"nested,omitempty"`
	// Fetched, if set, covers the part of the body that Body does not list.
	Fetched *Fetched `json:"fetched,omitempty"`
}

// Fetched says that a body, from At down, repeats the latest response to From, from Root down.
type Fetched struct {
	From Rule   `json:"from"`
	Root string `json:"root,omitempty"`
	At   string `json:"at,omitempty"`
	// Dropped are the document's fields that the page leaves out. [*] stands for every item of a list.
	Dropped []string `json:"dropped,omitempty"`
	// AnyOrder pairs the items of its outermost lists by their ids, where all have one.
	AnyOrder bool `json:"any_order,omitempty"`
	// File names a parameter that is a JSON list. The body adds its items to the list Into.
	File string `json:"file,omitempty"`
	Into string `json:"into,omitempty"`
}

// Name is the name shown for the fields that are as fetched.
func (f Fetched) Name() string {
	if f.At == "" {
		return "the rest"
	}
	return "the rest of " + strings.TrimPrefix(f.At, ".")
}

// Expects says in words what those fields must hold.
func (f Fetched) Expects() string {
	s := "what the run fetched from " + f.From.Line("")
	if f.Root != "" {
		s += ", under " + Quote(strings.TrimPrefix(f.Root, "."))
	}
	if len(f.Dropped) > 0 {
		s += ", without " + QuoteAll(f.Dropped)
	}
	if f.File != "" {
		s += ", with the items of the file " + string(Ref(f.File))
	}
	if f.AnyOrder {
		s += ", its items in any order"
	}
	return s
}

// Source says what a field is checked against at release.
type Source string

// The sources of a field.
const (
	// Constant, Parameter and Secret fields equal Value, expanded.
	Constant  Source = "constant"
	Parameter Source = "parameter"
	Secret    Source = "secret"
	// Option fields equal the value of the option that step Step chose.
	Option Source = "option"
	// Clock fields are today or now, written as Format says.
	Clock Source = "clock"
	// Page fields equal what this run saw at Place just before the write step.
	Page Source = "page"
	// File fields carry the file of the parameter Value, or what Format names of it.
	File Source = "file"
	// Read fields equal what a response to From held at Place, earlier in this run.
	Read Source = "read"
	// Record fields equal what the record that step Step found holds at Place. Step 0 stands for the rows that were checked.
	Record Source = "record"
	// Opaque fields only have the form that Format names.
	Opaque Source = "opaque"
)

// The formats of a field. Any other is a pattern of a date or time, such as "DD.MM.YYYY".
const (
	AsNumber      = "number"
	AsCommaNumber = "comma_number"
	AsHundredths  = "hundredths"
	AsTimestamp   = "iso8601"
	AsSeconds     = "unix_seconds"
	AsMillis      = "unix_millis"
	AsToken       = "token"
	AsText        = "text"
	// AsSHA256 marks a constant that looks like a credential, and is stored as its hash.
	AsSHA256 = "sha256"
	AsUpper  = "upper_case"
	AsLower  = "lower_case"
	// AsList joins several values with commas: those of the checked rows, the items of a list, or the options that a step chose.
	// With AsEach, the field is there once for each of them, or is an array. In its name, [*] stands for any index.
	AsList = "list"
	AsEach = "each"
	// These are parts of a file. With no format, a field is the whole file, with its name.
	AsContent   = "content"
	AsBase64    = "base64"
	AsDataURL   = "data_url"
	AsName      = "name"
	AsSize      = "size"
	AsMediaType = "media_type"
)

var formatWords = map[string]string{
	AsNumber: "a number", AsCommaNumber: "a number with a decimal comma", AsHundredths: "hundredths", AsTimestamp: "an ISO 8601 time",
	AsSeconds: "Unix seconds", AsMillis: "Unix milliseconds", AsToken: "a token", AsText: "text", AsSHA256: "a SHA-256",
	AsUpper: "capitals", AsLower: "small letters", AsList: "a list", AsEach: "one value for each", AsContent: "its content", AsBase64: "its content in base64",
	AsDataURL: "a data URL", AsName: "its name", AsSize: "its size", AsMediaType: "its media type",
}

// Field is one value of a write.
type Field struct {
	Name   string `json:"name,omitempty"`
	Source Source `json:"source"`
	// Kind tells a JSON number, boolean or null, or a file, from text.
	Kind   string `json:"kind,omitempty"`
	Value  Text   `json:"value,omitempty"`
	Format string `json:"format,omitempty"`
	Place  string `json:"place,omitempty"`
	Step   int    `json:"step,omitempty"`
	From   Rule   `json:"from,omitzero"`
}

// URL gives the shape's address with its variable segments named.
func (s Shape) URL() string {
	parts := make([]string, len(s.Path))
	for i, f := range s.Path {
		switch f.Source {
		case Constant, Parameter, Secret:
			if parts[i] = string(f.Value); f.Format == AsSHA256 {
				parts[i] = "{sha256:" + parts[i] + "}"
			}
		default:
			parts[i] = "{" + string(f.Source) + "}"
		}
	}
	return s.Origin + "/" + strings.Join(parts, "/")
}

// Expects says in words what the field must hold.
func (f Field) Expects() string {
	var s string
	switch f.Source {
	case Option:
		s = fmt.Sprintf("the option that step %d chooses", f.Step)
	case Clock:
		s = "the date or time of the run"
	case Page:
		s = "what the page holds in " + Quote(f.Place)
	case File:
		s = "the file " + f.Value.Quoted()
	case Read:
		s = "what the site answered to " + f.From.Line("") + " in " + f.Place
	case Record:
		if s = fmt.Sprintf("what the record of step %d holds in %s", f.Step, Quote(f.Place)); f.Step == 0 {
			s = "what the checked rows hold in " + Quote(f.Place)
		}
	case Opaque:
		s = "any value"
	default:
		s = f.Value.Quoted()
	}
	if f.Format != "" {
		s += ", as " + cmp.Or(formatWords[f.Format], f.Format)
	}
	if f.Kind != "" && f.Source != File {
		s += " (type " + f.Kind + ")"
	}
	return s
}

// PathName is the name shown for a segment of the path.
func PathName(index int) string { return fmt.Sprintf("path segment %d", index+1) }

// QueryName is the name shown for a field of the query.
// A header that is checked along with it has its name in brackets.
func QueryName(name string) string {
	if strings.HasPrefix(name, "(") {
		return name
	}
	return "?" + name
}

// Fields yields every field by the name shown for it, except the path's constants.
func (s Shape) Fields() iter.Seq2[string, Field] {
	return func(yield func(string, Field) bool) {
		for i, f := range s.Path {
			if f.Source != Constant && !yield(PathName(i), f) {
				return
			}
		}
		for _, f := range s.Query {
			if !yield(QueryName(f.Name), f) {
				return
			}
		}
		for _, f := range s.Body {
			if !yield(f.Name, f) {
				return
			}
		}
	}
}
