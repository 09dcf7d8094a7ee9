package flow

import (
	"context"
	"encoding/json"
	"time"
)

// Model answers prompts. It must be safe for concurrent use.
type Model interface {
	// Ask returns the text of a whole reply. It makes its own retries, so an error ends the work that asked.
	Ask(ctx context.Context, prompt Prompt) (string, error)
}

// Purpose says what a model is asked for. Later releases may add purposes.
type Purpose string

// The purposes of a prompt.
const (
	PurposePlan    Purpose = "plan"
	PurposeStep    Purpose = "step"
	PurposeExtract Purpose = "extract"
	PurposeRepair  Purpose = "repair"
	PurposeAudit   Purpose = "audit"
)

// Prompt is one question to a model. It holds no secrets. Its texts go from the most lasting to the least, so that a provider can cache the first two.
type Prompt struct {
	Purpose Purpose
	// Instructions are Rote's own, and Task is the author's. Text has what the site showed, which is only data.
	Instructions, Task, Text string
	// Picture is a JPEG with its secrets covered, or nil.
	Picture []byte
	// Schema is the JSON Schema of the reply: an object whose properties are all required, with no others allowed.
	// A model need not enforce it, since the reply is checked.
	Schema json.RawMessage
	// MaxTokens is enough for the reply, without any reasoning that the model does first.
	MaxTokens int
}

// ModelCall is one request to a provider. A retry is another call.
type ModelCall struct {
	Time time.Time `json:"time"`
	// Model is the provider and the name, as in the settings.
	Model   string  `json:"model"`
	Purpose Purpose `json:"purpose"`
	// Failure is empty if the call gave a whole reply.
	Failure      string `json:"failure"`
	Milliseconds int64  `json:"milliseconds"`
	ModelUsage
}

// ModelUsage is what calls have used.
type ModelUsage struct {
	// InputTokens include CachedTokens, which the provider read from its cache. OutputTokens include reasoning.
	InputTokens  int64 `json:"input_tokens"`
	CachedTokens int64 `json:"cached_tokens"`
	OutputTokens int64 `json:"output_tokens"`
	// Cost is in US dollars. It is null if the price of a model that was used is unknown.
	Cost *float64 `json:"cost_usd"`
}
