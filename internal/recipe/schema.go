package recipe

// Datum describes one member of a run's data.
type Datum struct {
	Name string
	// Type is a type of value, TypeList for a list of records, or TypeRecord for one. It is empty for a question whose form learning has yet to find.
	Type string
	// Fields are the members of a record, or of each of a list's.
	Fields []Datum
	// Optional is true if the flow says that the page may lack it. It is then null.
	Optional bool
	// Description is what the schema of a question says of it.
	Description string
}

// These types are for data only.
const (
	// TypePercent is the number before the sign: 12.5 for "12.5%".
	TypePercent = "percent"
	// TypeDateTime is a text in RFC 3339, with the offset.
	TypeDateTime = "datetime"
	// TypeURL is an absolute address.
	TypeURL    = "url"
	TypeRecord = "record"
)

// Schema describes the data that a run returns, in its order.
func (r *Recipe) Schema() []Datum { return schemaOf(r.Extract) }

// Form describes the member of the data that the extractor gives.
func (e *Extractor) Form() Datum { return schemaOf([]Extractor{*e})[0] }

// IsValue reports whether it is known to be neither a list nor a record.
func (d Datum) IsValue() bool { return d.Type != "" && d.Type != TypeList && d.Type != TypeRecord }

func schemaOf(extractors []Extractor) (all []Datum) {
	for _, e := range extractors {
		d := Datum{Name: e.Name, Type: e.Type, Optional: e.Optional, Fields: schemaOf(e.Fields)}
		switch l := e.List; {
		case e.Schema != nil && !e.placed():
			d = formOf(e.Name, e.Schema)
			d.Optional = d.Optional || e.Optional
		case l == nil && len(e.Fields) > 0:
			d.Type = TypeRecord
		case l == nil:
		case l.Gives == GivesCount:
			d.Type, d.Fields = TypeInteger, nil
		case l.Gives == GivesValue:
			d.Type, d.Fields = e.Fields[0].Type, nil
		default:
			if d.Type = map[string]string{"": TypeList, GivesRecord: TypeRecord}[l.Gives]; l.Detail != nil {
				d.Fields = append(d.Fields, schemaOf(l.Detail.Fields)...)
			}
		}
		all = append(all, d)
	}
	return all
}
