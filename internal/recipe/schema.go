package recipe

// Datum describes one member of a run's data.
type Datum struct {
	Name string
	// Type is a type of value, TypeList for a list of records, or TypeRecord for one.
	Type string
	// Fields are the members of a record, or of each of a list's.
	Fields []Datum
	// Optional is true if the flow says that the page may lack it. It is then null.
	Optional bool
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
func (r *Recipe) Schema() []Datum {
	var all []Datum
	for _, e := range r.Extract {
		d := Datum{Name: e.Name, Type: e.Type}
		if e.Table != nil {
			d.Type = TypeList
			for _, c := range e.Table.Columns {
				d.Fields = append(d.Fields, Datum{Name: c.Name, Type: c.Type})
			}
		}
		all = append(all, d)
	}
	return all
}
