package model

import (
	"context"
	"fmt"
	"net/url"
	"strings"
	"time"

	"github.com/rote/rote/flow"
	"github.com/rote/rote/internal/words"
)

// explain words the fault that ended a prompt: the cause, what the provider said, and what to change.
func (c *Client) explain(f *fault, calls int) *flow.Error {
	cause, remedy := c.advice(f)
	if f.status != 0 {
		cause += fmt.Sprintf(" (status %d)", f.status)
	}
	if calls > 1 {
		cause += fmt.Sprintf(", after %d calls", calls)
	}
	// A complaint about a key may quote a part of it.
	if said := strings.Join(strings.Fields(without(f.said, c.endpoint.Key)), " "); said != "" && f.kind != wrongKey {
		cause += ": “" + words.Clip(strings.TrimSuffix(said, "."), 300) + "”"
	}
	if f.wait > maxWait && retries[f.kind] > 0 {
		remedy = fmt.Sprintf("It asks for a wait of %s, and Rote waits %s at most. %s", f.wait.Round(time.Second), maxWait, remedy)
	}
	err := flow.Errorf(flow.CodeModelFailed, "the model %s %s. %s", c.endpoint, cause, remedy)
	err.Retryable = retries[f.kind] > 0 && f.kind != truncated
	return err
}

func (c *Client) advice(f *fault) (cause, remedy string) {
	e := c.endpoint
	key, address := e.KeySetting, "its provider's address"
	if u, err := url.Parse(e.BaseURL); err == nil && u.Host != "" {
		address = u.Scheme + "://" + u.Host // a gateway may have a key in its path
	}
	if e.Provider == Vertex && e.Key == "" {
		key = "GOOGLE_APPLICATION_CREDENTIALS"
	}
	base := e.URLSetting
	if e.Provider == OpenAI && !strings.HasSuffix(e.BaseURL, "/v1") && e.BaseURL != "" {
		base += " (most end in /v1)"
	}
	another := "set " + e.Setting + " to another model."
	switch f.kind {
	case wrongKey:
		if e.Key == "" && e.Provider != Vertex {
			return "needs a key", "Set " + key + "."
		}
		return "did not accept the key", "Check " + key + "."
	case forbidden:
		return "may not be used with this key", "Check the rights of " + key + ", or " + another
	case noCredentials:
		return "has no credentials that work", "Set " + key + " to a service account's file, or run `gcloud auth application-default login`."
	case unknownModel:
		if e.Provider == Vertex {
			return "was not found", "Check the name in " + e.Setting + ", GOOGLE_CLOUD_PROJECT and GOOGLE_CLOUD_LOCATION."
		} else if e.BaseURL != "" {
			return "was not found at " + address, "Check the name in " + e.Setting + ", and the path in " + base + "."
		}
		return "was not found", "Check the name in " + e.Setting + "."
	case rateLimit:
		return "is over its rate limit", "Try later, lower ROTE_WORKERS, or have the provider raise the limit."
	case quota:
		return "has used up its quota or credit", "Add to it at the provider, or change " + key + "."
	case overloaded:
		return "is overloaded or failing", "Try later, or " + another
	case unreachable:
		return "could not be reached at " + address, "Check that it is up, and check " + e.URLSetting + " and ROTE_UPSTREAM_PROXY."
	case untrusted:
		return "has a certificate that is not trusted", "Check " + e.URLSetting + ", or add its CA to ROTE_CA_FILE."
	case timeout:
		return "did not answer within " + c.timeout.String(), "Raise ROTE_MODEL_TIMEOUT, or " + another
	case tooLong:
		return "cannot take a prompt this long", "Lower ROTE_MODEL_PROMPT_TOKENS, or give the model a larger context."
	case noPictures:
		return "takes no pictures", "Turn ROTE_MODEL_PICTURES off, or " + another
	case empty:
		return "gave an empty reply", "Try again, or " + another
	case truncated:
		if f.early {
			return "was cut off with room to spare, so its context is probably full", "Lower ROTE_MODEL_PROMPT_TOKENS, or give the model a larger context."
		}
		return "was cut off before the end of its reply", "It reasons or repeats itself for too long: " + another
	case refused:
		return "refused to answer", "Reword the goal, or " + another
	case notAPI:
		return "was asked at " + address + ", and the answer was not an API's JSON", "Check " + base + " and any proxy on the way."
	case garbled:
		return "sent a response that is not a reply", "Try again, or check " + e.URLSetting + " and any proxy on the way."
	}
	return "rejected the request", "Check that " + e.Setting + " names a chat model."
}

// Unusable is a model that lacks a setting. Each prompt fails with its text, and makes no call.
type Unusable string

// For implements Source.
func (u Unusable) For(Meter) flow.Model { return u }

// Ask implements flow.Model.
func (u Unusable) Ask(context.Context, flow.Prompt) (string, error) {
	return "", flow.Errorf(flow.CodeModelFailed, "%s", string(u))
}
