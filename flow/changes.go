package flow

import (
	"bytes"
	"encoding/json"
	"reflect"
	"slices"
	"strings"

	"github.com/rote/rote/internal/dataset"
	"github.com/rote/rote/internal/recipe"
)

// Changes is how a result differs from the one before it. The order of rows is no difference.
type Changes struct {
	// Previous is the id of the run that it is compared with. With none, everything is new.
	Previous *string       `json:"previous"`
	Changed  bool          `json:"changed"`
	Values   []ValueChange `json:"values" nullable:"false"`
	Lists    []ListChange  `json:"lists" nullable:"false"`
}

// ValueChange is a value that is not what it was. In a row, Path starts at the row.
type ValueChange struct {
	Path   string          `json:"path"`
	Before json.RawMessage `json:"before"`
	After  json.RawMessage `json:"after"`
}

// ListChange is a list whose rows are not what they were.
type ListChange struct {
	Path string `json:"path"`
	// Key is the column by which rows were paired. With none, a row that changed is removed and added.
	Key *string `json:"key"`
	// Cut is true if either list was cut, so that a row may only have crossed the limit.
	Cut     bool              `json:"cut"`
	Added   []json.RawMessage `json:"added" nullable:"false"`
	Removed []json.RawMessage `json:"removed" nullable:"false"`
	Changed []RowChange       `json:"changed" nullable:"false"`
}

// RowChange is a row that both lists have, with other values.
type RowChange struct {
	Key    json.RawMessage `json:"key"`
	Values []ValueChange   `json:"values"`
}

// Changes compares a result of this version with an earlier one, which may be nil.
func (v *Version) Changes(before *Result, after Result) (Changes, error) {
	c := Changes{Values: []ValueChange{}, Lists: []ListChange{}}
	if before == nil {
		before = &Result{Data: json.RawMessage("{}")}
	} else {
		c.Previous = new(before.Run)
	}
	old, err := dataset.Decode(before.Data)
	if err != nil {
		return c, err
	}
	now, err := dataset.Decode(after.Data)
	if err != nil {
		return c, err
	}
	fields := dataset.Fields(v.recipe.Schema())
	for _, f := range fields {
		if f.List == "" && f.IsValue() {
			c.Values = appendChange(c.Values, f.Path, f.In(old), f.In(now))
		} else if f.List == "" && f.IsList() {
			list := listChange(f, v.recipe.Contract(f.Path).Key, rowsOf(f.In(old)), rowsOf(f.In(now)))
			within := func(path string) bool { return strings.HasPrefix(path+".", f.Path+".") }
			wasCut, isCut := slices.ContainsFunc(before.Cut, within), slices.ContainsFunc(after.Cut, within)
			if list.Cut = wasCut || isCut; len(list.Added)+len(list.Removed)+len(list.Changed) > 0 || wasCut != isCut {
				c.Lists = append(c.Lists, list)
			}
		}
	}
	c.Changed = c.Previous == nil || len(c.Values)+len(c.Lists) > 0
	return c, nil
}

func appendChange(changes []ValueChange, path string, before, after any) []ValueChange {
	if reflect.DeepEqual(before, after) || unordered(before) == unordered(after) {
		return changes
	}
	return append(changes, ValueChange{path, encode(before), encode(after)})
}

// unordered spells a value so that the order of its lists' rows does not show.
func unordered(value any) string {
	var parts []string
	switch v := value.(type) {
	case []any:
		for _, row := range v {
			parts = append(parts, unordered(row))
		}
	case dataset.Record:
		for name, member := range v {
			parts = append(parts, name+":"+unordered(member))
		}
	default:
		return string(encode(value))
	}
	slices.Sort(parts)
	return "(" + strings.Join(parts, ",") + ")"
}

func encode(value any) json.RawMessage {
	var out bytes.Buffer
	enc := json.NewEncoder(&out)
	enc.SetEscapeHTML(false)
	_ = enc.Encode(value) // it was read from JSON
	return bytes.TrimSpace(out.Bytes())
}

func rowsOf(value any) (rows []dataset.Record) {
	list, _ := value.([]any)
	for _, item := range list {
		row, _ := item.(dataset.Record)
		rows = append(rows, row)
	}
	return rows
}

func listChange(f dataset.Field, declared string, old, now []dataset.Record) ListChange {
	c := ListChange{Path: f.Path, Key: keyOf(f, declared, old, now), Added: []json.RawMessage{}, Removed: []json.RawMessage{}, Changed: []RowChange{}}
	identity := func(row dataset.Record) string {
		if c.Key != nil {
			return string(encode(row[*c.Key]))
		}
		return unordered(row)
	}
	unpaired, paired := map[string][]int{}, make([]bool, len(old))
	for i, row := range old {
		id := identity(row)
		unpaired[id] = append(unpaired[id], i)
	}
	for _, row := range now {
		id := identity(row)
		if len(unpaired[id]) == 0 {
			c.Added = append(c.Added, encodeRow(f, row))
			continue
		}
		i := unpaired[id][0]
		unpaired[id], paired[i] = unpaired[id][1:], true
		var values []ValueChange
		for _, d := range f.Fields {
			values = appendChange(values, d.Name, old[i][d.Name], row[d.Name])
		}
		if len(values) > 0 {
			c.Changed = append(c.Changed, RowChange{json.RawMessage(id), values})
		}
	}
	for i, row := range old {
		if !paired[i] {
			c.Removed = append(c.Removed, encodeRow(f, row))
		}
	}
	return c
}

// encodeRow keeps the columns in their order.
func encodeRow(list dataset.Field, row dataset.Record) json.RawMessage {
	members := make([][]byte, len(list.Fields))
	for i, d := range list.Fields {
		members[i] = slices.Concat(encode(d.Name), []byte(":"), encode(row[d.Name]))
	}
	return slices.Concat([]byte("{"), bytes.Join(members, []byte(",")), []byte("}"))
}

// keyOf returns the declared column, or else the first, if that tells all rows apart in both lists.
// A later column could do so by chance, and pair rows that have nothing to do with each other.
func keyOf(list dataset.Field, key string, lists ...[]dataset.Record) *string {
	if key == "" && len(list.Fields) > 0 && slices.Contains([]string{recipe.TypeString, recipe.TypeInteger, recipe.TypeURL, recipe.TypeDate}, list.Fields[0].Type) {
		key = list.Fields[0].Name
	}
	if key == "" {
		return nil
	}
	for _, rows := range lists {
		seen := map[string]bool{}
		for _, row := range rows {
			text := dataset.Text(row[key])
			if text == "" || seen[text] {
				return nil
			}
			seen[text] = true
		}
	}
	return &key
}
