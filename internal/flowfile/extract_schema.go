package flowfile

import (
	"encoding/json"
	"regexp"
	"slices"
	"strings"

	"github.com/rote/rote/internal/recipe"
	"github.com/rote/rote/internal/words"
)

var (
	numberKeywords = []string{"enum", "const", "minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum", "multipleOf"}
	// keywords are those that a schema of each type may have. Any other could describe data that Rote cannot give.
	keywords = map[string][]string{
		"string": {"enum", "const", "pattern", "minLength", "maxLength"}, "number": numberKeywords, "integer": numberKeywords, "boolean": {"enum", "const"},
		"object": {"properties", "required", "additionalProperties"}, "array": {"items", "minItems", "maxItems", "uniqueItems"},
	}
	commonKeywords = []string{"type", "format", "title", "description", "$schema", "$comment"}

	// An exponent is bounded, since the validator computes with exact fractions.
	jsonNumber = regexp.MustCompile(`^-?(0|[1-9]\d*)(\.\d+)?([eE][-+]?\d{1,2})?$`)
)

const schemaTypes = "use string, number, integer, boolean, object or array; for a date `{type: string, format: date}`, and for an amount `{type: object, format: money}`"

// nesting is where a schema stands: it may be that of a list's rows, or of one of their members.
type nesting struct {
	depth        int
	isRow, inRow bool
}

// schema reads a JSON Schema. It returns nil if there is none, or it has a fault.
func (r *reader) schema(n *node) json.RawMessage {
	if n == nil {
		return nil
	}
	before := len(r.problems)
	text, _ := r.subschema(n, nesting{})
	if len(r.problems) > before || before == maxProblems {
		return nil
	} else if len(text) > MaxText {
		r.fail(n, "ask several questions", "the schema is longer than %d bytes", MaxText)
		return nil
	} else if err := recipe.CheckSchema(json.RawMessage(text)); err != nil {
		r.fail(n, "correct that keyword", "the schema is not valid: %v", err)
		return nil
	}
	return json.RawMessage(text)
}

// subschema returns a schema as JSON, and its type in the data.
func (r *reader) subschema(n *node, in nesting) (text, ours string) {
	f := map[string]*node{}
	for key, value := range r.entries(n, "a schema") {
		f[key.text] = value
	}
	for _, key := range []string{"$ref", "$defs", "definitions", "oneOf", "anyOf", "allOf", "not", "if"} {
		if f[key] != nil {
			r.fail(f[key], "write out one form, with its `type`", "a schema cannot have %q", key)
			return "", ""
		}
	}
	typ, spelled := r.schemaType(n, f["type"])
	if typ == "" {
		return "", ""
	}
	format := r.scalar(f["format"], "format")
	switch ours = (recipe.JSONType{Type: typ, Format: format}).Ours(); {
	case ours == "":
		r.fail(f["format"], "a string may be a date, date-time or uri, a number a percent, and an object money", "the type %s has no format %q", typ, format)
	case ours == recipe.TypeRecord && in.inRow:
		r.fail(n, "make its members columns of their own", "a row cannot hold an object")
	case ours == recipe.TypeRecord && (f["properties"] == nil || len(f["properties"].keys) == 0), ours == recipe.TypeList && f["items"] == nil:
		r.fail(n, "say what it holds", "the schema of an %s has no %s", typ, keywords[typ][0])
	case (ours == recipe.TypeRecord || ours == recipe.TypeList) && in.depth >= maxDataDepth:
		r.fail(n, "read it in another flow", "data is nested more than %d deep", maxDataDepth)
	}
	known := commonKeywords
	if ours != recipe.TypeMoney {
		known = slices.Concat(known, keywords[typ])
	}
	members := []string{`"type":` + spelled}
	for _, key := range n.keys {
		if !slices.Contains(known, key.text) {
			r.fail(key, words.Suggest(key.text, known), "a schema of type %s cannot have %q", typ, key.text)
		} else if key.text != "type" && key.text != "$schema" {
			members = append(members, jsonText(key.text)+":"+r.keyword(key.text, f, typ, in))
		}
	}
	return "{" + strings.Join(members, ",") + "}", ours
}

// schemaType returns the one type beside which a schema may allow null, and the keyword's value as JSON.
func (r *reader) schemaType(schema, n *node) (typ, spelled string) {
	if n == nil {
		if schema.kind == mapping || schema.kind == null {
			r.fail(schema, schemaTypes, "the schema has no type")
		}
		return "", ""
	}
	all := r.list(n, "type", MaxEntries)
	types := slices.DeleteFunc(slices.Clone(all), func(t *node) bool { return t.kind == null || t.text == "null" })
	switch {
	case len(types) != 1:
		r.fail(n, "give one, or one and \"null\"", "the schema has %d types", len(types))
		return "", ""
	case keywords[types[0].text] == nil:
		r.fail(n, schemaTypes, "a schema has no type %q", types[0].text)
		return "", ""
	case len(all) > 1:
		return types[0].text, "[" + jsonText(types[0].text) + `,"null"]`
	}
	return types[0].text, jsonText(types[0].text)
}

// keyword returns the value of a keyword as JSON. A node keeps only its spelling, so the keyword says what it is.
func (r *reader) keyword(key string, f map[string]*node, typ string, in nesting) string {
	n := f[key]
	var parts []string
	switch key {
	case "properties":
		in.depth, in.inRow = in.depth+1, in.isRow
		for name, value := range r.entries(n, key) {
			text, _ := r.subschema(value, in)
			parts = append(parts, jsonText(r.identifier(name, "a field"))+":"+text)
		}
		return "{" + strings.Join(parts, ",") + "}"
	case "items":
		text, ours := r.subschema(n, nesting{depth: in.depth, isRow: true})
		if ours != "" && ours != recipe.TypeRecord {
			r.fail(n, "name the value: `items: {type: object, properties: {name: {type: string}}}`", "the items of an array must be objects")
		}
		return text
	case "required":
		for _, name := range r.list(n, key, MaxEntries) {
			if p := f["properties"]; p != nil && !slices.ContainsFunc(p.keys, func(k *node) bool { return k.text == name.text }) {
				r.fail(name, "add it to `properties`", "%q is required, and is not a property", name.text)
			}
			parts = append(parts, jsonText(name.text))
		}
	case "enum":
		for _, item := range r.list(n, key, MaxEntries) {
			parts = append(parts, r.literal(item, key, typ))
		}
	case "const":
		return r.literal(n, key, typ)
	case "additionalProperties", "uniqueItems":
		return r.literal(n, key, "boolean")
	case "format", "title", "description", "$comment", "pattern":
		return r.literal(n, key, "string")
	default:
		return r.literal(n, key, "number")
	}
	return "[" + strings.Join(parts, ",") + "]"
}

func (r *reader) literal(n *node, what, typ string) string {
	if n.kind == null {
		return "null"
	}
	text := r.scalar(n, what)
	if typ == "string" {
		return jsonText(text)
	} else if n.kind == scalar && (typ == "boolean" && text != "true" && text != "false" || typ != "boolean" && !jsonNumber.MatchString(text)) {
		r.fail(n, "give a "+typ+" as JSON writes it", "%s cannot be %q", what, text)
	}
	return text
}

func jsonText(s string) string {
	var out strings.Builder
	enc := json.NewEncoder(&out)
	enc.SetEscapeHTML(false)
	_ = enc.Encode(s) // any string can be encoded
	return strings.TrimSpace(out.String())
}
