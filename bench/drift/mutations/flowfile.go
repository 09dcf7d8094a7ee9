package main

import (
	"cmp"
	"encoding/json"
	"fmt"

	"github.com/rote/rote/flow"
)

type object = map[string]any

// flowFile is the flow that a person would write for the base, in the words of its page.
func flowFile(b *base, origin string, examples flow.Params) []byte {
	var steps []string
	params, extract, columns := object{}, object{}, object{}
	for name, example := range examples {
		params[name] = object{"type": "string", "example": example}
	}
	var table any = true
	if b.list != "" {
		table = b.list
	}
	confirm := fmt.Sprintf("confirm %q", b.done)
	for _, t := range b.targets() {
		name, as := fmt.Sprintf("%q", t.Label), cmp.Or(t.data.as, "string")
		if t.Section != "" {
			name += fmt.Sprintf(" in %q", t.Section)
		}
		switch t.Sort {
		case sortText, sortArea:
			steps = append(steps, fmt.Sprintf("type {{%s}} into %s", t.Field(), name))
		case sortChoice:
			steps = append(steps, fmt.Sprintf("select {{%s}} in %s", t.Field(), name))
		case sortCheck:
			steps = append(steps, "check "+name)
		case sortSubmit:
			steps = append(steps, "click "+name, confirm)
		case sortAction:
			steps = append(steps, "click "+name+" in the row {{key}}", confirm)
		case sortLink:
			steps, extract["record"] = append(steps, "click "+name+" in the row {{key}}"), object{"label": "Record"}
		case sortValue:
			extract[t.Field()] = object{"label": t.Label, "type": as}
		case sortColumn:
			columns[t.Field()] = object{"header": t.Label, "type": as}
			extract["rows"] = object{"table": table, "columns": columns}
		}
	}
	file := object{"name": slug(b.name, "-"), "url": origin + "/", "on_drift": "repair"}
	if len(params) > 0 {
		file["params"] = params
	}
	if len(steps) > 0 {
		file["steps"] = steps
	}
	if len(extract) > 0 {
		file["extract"] = extract
	}
	data, _ := json.MarshalIndent(file, "", " ") // strings, and maps of them
	return data
}
