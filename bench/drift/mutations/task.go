package main

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"

	"github.com/rote/rote/flow"
)

// record is what a site stores of one write, less the fields that were left blank.
type record map[string]string

// task is one run's input, and what must come of it. It is worked out before the page is mutated.
type task struct {
	params flow.Params
	row    string
	// controls are those to touch, each with the value that it is to get, if it takes one.
	controls map[string]string
	stored   []record
	data     map[string]any
}

func newTask(b *base, doc *node, r *rand.Rand) task {
	k := task{params: flow.Params{}, controls: map[string]string{}, data: map[string]any{}}
	posted := record{}
	var rows []map[string]any
	for _, t := range b.targets() {
		switch t.Sort {
		case sortText, sortArea, sortChoice:
			entered := t.data.next(r)
			k.params[t.Field()] = entered
			if t.is(sortChoice) {
				entered = fmt.Sprint("opt", slices.Index(t.data.options, entered))
			}
			k.controls[t.Key()], posted[t.Field()] = entered, entered
		case sortCheck:
			k.controls[t.Key()], posted[t.Field()] = "", "on"
		case sortSubmit:
			k.controls[t.Key()], k.stored = "", []record{posted}
		case sortAction, sortLink:
			k.aimAtRow(t, pick(r, having(doc, markRow)...))
		case sortValue:
			k.data[t.Field()] = shown(doc, t)[0]
		case sortColumn:
			for i, cell := range shown(doc, t) {
				if i == len(rows) {
					rows = append(rows, map[string]any{})
				}
				rows[i][t.Field()] = cell
			}
			k.data["rows"] = rows
		}
	}
	return k
}

func (k *task) aimAtRow(t thing, row *node) {
	k.row = attr(row, markRow)
	k.params["key"], k.controls[t.Key()+" @ "+k.row] = k.row, ""
	switch id, ok := lookup(row, "data-id"); {
	case t.is(sortLink):
		k.data["record"] = k.row
	case ok:
		k.stored = []record{{"record": id, "action": t.Key()}}
	default:
		k.stored = []record{{"record": k.row, "action": t.Key()}}
	}
}

// shown returns a thing's values as a flow is to return them.
func shown(doc *node, t thing) []any {
	var values []any
	for _, part := range with(doc, markPart, t.Key()) {
		for _, n := range having(part, markValue) {
			switch text := attr(n, markValue); t.data.as {
			case "integer":
				values = append(values, json.Number(text))
			case "money":
				values = append(values, map[string]string{"amount": strings.TrimPrefix(text, "€"), "currency": "EUR"})
			default:
				values = append(values, text)
			}
		}
	}
	return values
}
