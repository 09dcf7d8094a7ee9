// Package export lays a run's data out as tables, and writes them as CSV and XLSX.
package export

import (
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/rote/rote/internal/dataset"
	"github.com/rote/rote/internal/recipe"
	"github.com/rote/rote/internal/sheet"
	"github.com/rote/rote/internal/words"
)

// Rote's own names have a prefix that is followed by a dot.
const (
	// Values is the table of all that is in no list. It has one row.
	Values = "rote.values"
	// rowColumn ties the rows of nested lists to those around them, and cutColumn marks each row of a list that is cut.
	rowColumn, parentColumn, cutColumn = "rote.row", "rote.parent", "rote.cut"
)

// Refusal says why data cannot be given in the form that was asked for.
type Refusal string

func (r Refusal) Error() string { return string(r) }

// Table is one list, or the values.
type Table struct {
	Name    string
	Columns []Column
	// Rows have "" for null, and numbers with their digits.
	Rows [][]string
}

// Column has one type of value. Money takes two: a number, and its currency.
type Column struct{ Name, Type string }

// Names lists the tables that data of a schema has.
func Names(schema []recipe.Datum) (names []string) {
	fields := dataset.Fields(schema)
	if slices.ContainsFunc(fields, func(f dataset.Field) bool { return f.List == "" && f.IsValue() }) {
		names = append(names, Values)
	}
	for _, f := range fields {
		if f.IsList() {
			names = append(names, f.Path)
		}
	}
	return names
}

// Tables returns the table that only names, or with "" all. Cut has the paths of the lists that are cut.
func Tables(schema []recipe.Datum, data dataset.Record, cut []string, only string) ([]Table, error) {
	names := Names(schema)
	switch {
	case len(names) == 0:
		return nil, Refusal("the flow reads no data")
	case only != "" && !slices.Contains(names, only):
		return nil, Refusal(fmt.Sprintf("the data has no table %q (%s)", words.Clip(only, 80), words.Suggest(only, names)))
	case only != "":
		names = []string{only}
	}
	tables := make([]Table, len(names))
	for i, name := range names {
		tables[i] = table(schema, data, name, cut)
	}
	return tables, nil
}

func table(schema []recipe.Datum, data dataset.Record, name string, cut []string) Table {
	t := Table{Name: name}
	list, _ := dataset.Find(schema, name) // the values are in none
	var cells []func(row dataset.Record, place []int) string
	column := func(name, typ string, cell func(dataset.Record, []int) string) {
		t.Columns, cells = append(t.Columns, Column{name, typ}), append(cells, cell)
	}
	fields := slices.DeleteFunc(dataset.Fields(schema), func(f dataset.Field) bool { return f.List != list.Path })
	for _, f := range fields {
		switch name := strings.TrimPrefix(f.Path, list.Path+"."); {
		case f.Type == recipe.TypeMoney:
			column(name, recipe.TypeNumber, func(row dataset.Record, _ []int) string { amount, _ := dataset.Amount(f.In(row)); return amount })
			column(name+".currency", recipe.TypeString, func(row dataset.Record, _ []int) string { return dataset.Currency(f.In(row)) })
		case f.IsValue():
			column(name, f.Type, func(row dataset.Record, _ []int) string { return dataset.Text(f.In(row)) })
		}
	}
	if list.IsList() && slices.ContainsFunc(fields, dataset.Field.IsList) {
		column(rowColumn, recipe.TypeString, func(_ dataset.Record, place []int) string { return rowName(place) })
	}
	if list.List != "" {
		column(parentColumn, recipe.TypeString, func(_ dataset.Record, place []int) string { return rowName(place[:len(place)-1]) })
	}
	// A list in the rows of one that is cut lacks rows too.
	if slices.ContainsFunc(cut, func(path string) bool { return strings.HasPrefix(name+".", path+".") }) {
		column(cutColumn, recipe.TypeBoolean, func(dataset.Record, []int) string { return "true" })
	}
	add := func(row dataset.Record, place []int) {
		texts := make([]string, len(cells))
		for i, cell := range cells {
			texts[i] = cell(row, place)
		}
		t.Rows = append(t.Rows, texts)
	}
	if !list.IsList() {
		add(data, nil)
		return t
	}
	list.Each(data, func(value any, place []int) {
		rows, _ := value.([]any)
		for i, item := range rows {
			row, _ := item.(dataset.Record)
			add(row, append(place, i+1))
		}
	})
	return t
}

// rowName has no slash, with which a spreadsheet would take 3/1 for a date.
func rowName(place []int) string { return strings.ReplaceAll(dataset.RowName(place), "/", "_") }

func (t Table) header() []string {
	names := make([]string, len(t.Columns))
	for i, c := range t.Columns {
		names[i] = c.Name
	}
	return names
}

// CSV writes a table, which must be the only one: a file that left the others out would look whole.
func CSV(out io.Writer, tables []Table) error {
	if len(tables) > 1 {
		var names []string
		for _, t := range tables {
			names = append(names, t.Name)
		}
		return Refusal("a CSV file holds one table, so name one of " + strings.Join(names, ", ") + " as the table, or ask for xlsx")
	}
	w := sheet.NewWriter(out)
	for _, row := range slices.Concat([][]string{tables[0].header()}, tables[0].Rows) {
		if err := w.Write(row); err != nil {
			return err
		}
	}
	return w.Flush()
}
