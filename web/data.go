package web

import (
	"bytes"
	"encoding/json"
	"fmt"
	"net/url"
	"slices"
	"strconv"
	"strings"
)

const (
	// listRows is that of a list that is in no other. One in a row shows only its first nestedRows.
	listRows   = 100
	nestedRows = 10
	// fromPrefix starts the key of the query that has the first row of a list's page.
	fromPrefix = "from."
)

// datum is a member of a run's data, ready to show: a text, a record or a list.
type datum struct {
	Name, Path string
	Text       string
	Members    []datum

	IsList, Cut bool
	Rows        [][]datum
	// From counts the rows before those shown, and Total all of them.
	From, Total int
	// Earlier and Later link to the pages around this one.
	Earlier, Later string
}

// dataView says which part of the data is shown, and which lists are cut.
type dataView struct {
	// page is the address of the page that shows it.
	page *url.URL
	cut  []string
}

func dataOf(data json.RawMessage, cut []string, page *url.URL) []datum {
	return dataView{page, cut}.record(data, "", false)
}

func (v dataView) record(object json.RawMessage, prefix string, inRow bool) (all []datum) {
	names, values := members(object)
	for i, value := range values {
		d := datum{Name: names[i], Path: prefix + names[i]}
		var rows []json.RawMessage
		switch {
		case value[0] == '[' && json.Unmarshal(value, &rows) == nil:
			d = v.list(d, rows, inRow)
		case value[0] == '{' && !isMoney(value):
			d.Members = v.record(value, d.Path+".", inRow)
		default:
			d.Text = valueText(value)
		}
		all = append(all, d)
	}
	return all
}

func (v dataView) list(d datum, rows []json.RawMessage, inRow bool) datum {
	d.IsList, d.Total, d.Cut = true, len(rows), slices.Contains(v.cut, d.Path)
	size := nestedRows
	if !inRow {
		from, _ := strconv.Atoi(v.page.Query().Get(fromPrefix + d.Path))
		size, d.From = listRows, max(0, min(from, d.Total-1))
		link := func(from int) string {
			query := v.page.Query()
			query.Set(fromPrefix+d.Path, strconv.Itoa(from))
			return v.page.Path + "?" + query.Encode() + "#data." + d.Path
		}
		if d.From > 0 {
			d.Earlier = link(max(0, d.From-size))
		}
		if d.From+size < d.Total {
			d.Later = link(d.From + size)
		}
	}
	for _, row := range rows[d.From:min(d.Total, d.From+size)] {
		d.Rows = append(d.Rows, v.record(row, d.Path+".", true))
	}
	return d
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

func isMoney(value json.RawMessage) bool {
	names, values := members(value)
	return slices.Equal(names, []string{"amount", "currency"}) && values[0][0] == '"'
}

// valueText puts a value on one line.
func valueText(value json.RawMessage) string {
	var text string
	var money struct{ Amount, Currency string }
	var rows []json.RawMessage
	switch {
	case len(value) == 0 || string(value) == "null":
		return "–"
	case json.Unmarshal(value, &text) == nil:
		return text
	case isMoney(value) && json.Unmarshal(value, &money) == nil:
		return strings.TrimSpace(money.Amount + " " + money.Currency)
	case json.Unmarshal(value, &rows) == nil:
		return count(len(rows), "row")
	case value[0] == '{':
		names, values := members(value)
		for i := range names {
			names[i] += " " + valueText(values[i])
		}
		return strings.Join(names, " · ")
	}
	return string(value)
}

func rowCount(d datum) string {
	if d.Total > len(d.Rows) {
		return fmt.Sprintf("rows %d to %d of %d", d.From+1, d.From+len(d.Rows), d.Total)
	}
	return count(d.Total, "row")
}
