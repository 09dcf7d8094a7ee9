package web

import (
	"bytes"
	"encoding/json"
	"fmt"
	"strings"
)

const maxRowsShown = 200

// datum is one member of a run's data, ready to show: a text, or a table.
type datum struct {
	Name    string
	Text    string
	IsTable bool
	Columns []string
	Rows    [][]string
	// Total counts the rows, some of which may not be shown.
	Total int
}

func dataOf(data json.RawMessage) []datum {
	var all []datum
	names, values := members(data)
	for i, value := range values {
		d := datum{Name: names[i], Text: valueText(value)}
		var rows []json.RawMessage
		if d.IsTable = bytes.HasPrefix(value, []byte("[")) && json.Unmarshal(value, &rows) == nil; d.IsTable {
			d.Total = len(rows)
			for _, row := range rows[:min(len(rows), maxRowsShown)] {
				var cells []json.RawMessage
				d.Columns, cells = members(row)
				texts := make([]string, len(cells))
				for j, cell := range cells {
					texts[j] = valueText(cell)
				}
				d.Rows = append(d.Rows, texts)
			}
		}
		all = append(all, d)
	}
	return all
}

// members returns an object's names and values in their order, which a map would lose.
func members(object json.RawMessage) (names []string, values []json.RawMessage) {
	dec := json.NewDecoder(bytes.NewReader(object))
	if open, _ := dec.Token(); open != json.Delim('{') {
		return nil, nil
	}
	for dec.More() {
		token, _ := dec.Token()
		name, _ := token.(string)
		var value json.RawMessage
		if dec.Decode(&value) != nil {
			break
		}
		names, values = append(names, name), append(values, value)
	}
	return names, values
}

func valueText(value json.RawMessage) string {
	var text string
	var money struct{ Amount, Currency string }
	switch {
	case string(value) == "null":
		return "–"
	case json.Unmarshal(value, &text) == nil:
		return text
	case json.Unmarshal(value, &money) == nil:
		return strings.TrimSpace(money.Amount + " " + money.Currency)
	}
	return string(value)
}

func rowCount(d datum) string {
	switch {
	case d.Total == 1:
		return "1 row"
	case d.Total > len(d.Rows):
		return fmt.Sprintf("%d rows, of which %d are shown; the API and CLI give all", d.Total, len(d.Rows))
	}
	return fmt.Sprintf("%d rows", d.Total)
}
