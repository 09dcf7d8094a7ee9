package sheet

import (
	"cmp"
	"encoding/json"
	"strings"

	"github.com/rote/rote/internal/recipe"
)

// list reads the value of a list parameter: a JSON array, or an item on each line.
func (c *column) list(value cell) (string, *Problem) {
	text := trim(value.text)
	if strings.HasPrefix(text, "[") && json.Valid([]byte(text)) {
		return c.acceptAny(text)
	}
	if strings.HasPrefix(text, `["`) {
		return "", fault(shown(text)+" is not a whole JSON array", `write it as ["a", "b"], or put each item on a line of its own`)
	}
	items := []string{}
	for line := range strings.Lines(text) {
		if value.text = trim(line); value.text == "" {
			continue
		}
		item, p := c.listItem(value)
		if p != nil {
			return "", p
		}
		items = append(items, item)
	}
	return c.acceptAny(items)
}

// listItem reads an item on its own. No other cell settles its decimal mark or the order of its date.
func (c *column) listItem(value cell) (string, *Problem) {
	item := *c.item
	switch {
	case value.kind != written:
	case item.param.Type == recipe.TypeDate:
		return item.accept(value.text)
	case item.numeric():
		n := parseNumber(value.text)
		if item.mark == "" && n.ambiguous() {
			return "", fault(shown(value.text)+" can be read with a decimal point or a decimal comma", "set "+decimalOption)
		}
		item.mark = cmp.Or(item.mark, n.mark(), point)
	}
	return item.read(value, true)
}
