// Package openai asks models through the Chat Completions API, at OpenAI or any compatible server.
package openai

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/base64"
	"encoding/hex"
	"net/http"
	"regexp"
	"strings"

	sdk "github.com/openai/openai-go/v3"
	"github.com/openai/openai-go/v3/option"
	"github.com/openai/openai-go/v3/shared"

	"github.com/rote/rote/internal/model"
)

const home = "https://api.openai.com/v1"

var (
	completionTokens = model.Option{Name: "max_completion_tokens", Rejected: regexp.MustCompile(`max_completion_tokens`)}
	cacheKey         = model.Option{Name: "prompt_cache_key", Rejected: regexp.MustCompile(`prompt_cache_key`)}
	// From GPT-5.6 on, a prefix is cached only up to a breakpoint. Older models do not know them.
	breakpoints = model.Option{Name: "prompt_cache_breakpoint", Rejected: regexp.MustCompile(`(?i)cach|breakpoint|(unknown|unsupported|unrecognized) (parameter|request argument)`)}
)

type adapter struct {
	name        string
	atHome      bool
	completions sdk.ChatCompletionService
}

// New makes the service without the SDK's client, which would add keys and headers from the environment.
func New(e model.Endpoint, transport http.RoundTripper) model.Adapter {
	base := cmp.Or(e.BaseURL, home)
	options := []option.RequestOption{
		option.WithBaseURL(base), option.WithMaxRetries(0), option.WithHTTPClient(&http.Client{Transport: model.Checked(transport)}),
	}
	if e.Key != "" {
		options = append(options, option.WithAPIKey(e.Key))
	}
	return adapter{e.Name, strings.HasSuffix(base, "api.openai.com/v1"), sdk.NewChatCompletionService(options...)}
}

func (a adapter) Options() []model.Option {
	if a.atHome {
		return []model.Option{cacheKey, breakpoints}
	}
	return []model.Option{completionTokens, cacheKey}
}

func (a adapter) Send(ctx context.Context, r model.Request) (model.Reply, error) {
	completion, err := a.completions.New(ctx, a.params(r))
	if err != nil {
		return model.Reply{}, err
	}
	u := completion.Usage
	reply := model.Reply{Usage: model.Usage{
		Input: u.PromptTokens, CacheRead: u.PromptTokensDetails.CachedTokens, CacheWrite: u.PromptTokensDetails.CacheWriteTokens,
		// Some servers count reasoning only in the total.
		Output: max(u.CompletionTokens, u.TotalTokens-u.PromptTokens),
	}}
	if len(completion.Choices) == 0 {
		return reply, nil
	}
	choice := completion.Choices[0]
	reply.Text = choice.Message.Content
	switch {
	case choice.Message.Refusal != "" || choice.FinishReason == "content_filter":
		reply.End, reply.Why = model.Refused, cmp.Or(choice.Message.Refusal, choice.FinishReason)
	case choice.FinishReason == "length":
		reply.End = model.Truncated
	}
	return reply, nil
}

func (a adapter) params(r model.Request) sdk.ChatCompletionNewParams {
	params := sdk.ChatCompletionNewParams{Model: a.name}
	if a.atHome && !r.Without[breakpoints.Name] {
		// Without this, each page would be written to the cache at a surcharge, and never read.
		params.PromptCacheOptions.Mode = "explicit"
		params.Messages = markedMessages(r)
	} else {
		params.Messages = plainMessages(r)
	}
	if r.Without[completionTokens.Name] {
		params.MaxTokens = sdk.Int(int64(r.MaxTokens))
	} else {
		params.MaxCompletionTokens = sdk.Int(int64(r.MaxTokens))
	}
	if !r.Without[cacheKey.Name] {
		sum := sha256.Sum256([]byte(r.Instructions + "\x00" + r.Task))
		params.PromptCacheKey = sdk.String("rote-" + hex.EncodeToString(sum[:12]))
	}
	if r.Schema != nil {
		params.ResponseFormat.OfJSONSchema = &shared.ResponseFormatJSONSchemaParam{
			JSONSchema: shared.ResponseFormatJSONSchemaJSONSchemaParam{Name: "reply", Strict: sdk.Bool(true), Schema: r.Schema},
		}
	}
	return params
}

// plainMessages use strings where they can, since some chat templates take nothing else.
func plainMessages(r model.Request) (messages []sdk.ChatCompletionMessageParamUnion) {
	if r.Instructions != "" {
		messages = append(messages, sdk.SystemMessage(r.Instructions))
	}
	text := strings.TrimSpace(r.Task + "\n\n" + r.Text)
	if r.Picture == nil {
		return append(messages, sdk.UserMessage(text))
	}
	return append(messages, sdk.UserMessage([]sdk.ChatCompletionContentPartUnionParam{sdk.TextContentPart(text), picture(r)}))
}

func markedMessages(r model.Request) (messages []sdk.ChatCompletionMessageParamUnion) {
	mark := sdk.NewChatCompletionContentPartTextPromptCacheBreakpointParam()
	if r.Instructions != "" {
		messages = append(messages, sdk.SystemMessage([]sdk.ChatCompletionContentPartTextParam{{Text: r.Instructions, PromptCacheBreakpoint: mark}}))
	}
	var parts []sdk.ChatCompletionContentPartUnionParam
	if r.Task != "" {
		parts = append(parts, sdk.ChatCompletionContentPartUnionParam{OfText: &sdk.ChatCompletionContentPartTextParam{Text: r.Task, PromptCacheBreakpoint: mark}})
	}
	if r.Text != "" {
		parts = append(parts, sdk.TextContentPart(r.Text))
	}
	if r.Picture != nil {
		parts = append(parts, picture(r))
	}
	return append(messages, sdk.UserMessage(parts))
}

func picture(r model.Request) sdk.ChatCompletionContentPartUnionParam {
	return sdk.ImageContentPart(sdk.ChatCompletionContentPartImageImageURLParam{URL: "data:image/jpeg;base64," + base64.StdEncoding.EncodeToString(r.Picture)})
}
