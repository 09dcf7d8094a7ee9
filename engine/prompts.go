package engine

import (
	"embed"
	"encoding/json"
	"fmt"
	"strings"

	"github.com/rote/rote/flow"
	"github.com/rote/rote/internal/words"
)

//go:embed prompts/*.txt
var promptFiles embed.FS

// instructions returns a file of prompts/, with what all of them say about the page.
func instructions(name string) string {
	own, _ := promptFiles.ReadFile("prompts/" + name + ".txt") // they are embedded
	page, _ := promptFiles.ReadFile("prompts/page.txt")
	return string(own) + "\n" + string(page)
}

// objectOf returns the schema of an object from its members' names and schemas, in their order.
func objectOf(members ...string) json.RawMessage {
	var names, properties []string
	for i := 0; i < len(members); i += 2 {
		names, properties = append(names, `"`+members[i]+`"`), append(properties, `"`+members[i]+`":`+members[i+1])
	}
	return fmt.Appendf(nil, `{"type":"object","properties":{%s},"required":[%s],"additionalProperties":false}`, strings.Join(properties, ","), strings.Join(names, ","))
}

const (
	aString   = `{"type":"string"}`
	anInteger = `{"type":"integer"}`
)

func oneOfWords(all ...string) string {
	return `{"type":"string","enum":["` + strings.Join(all, `","`) + `"]}`
}

func arrayOf(item string) string { return `{"type":"array","items":` + item + `}` }

// loose is a text of a reply, which a model that is not held to the schema may give as a number or as null.
type loose string

func (l *loose) UnmarshalJSON(data []byte) error {
	if data[0] == '"' || string(data) == "null" {
		return json.Unmarshal(data, (*string)(l))
	}
	return json.Unmarshal(data, (*json.Number)(l))
}

// roomIn returns how many tokens a prompt has left for the page.
func (m Models) roomIn(prompt flow.Prompt) (int, error) {
	room := m.promptTokens() - objectionTokens - words.Tokens(prompt.Instructions+prompt.Task+prompt.Text+string(prompt.Schema))
	if room < leastPageTokens {
		return 0, flow.Errorf(flow.CodeModelFailed, "the goal and the steps so far leave no room for the page in a prompt of %d tokens. Shorten the goal, or raise ROTE_MODEL_PROMPT_TOKENS.", m.promptTokens())
	}
	return room, nil
}
