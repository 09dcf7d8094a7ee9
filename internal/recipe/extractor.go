package recipe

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

// Extractor reads one member of a run's data: a labelled value or a table.
type Extractor struct {
	Name    string `json:"name"`
	Label   Text   `json:"label,omitempty"`
	Section Text   `json:"section,omitempty"`
	Type    string `json:"type,omitempty"`
	// Relation is how learning found the value to sit by its label.
	Relation string `json:"relation,omitempty"`
	Table    *Table `json:"table,omitempty"`
}

// Table reads rows by their column headers.
type Table struct {
	// Title is the caption or heading; empty means any table with these headers.
	Title   Text     `json:"title,omitempty"`
	Columns []Column `json:"columns"`
	Next    Text     `json:"next,omitempty"`
	More    Text     `json:"more,omitempty"`
	Empty   Text     `json:"empty,omitempty"`
}

// Column is one member of each row.
type Column struct {
	Name   string `json:"name"`
	Header Text   `json:"header"`
	Type   string `json:"type"`
}
