package mcp

import (
	"bytes"
	"cmp"
	"encoding/json"
	"maps"
	"slices"

	"github.com/rote/rote/flow"
	"github.com/rote/rote/internal/words"
)

// maxData bounds the bytes of data in one result. Clients cut what is much longer, and do not all say so.
const maxData = 32 << 10

// window is the part of a run's data that a call asks for: all that fits, or one list from an offset on.
type window struct {
	list   string
	offset int
	// repeated is true if the call found its run by its key.
	repeated bool
}

// part says how much of a member is shown.
type part struct {
	Name       string `json:"name"`
	Offset     int    `json:"offset" jsonschema:"Of the first row that is shown, from 0"`
	Rows       int    `json:"rows" jsonschema:"How many are shown"`
	Total      int    `json:"total_rows"`
	NextOffset *int   `json:"next_offset,omitempty" jsonschema:"Absent after the last row"`
	TooLarge   bool   `json:"too_large,omitempty" jsonschema:"The value, or the row at offset, fits in no result and is left out"`
}

// of cuts data between members and rows, and never within a value. A list with no room is absent, since empty would be a wrong answer.
func (w window) of(data json.RawMessage) (json.RawMessage, []part, error) {
	if w.list == "" && w.offset != 0 {
		return nil, nil, flow.Errorf(flow.CodeInvalidRequest, "an offset needs a list.")
	} else if w.list == "" && len(data) <= maxData {
		if string(data) == "null" {
			data = nil
		}
		return data, nil, nil
	}
	var members map[string]json.RawMessage
	_ = json.Unmarshal(data, &members) // a run without data has no members
	names := slices.Sorted(maps.Keys(members))
	if w.list != "" {
		if !bytes.HasPrefix(members[w.list], []byte("[")) {
			return nil, nil, flow.Errorf(flow.CodeInvalidRequest, "the data has no list %q (%s).", words.Clip(w.list, 80), words.Suggest(w.list, names))
		}
		names = []string{w.list}
	}
	// The small members come first, so that one long list does not crowd out a total.
	slices.SortStableFunc(names, func(a, b string) int { return cmp.Compare(len(members[a]), len(members[b])) })
	shown, room := map[string]json.RawMessage{}, maxData
	var parts []part
	for _, name := range names {
		value := members[name]
		var rows []json.RawMessage
		switch {
		case len(value) <= room && w.offset == 0:
			shown[name] = value
		case json.Unmarshal(value, &rows) != nil:
			parts = append(parts, part{Name: name, TooLarge: true})
		case w.offset < 0 || w.offset > 0 && w.offset >= len(rows):
			return nil, nil, flow.Errorf(flow.CodeInvalidRequest, "the list has %s, and offsets count from 0.", words.Count(len(rows), "row"))
		default:
			p := fit(name, rows, w.offset, room)
			if parts = append(parts, p); p.Rows > 0 {
				shown[name] = encode(rows[p.Offset : p.Offset+p.Rows])
			}
		}
		room -= len(shown[name])
	}
	return encode(shown), parts, nil
}

func fit(name string, rows []json.RawMessage, offset, room int) part {
	p := part{Name: name, Offset: offset, Total: len(rows)}
	for _, row := range rows[offset:] {
		if room -= len(row) + 1; room < 0 {
			p.TooLarge = p.Rows == 0 && len(row) >= maxData
			break
		}
		p.Rows++
	}
	next := offset + p.Rows
	if p.TooLarge {
		next++
	}
	if next < len(rows) {
		p.NextOffset = &next
	}
	return p
}
