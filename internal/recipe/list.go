package recipe

import (
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"github.com/rote/rote/internal/words"
)

// MaxItems bounds a list, and the turns of a loop.
const MaxItems = 500

// Items splits the text of a list.
func Items(text string) []string {
	if text == "" {
		return nil
	}
	return strings.Split(text, "\n")
}

// Item returns the rule for each item of a list.
func (p Param) Item() Param {
	p.Type, p.Of, p.Example, p.Default = p.Of, "", nil, nil
	return p
}

// acceptList takes a list, or a text that is a JSON array or has an item on each line.
func (p Param) acceptList(raw any) (string, error) {
	items, err := listOf(raw)
	if err != nil {
		return "", err
	}
	if len(items) > MaxItems {
		return "", fmt.Errorf("the list has %d items, and the limit is %d", len(items), MaxItems)
	}
	texts := make([]string, len(items))
	for i, item := range items {
		if texts[i], err = p.Item().Accept(item); err == nil && (strings.TrimSpace(texts[i]) == "" || strings.ContainsAny(texts[i], "\r\n")) {
			err = errors.New("it must be one line, and not an empty one")
		}
		if err != nil {
			return "", fmt.Errorf("item %d: %w", i+1, err)
		}
	}
	return Canonical(TypeString, strings.Join(texts, "\n"))
}

func listOf(raw any) (items []any, err error) {
	text, isText := raw.(string)
	if !isText {
		data, _ := json.Marshal(raw) // what cannot be encoded fails below
		text = string(data)
	}
	dec := json.NewDecoder(strings.NewReader(text))
	dec.UseNumber()
	if json.Valid([]byte(text)) && dec.Decode(&items) == nil {
		return items, nil
	}
	if !isText {
		return nil, fmt.Errorf("%s is not a list", words.Clip(text, 40))
	}
	for line := range strings.Lines(text) {
		if line = strings.TrimSpace(line); line != "" {
			items = append(items, line)
		}
	}
	return items, nil
}
