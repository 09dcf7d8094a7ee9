package words

import (
	"encoding/json"
	"strings"
)

// DecodeReply reads the first JSON object of a model's reply. Models that are not held to a schema put
// reasoning and fences around it. The fault is a sentence that the model can be told, or "".
func DecodeReply(said string, reply any) (fault string) {
	if _, after, thought := strings.Cut(said, "</think>"); thought {
		said = after
	}
	start := strings.IndexByte(said, '{')
	if start < 0 {
		return "It had no JSON object."
	}
	dec := json.NewDecoder(strings.NewReader(said[start:]))
	dec.UseNumber()
	if dec.Decode(reply) != nil {
		return "It was not a JSON object of the form that was asked for."
	}
	return ""
}
