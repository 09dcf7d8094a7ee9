package sheet

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"

	"github.com/rote/rote/internal/recipe"
)

// A title such as "[Draft] Invoices" does not start JSON.
var startsAsJSON = regexp.MustCompile(`^\s*(\{\s*["'}]|\{\s*\w+\s*:|\[\s*([{\["\]]|$|[\d.-]+\s*(,|\]\s*$)))`)

const jsonShape = `write an array of objects, or one object on each line, such as {"name": "value"}`

// jsonReader makes a grid of objects, with a column for each key that occurs.
type jsonReader struct {
	*reader
	decoder *json.Decoder
	text    string
	grid    *grid
	columns map[string]int32
	seenIn  []int // for each column, the last object that had it
	objects int
	cells   []cell
	// line is that of the offset counted.
	line, counted int
}

// soleMember matches an array of objects that is the only member of an object, as in {"data": […]}.
var soleMember = regexp.MustCompile(`^\s*\{\s*"[^"\\]*"\s*:\s*\[\s*\{`)

// bareArray returns that array, on the lines that it had.
func bareArray(text string) string {
	var members map[string]json.RawMessage
	if head := soleMember.FindString(text); head != "" && json.Unmarshal([]byte(text), &members) == nil && len(members) == 1 {
		start := strings.LastIndexByte(head, '[')
		return strings.Repeat("\n", strings.Count(head[:start], "\n")) + text[start:strings.LastIndexByte(text, '}')]
	}
	return text
}

func (r *reader) openJSON(text string) *grid {
	text = bareArray(text)
	j := &jsonReader{
		reader: r, decoder: json.NewDecoder(strings.NewReader(text)), text: text, line: 1,
		grid: &grid{source: fromJSON, records: []record{{}}}, columns: map[string]int32{},
	}
	switch p := j.document(); {
	case p != nil:
		r.add(p)
	case j.objects == 0:
		r.refuse(0, "there are no rows in the array", "add an object for each run")
	case !r.failed():
		return j.grid
	}
	return nil
}

func (j *jsonReader) document() *Problem {
	array := strings.HasPrefix(strings.TrimSpace(j.text), "[")
	if array {
		if _, err := j.decoder.Token(); err != nil {
			return j.invalid(err)
		}
	}
	for j.decoder.More() {
		if p := j.object(); p != nil {
			return p
		}
	}
	if array {
		if _, err := j.decoder.Token(); err != nil {
			return j.invalid(err)
		}
	}
	if _, err := j.decoder.Token(); !errors.Is(err, io.EOF) {
		return &Problem{j.here(), "there is more after the end of the JSON", jsonShape}
	}
	return nil
}

func (j *jsonReader) object() *Problem {
	token, err := j.decoder.Token()
	if err != nil {
		return j.invalid(err)
	}
	rec := record{line: j.here()}
	if token != json.Delim('{') {
		return &Problem{rec.line, "a row is not a JSON object", jsonShape}
	}
	if j.objects++; j.objects > MaxRows {
		return tooManyRows()
	}
	for j.cells = j.cells[:0]; j.decoder.More(); {
		if p := j.member(); p != nil {
			return p
		}
	}
	if _, err := j.decoder.Token(); err != nil {
		return j.invalid(err)
	}
	if len(j.cells) == 0 {
		j.refuse(rec.line, "the object has no values", "remove it, or give it a value")
	}
	rec.cells = j.cells
	slices.SortFunc(rec.cells, func(a, b cell) int { return cmp.Compare(a.column, b.column) })
	return j.grid.add(rec)
}

func (j *jsonReader) member() *Problem {
	token, err := j.decoder.Token()
	if err != nil {
		return j.invalid(err)
	}
	key, _ := token.(string)
	column, known := j.columns[key]
	if !known {
		if len(j.columns) == maxColumns {
			return tooWide(j.here())
		}
		column = int32(len(j.columns))
		j.columns[key], j.seenIn = column, append(j.seenIn, 0)
		header := &j.grid.records[0]
		header.line = cmp.Or(header.line, j.here())
		header.cells = append(header.cells, cell{text: key, column: column})
	}
	repeated := j.seenIn[column] == j.objects
	if j.seenIn[column] = j.objects; repeated {
		j.refuse(j.here(), "the key "+shown(key)+" occurs twice in one object", "keep the one that is right")
	}
	var raw json.RawMessage
	if err := j.decoder.Decode(&raw); err != nil {
		return j.invalid(err)
	}
	if raw[0] != 'n' && !repeated {
		j.cells = append(j.cells, jsonCell(raw, column))
	}
	return nil
}

func jsonCell(raw json.RawMessage, column int32) cell {
	c := cell{column: column}
	switch raw[0] {
	case '"':
		c.quoted = true
		_ = json.Unmarshal(raw, &c.text) // the decoder has checked it
	case 't', 'f':
		c.kind, c.text = truth, string(raw)
	case '[':
		c.kind, c.text = array, string(raw)
	case '{':
		c.kind, c.text = broken, "the value is an object"
	default:
		c.kind, c.text = stored, string(raw)
	}
	return c
}

// here returns the decoder's line, counting each line once.
func (j *jsonReader) here() int {
	if offset := int(j.decoder.InputOffset()); offset > j.counted {
		j.line += strings.Count(j.text[j.counted:offset], "\n")
		j.counted = offset
	}
	return j.line
}

func (j *jsonReader) invalid(err error) *Problem {
	if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
		return &Problem{j.here(), "the JSON is cut short", "export the file again"}
	}
	return &Problem{j.here(), fmt.Sprintf("the JSON is not valid: %v", err), jsonShape}
}

// checkKeys finds a key that only some objects misspell, which would leave them to the default.
func (r *reader) checkKeys(g *grid, columns []*column, extra []cell) {
	for _, c := range columns {
		meant := map[int32]string{}
		for _, key := range extra {
			if c.param.Default != nil && slip(nameKey(key.text), nameKey(c.param.Name)) {
				meant[key.column] = key.text
			}
		}
		for _, rec := range g.body() {
			if _, given := rec.at(c.index); given || len(meant) == 0 {
				continue
			}
			for _, value := range rec.cells {
				if key, ok := meant[value.column]; ok {
					r.refuse(rec.line, fmt.Sprintf("the key %s looks like a misspelling of %s", shown(key), recipe.Quote(c.param.Name)), "rename it, or give the parameter a value")
				}
			}
		}
	}
}
