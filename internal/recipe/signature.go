package recipe

import (
	"encoding/json"
	"regexp"
	"strings"
)

type keywords = map[string]any

// ParamsSchema returns a JSON Schema of the parameters. It guides a caller, and Bind judges.
func ParamsSchema(params []Param) json.RawMessage {
	properties, required := keywords{}, []string{}
	for _, p := range params {
		if properties[p.Name] = p.schema(); p.Default == nil {
			required = append(required, p.Name)
		}
	}
	return encodeSchema(keywords{"type": "object", "properties": properties, "required": required, "additionalProperties": false})
}

// unportable finds what Go's patterns may have and those of JSON Schema read differently, or not at all.
var unportable = regexp.MustCompile(`\(\?[^:]|\[:|\\[^dDwWsSb.*+?()\[\]{}|^$\\/]`)

func (p Param) schema() keywords {
	s, notes := keywords{"type": JSONTypes[p.Type].Type}, []string{p.Description}
	switch p.Type {
	case TypeFile:
		return keywords{"type": "object", "description": strings.TrimSpace(p.Description + " A file."), "required": []string{"name", "content"}, "additionalProperties": false,
			"properties": keywords{
				"name":    keywords{"type": "string", "description": "Such as invoice.pdf, with no folder"},
				"content": keywords{"type": "string", "contentEncoding": "base64", "description": "Its bytes, in base64"},
			}}
	case TypeList:
		item := p.Item()
		item.Description = ""
		s["items"], s["maxItems"] = item.schema(), MaxItems
	default:
		notes = append(notes, p.limit(s)...)
	}
	if p.Default != nil {
		s["default"] = p.Typed(*p.Default)
	}
	if p.Example != nil {
		s["examples"] = []any{p.Typed(*p.Example)}
	}
	if description := strings.TrimSpace(strings.Join(notes, " ")); description != "" {
		s["description"] = description
	}
	return s
}

// limit adds the rule of one value to its schema, and returns in words what a schema cannot say.
func (p Param) limit(s keywords) (notes []string) {
	if p.Type == TypeDate {
		s["format"] = "date"
	}
	for _, bound := range []struct{ value, keyword, words string }{{p.Min, "minimum", "Not before "}, {p.Max, "maximum", "Not after "}} {
		switch {
		case bound.value == "":
		case p.Type == TypeNumber || p.Type == TypeInteger:
			s[bound.keyword] = json.Number(bound.value)
		default:
			notes = append(notes, bound.words+bound.value+".")
		}
	}
	var options []any
	for _, option := range p.Options {
		options = append(options, p.Typed(option))
	}
	if options != nil {
		s["enum"] = options
	}
	if p.MaxLength > 0 {
		s["maxLength"] = p.MaxLength
	}
	if unportable.MatchString(p.Pattern) {
		notes = append(notes, "Matches the RE2 pattern "+p.Pattern)
	} else if p.Pattern != "" {
		s["pattern"] = "^(?:" + p.Pattern + ")$"
	}
	return notes
}

// DataSchema returns a JSON Schema of a run's data. Any value may be null, as a blank cell is, and none has a format
// to be checked: a reader that refused good data would have its caller run the flow again.
func DataSchema(data []Datum) json.RawMessage { return encodeSchema(recordSchema(data)) }

func recordSchema(fields []Datum) keywords {
	properties := keywords{}
	for _, f := range fields {
		properties[f.Name] = f.schema()
	}
	return keywords{"type": "object", "properties": properties}
}

var spellings = map[string]string{
	TypeDate: "A date, as 2026-03-31.", TypeDateTime: "A time, in RFC 3339.", TypeURL: "A URL.", TypePercent: "A percentage: 12.5 is 12.5%.", TypeMoney: "Money.",
}

func (d Datum) schema() keywords {
	s := keywords{}
	switch d.Type {
	case "":
		return s
	case TypeRecord:
		s = recordSchema(d.Fields)
	case TypeMoney:
		s = recordSchema([]Datum{{Name: "amount", Type: TypeString, Description: "A decimal number."}, {Name: "currency", Type: TypeString}})
	case TypeList:
		if s["items"] = (keywords{}); len(d.Fields) > 0 {
			s["items"] = recordSchema(d.Fields)
		}
	}
	s["type"] = []string{JSONTypes[d.Type].Type, "null"}
	if description := strings.TrimSpace(d.Description + " " + spellings[d.Type]); description != "" {
		s["description"] = description
	}
	return s
}

func encodeSchema(s keywords) json.RawMessage {
	data, _ := json.Marshal(s) // its numbers are canonical
	return data
}
