// Package anthropic asks models through Anthropic's Messages API.
package anthropic

import (
	"context"
	"encoding/base64"
	"net/http"
	"time"

	sdk "github.com/anthropics/anthropic-sdk-go/v2"
	"github.com/anthropics/anthropic-sdk-go/v2/option"
	"github.com/anthropics/anthropic-sdk-go/v2/packages/param"

	"github.com/rote/rote/internal/model"
)

type adapter struct {
	name     string
	messages sdk.MessageService
}

// New takes nothing from the environment, where the SDK would find other keys and addresses.
func New(e model.Endpoint, transport http.RoundTripper) model.Adapter {
	options := []option.RequestOption{
		option.WithoutEnvironmentDefaults(), option.WithoutOpenTelemetry(), option.WithAPIKey(e.Key), option.WithMaxRetries(0),
		option.WithHTTPClient(&http.Client{Transport: model.Checked(transport)}),
		// The context has the real limit. With none here, the SDK refuses to give a reply much room unless it is streamed.
		option.WithRequestTimeout(time.Hour),
	}
	if e.BaseURL != "" {
		options = append(options, option.WithBaseURL(e.Root("v1")))
	}
	return adapter{e.Name, sdk.NewClient(options...).Messages}
}

func (adapter) Options() []model.Option { return nil }

func (a adapter) Send(ctx context.Context, r model.Request) (model.Reply, error) {
	message, err := a.messages.New(ctx, a.params(r))
	if err != nil {
		return model.Reply{}, err
	}
	u := message.Usage
	reply := model.Reply{Usage: model.Usage{
		Input:     u.InputTokens + u.CacheReadInputTokens + u.CacheCreationInputTokens,
		CacheRead: u.CacheReadInputTokens, CacheWrite: u.CacheCreationInputTokens, Output: u.OutputTokens,
	}}
	for _, block := range message.Content {
		if block.Type == "text" {
			reply.Text += block.Text
		}
	}
	switch message.StopReason {
	case sdk.StopReasonMaxTokens:
		reply.End = model.Truncated
	case sdk.StopReasonModelContextWindowExceeded:
		reply.End = model.ContextFull
	case sdk.StopReasonRefusal:
		reply.End, reply.Why = model.Refused, message.StopDetails.Explanation
	}
	return reply, nil
}

// params leaves out empty texts, which the API rejects.
func (a adapter) params(r model.Request) sdk.MessageNewParams {
	params := sdk.MessageNewParams{Model: a.name, MaxTokens: int64(r.MaxTokens)}
	cached := sdk.NewCacheControlEphemeralParam()
	if r.Instructions != "" {
		params.System = []sdk.TextBlockParam{{Text: r.Instructions, CacheControl: cached}}
	}
	var blocks []sdk.ContentBlockParamUnion
	if r.Task != "" {
		blocks = append(blocks, sdk.ContentBlockParamUnion{OfText: &sdk.TextBlockParam{Text: r.Task, CacheControl: cached}})
	}
	if r.Picture != nil {
		blocks = append(blocks, sdk.NewImageBlockBase64("image/jpeg", base64.StdEncoding.EncodeToString(r.Picture)))
	}
	if r.Text != "" {
		blocks = append(blocks, sdk.NewTextBlock(r.Text))
	}
	params.Messages = []sdk.MessageParam{sdk.NewUserMessage(blocks...)}
	if r.Schema != nil {
		// The SDK's own field is a map, which would sort the properties.
		params.OutputConfig.Format = param.Override[sdk.JSONOutputFormatParam](map[string]any{"type": "json_schema", "schema": r.Schema})
	}
	return params
}
