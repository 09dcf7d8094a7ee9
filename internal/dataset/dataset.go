// Package dataset finds its way in a run's data, by the version's schema. It does no I/O.
package dataset

import (
	"bytes"
	"encoding/json"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/rote/rote/internal/recipe"
	"github.com/rote/rote/internal/words"
)

// Record is a run's data, or a record in it. Its numbers are json.Number.
type Record = map[string]any

// Decode reads a run's data, keeping the digits of its numbers.
func Decode(data json.RawMessage) (r Record, err error) {
	dec := json.NewDecoder(bytes.NewReader(data))
	dec.UseNumber()
	if err = dec.Decode(&r); err != nil {
		return nil, fmt.Errorf("the data is not a JSON object: %w", err)
	}
	return r, nil
}

// Field is a member of the data, at any depth.
type Field struct {
	recipe.Datum
	// Path is its name, after those of the records and lists around it: unpaid.total.
	Path string
	// List is the path of the nearest list around it, or "".
	List string

	around []recipe.Datum
}

// Fields lists every member of a schema, each before its own.
func Fields(schema []recipe.Datum) []Field { return fields(schema, Field{}) }

func fields(schema []recipe.Datum, parent Field) (all []Field) {
	for _, d := range schema {
		f := Field{Datum: d, Path: d.Name, List: parent.List}
		if parent.Path != "" {
			f.Path, f.around = parent.Path+"."+d.Name, append(slices.Clip(parent.around), parent.Datum)
		}
		if parent.IsList() {
			f.List = parent.Path
		}
		all = append(append(all, f), fields(d.Fields, f)...)
	}
	return all
}

// Find returns the field at a path.
func Find(schema []recipe.Datum, path string) (Field, error) {
	var paths []string
	for _, f := range Fields(schema) {
		if paths = append(paths, f.Path); f.Path == path {
			return f, nil
		}
	}
	return Field{}, fmt.Errorf("the data has no %q (%s)", words.Clip(path, 80), words.Clip(words.Suggest(path, paths), 200))
}

// IsList reports whether the field is a list of records.
func (f Field) IsList() bool { return f.Type == recipe.TypeList }

// IsNumeric reports whether the field's values have an Amount.
func (f Field) IsNumeric() bool {
	return slices.Contains([]string{recipe.TypeNumber, recipe.TypeInteger, recipe.TypeMoney, recipe.TypePercent}, f.Type)
}

// Each calls visit with each of the field's values, and its row in each list around it, counted from 1.
// A record or list that is null has no members to visit. Rows is reused between calls.
func (f Field) Each(data Record, visit func(value any, rows []int)) {
	each(data, f.around, f.Name, make([]int, 0, len(f.around)), visit)
}

func each(r Record, around []recipe.Datum, name string, rows []int, visit func(any, []int)) {
	if len(around) == 0 {
		visit(r[name], rows)
		return
	}
	switch inner := r[around[0].Name].(type) {
	case Record:
		each(inner, around[1:], name, rows, visit)
	case []any:
		for i, item := range inner {
			if row, ok := item.(Record); ok {
				each(row, around[1:], name, append(rows, i+1), visit)
			}
		}
	}
}

// In returns the field's value in a row of its List, or in the data if it has none.
func (f Field) In(row Record) any {
	names := strings.Split(strings.TrimPrefix(f.Path, f.List+"."), ".")
	for _, name := range names[:len(names)-1] {
		row, _ = row[name].(Record)
	}
	return row[f.Name]
}

// Place says where a value that Each visited is: "unpaid.total in row 3".
func (f Field) Place(rows []int) string {
	if len(rows) == 0 {
		return f.Path
	}
	return f.Path + " in row " + RowName(rows)
}

// RowName names a row, within the rows around it: "3", or "3/1".
func RowName(rows []int) string {
	names := make([]string, len(rows))
	for i, n := range rows {
		names[i] = strconv.Itoa(n)
	}
	return strings.Join(names, "/")
}

// Outline returns, by path, the values that are in no list, and the number of rows of each list that is in none.
func Outline(schema []recipe.Datum, data Record) Record {
	outline := Record{}
	for _, f := range Fields(schema) {
		if f.List != "" || f.Type == recipe.TypeRecord {
			continue
		}
		outline[f.Path] = f.In(data)
		if rows, ok := outline[f.Path].([]any); ok {
			outline[f.Path] = json.Number(strconv.Itoa(len(rows)))
		}
	}
	return outline
}
