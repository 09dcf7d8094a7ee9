package testkit

import (
	"encoding/json"
	"net/http"
	"strings"
	"testing"
)

// ModelServer is an OpenAI-compatible server on loopback whose replies are scripted.
type ModelServer struct{ *Site }

// What a ModelServer says that each call used.
const (
	ModelInputTokens  = 1000
	ModelCachedTokens = 400
	ModelOutputTokens = 50
)

// ModelPath is where a ModelServer is asked. A test may Handle it to play a provider that fails.
const ModelPath = "/v1/chat/completions"

// NewModelServer answers each prompt with what reply makes of its whole text. Reply may be called concurrently.
func NewModelServer(t testing.TB, reply func(prompt string) string) *ModelServer {
	s := &ModelServer{NewSite(t)}
	s.Handle(ModelPath, func(w http.ResponseWriter, r *http.Request) {
		var request chatRequest
		if err := json.NewDecoder(r.Body).Decode(&request); err != nil {
			t.Errorf("the model was sent a body that is no chat request: %v", err)
		}
		type object = map[string]any
		w.Header().Set("Content-Type", "application/json")
		_ = json.NewEncoder(w).Encode(object{ // the caller may have gone
			"object":  "chat.completion",
			"choices": []object{{"finish_reason": "stop", "message": object{"role": "assistant", "content": reply(request.text())}}},
			"usage": object{
				"prompt_tokens": ModelInputTokens, "completion_tokens": ModelOutputTokens, "prompt_tokens_details": object{"cached_tokens": ModelCachedTokens},
			},
		})
	})
	return s
}

// Env returns the settings that make it a server's model, which is named openai/scripted.
func (s *ModelServer) Env() []string {
	return []string{"ROTE_MODEL=openai/scripted", "ROTE_MODEL_BASE_URL=" + s.URL + "/v1"}
}

// Prompts returns the text of each prompt so far, oldest first.
func (s *ModelServer) Prompts() []string {
	var all []string
	for _, r := range s.Received(ModelPath) {
		var request chatRequest
		_ = json.Unmarshal([]byte(r.Body), &request) // the handler has reported it
		all = append(all, request.text())
	}
	return all
}

type chatRequest struct {
	Messages []struct{ Content json.RawMessage }
}

// text joins the messages, whose content is a string or a list of parts.
func (c chatRequest) text() string {
	var texts []string
	for _, m := range c.Messages {
		parts := make([]struct{ Text string }, 1)
		if json.Unmarshal(m.Content, &parts[0].Text) != nil {
			_ = json.Unmarshal(m.Content, &parts) // anything else has no text
		}
		for _, part := range parts {
			texts = append(texts, part.Text)
		}
	}
	return strings.TrimSpace(strings.Join(texts, "\n\n"))
}
