// Package gemini asks models through the Gemini API or Vertex AI.
package gemini

import (
	"context"
	"errors"
	"net/http"

	"google.golang.org/genai"

	"github.com/rote/rote/internal/model"
)

type adapter struct {
	name   string
	models *genai.Models
}

// New does no I/O: since it is given an HTTP client, the SDK looks for no credentials.
func New(e model.Endpoint, transport http.RoundTripper) (model.Adapter, error) {
	config := &genai.ClientConfig{
		Backend: genai.BackendGeminiAPI, APIKey: e.Key, HTTPClient: &http.Client{Transport: model.Checked(transport)},
		HTTPOptions: genai.HTTPOptions{BaseURL: e.Root("v1beta"), APIVersion: "v1beta"},
	}
	if e.Provider == model.Vertex {
		config.Backend, config.Project, config.Location = genai.BackendVertexAI, e.Project, e.Location
		config.HTTPOptions = genai.HTTPOptions{BaseURL: e.Root("v1"), APIVersion: "v1"}
		if e.Key == "" {
			config.HTTPClient.Transport = newSigner(e.CredentialsFile, transport)
		}
	}
	client, err := genai.NewClient(context.Background(), config)
	if err != nil {
		return nil, errors.New("the SDK did not accept its settings") // whose own error prints the key
	}
	return adapter{e.Name, client.Models}, nil
}

func (adapter) Options() []model.Option { return nil }

func (a adapter) Send(ctx context.Context, r model.Request) (model.Reply, error) {
	config := &genai.GenerateContentConfig{MaxOutputTokens: int32(r.MaxTokens)}
	if r.Instructions != "" {
		config.SystemInstruction = &genai.Content{Parts: []*genai.Part{{Text: r.Instructions}}}
	}
	if r.Schema != nil {
		// The SDK passes its own field through a map, which would sort the properties.
		config.ResponseMIMEType = "application/json"
		config.HTTPOptions = &genai.HTTPOptions{ExtraBody: map[string]any{"generationConfig": map[string]any{"responseJsonSchema": r.Schema}}}
	}
	var parts []*genai.Part
	if r.Task != "" {
		parts = append(parts, genai.NewPartFromText(r.Task))
	}
	if r.Picture != nil {
		parts = append(parts, genai.NewPartFromBytes(r.Picture, "image/jpeg"))
	}
	if r.Text != "" {
		parts = append(parts, genai.NewPartFromText(r.Text))
	}
	response, err := a.models.GenerateContent(ctx, a.name, []*genai.Content{genai.NewContentFromParts(parts, genai.RoleUser)}, config)
	if err != nil {
		return model.Reply{}, err
	}
	return replyOf(response), nil
}

func replyOf(response *genai.GenerateContentResponse) (reply model.Reply) {
	if u := response.UsageMetadata; u != nil {
		reply.Usage = model.Usage{
			Input: int64(u.PromptTokenCount), CacheRead: int64(u.CachedContentTokenCount),
			Output: int64(u.CandidatesTokenCount) + int64(u.ThoughtsTokenCount),
		}
	}
	if f := response.PromptFeedback; f != nil && f.BlockReason != "" {
		reply.End, reply.Why = model.Refused, string(f.BlockReason)
	}
	if len(response.Candidates) == 0 || response.Candidates[0] == nil {
		return reply
	}
	candidate := response.Candidates[0]
	if candidate.Content != nil {
		for _, part := range candidate.Content.Parts {
			if part != nil && !part.Thought {
				reply.Text += part.Text
			}
		}
	}
	switch candidate.FinishReason {
	case "", genai.FinishReasonUnspecified, genai.FinishReasonStop:
	case genai.FinishReasonMaxTokens, genai.FinishReasonContinuation:
		reply.End = model.Truncated
	case genai.FinishReasonOther, genai.FinishReasonMalformedResponse, genai.FinishReasonMalformedFunctionCall, genai.FinishReasonUnexpectedToolCall:
		reply.Text = "" // it is not whole, and another try may be
	default:
		reply.End, reply.Why = model.Refused, string(candidate.FinishReason)
	}
	return reply
}
