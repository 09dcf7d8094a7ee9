package recipe

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/santhosh-tekuri/jsonschema/v6"

	"github.com/rote/rote/internal/words"
)

// JSONType is how a JSON Schema names one of the types of the data.
type JSONType struct{ Type, Format string }

// JSONTypes has the name of each type of the data.
var JSONTypes = map[string]JSONType{
	TypeString: {"string", ""}, TypeDate: {"string", "date"}, TypeDateTime: {"string", "date-time"}, TypeURL: {"string", "uri"},
	TypeNumber: {"number", ""}, TypePercent: {"number", "percent"}, TypeInteger: {"integer", ""}, TypeBoolean: {"boolean", ""},
	TypeMoney: {"object", "money"}, TypeRecord: {"object", ""}, TypeList: {"array", ""},
}

// Ours returns the type of the data that has this name, or "".
func (t JSONType) Ours() string {
	for ours, named := range JSONTypes {
		if named == t {
			return ours
		}
	}
	return ""
}

// formOf reads a schema that a flow file has admitted.
func formOf(name string, schema json.RawMessage) Datum {
	var s struct {
		Type              any
		Format            string
		Description       string
		Properties, Items json.RawMessage
	}
	_ = json.Unmarshal(schema, &s) // what is damaged has no type, and is refused for that
	d := Datum{Name: name, Description: s.Description}
	typ, _ := s.Type.(string)
	if pair, nullable := s.Type.([]any); nullable && len(pair) > 0 {
		typ, _ = pair[0].(string)
		d.Optional = true
	}
	if d.Type = (JSONType{typ, s.Format}).Ours(); d.Type == TypeList {
		d.Fields = formOf(name, s.Items).Fields
	}
	// A map would lose the order of the properties.
	dec := json.NewDecoder(bytes.NewReader(s.Properties))
	for _, err := dec.Token(); err == nil && dec.More(); {
		key, _ := dec.Token()
		var property json.RawMessage
		if err = dec.Decode(&property); err == nil {
			d.Fields = append(d.Fields, formOf(fmt.Sprint(key), property))
		}
	}
	return d
}

// jsonSchema returns a schema of the names and types alone.
func (d Datum) jsonSchema() json.RawMessage {
	named := JSONTypes[d.Type]
	s := fmt.Sprintf(`{"type":%q`, named.Type)
	if d.Optional {
		s = fmt.Sprintf(`{"type":[%q,"null"]`, named.Type)
	}
	if named.Format != "" {
		s += fmt.Sprintf(`,"format":%q`, named.Format)
	}
	switch d.Type {
	case TypeList:
		s += `,"items":` + string(Datum{Type: TypeRecord, Fields: d.Fields}.jsonSchema())
	case TypeRecord:
		var properties []string
		for _, f := range d.Fields {
			properties = append(properties, fmt.Sprintf("%q:%s", f.Name, f.jsonSchema()))
		}
		s += `,"properties":{` + strings.Join(properties, ",") + "}"
	}
	return json.RawMessage(s + "}")
}

// String gives the names and types in words.
func (d Datum) String() string {
	if d.IsValue() {
		return d.Type
	}
	var fields []string
	for _, f := range d.Fields {
		fields = append(fields, f.Name+": "+f.String())
	}
	return d.Type + " of [" + strings.Join(fields, "; ") + "]"
}

// SameForm reports whether two have the same names and types, in any order.
func (d Datum) SameForm(other Datum) bool {
	return d.Name == other.Name && d.Type == other.Type && len(d.Fields) == len(other.Fields) &&
		!slices.ContainsFunc(d.Fields, func(f Datum) bool { return !slices.ContainsFunc(other.Fields, f.SameForm) })
}

// CheckSchema says what is wrong with a JSON Schema.
func CheckSchema(schema json.RawMessage) error {
	_, err := compileSchema(schema)
	if invalid, ok := errors.AsType[*jsonschema.SchemaValidationError](err); ok {
		return firstFault(invalid.Err)
	}
	return err
}

func compileSchema(schema json.RawMessage) (*jsonschema.Schema, error) {
	doc, err := jsonschema.UnmarshalJSON(bytes.NewReader(schema))
	if err != nil {
		return nil, err
	}
	c := jsonschema.NewCompiler()
	c.DefaultDraft(jsonschema.Draft2020)
	c.UseLoader(jsonschema.SchemeURLLoader{}) // the default reads files
	const address = "urn:rote:schema"
	if err := c.AddResource(address, doc); err != nil {
		return nil, err
	}
	return c.Compile(address)
}

// KeepsSchema says how a value, in JSON, breaks the extractor's schema, or returns nil.
func (e *Extractor) KeepsSchema(value json.RawMessage) error {
	if e.Schema == nil || e.Optional && string(value) == "null" {
		return nil
	}
	schema, err := compileSchema(e.Schema)
	if err != nil {
		return err
	}
	doc, err := jsonschema.UnmarshalJSON(bytes.NewReader(value))
	if err != nil {
		return err
	}
	return firstFault(schema.Validate(doc))
}

// firstFault reduces the library's tree of faults to one line.
func firstFault(err error) error {
	fault, ok := errors.AsType[*jsonschema.ValidationError](err)
	if !ok {
		return err
	}
	for len(fault.Causes) > 0 {
		fault = fault.Causes[0]
	}
	return errors.New(words.Clip(strings.TrimPrefix(fault.Error(), "at '': "), 200))
}
