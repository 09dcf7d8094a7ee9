package providers

import (
	"context"
	"errors"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/rote/rote/flow"
	"github.com/rote/rote/internal/model"
)

func limited(headers ...string) answer {
	return answer{status: 429, body: `{"error":{"message":"Slow down."}}`, headers: headers}
}

func TestTheProvidersWaitIsHonoured(t *testing.T) {
	for _, provider := range all {
		for want, a := range map[time.Duration]answer{
			7 * time.Second:          limited("Retry-After", "7"),
			1500 * time.Millisecond:  limited("Retry-After", "2", "Retry-After-Ms", "1500"),
			time.Minute:              limited("Date", "Mon, 02 Jan 2006 15:04:05 GMT", "Retry-After", "Mon, 02 Jan 2006 15:05:05 GMT"),
			17500 * time.Millisecond: googleQuota("Minute"),
		} {
			r := newRig(t, provider, nil, a, says(provider, "ok", ""))
			r.ask(t, prompt)
			if len(r.pauses) != 1 || r.pauses[0] < want || r.pauses[0] > want+time.Second/4 || r.calls[0].Failure != "rate_limit" || r.calls[1].Failure != "" {
				t.Errorf("%s: paused %v for %v, and recorded %+v", provider, r.pauses, want, r.calls)
			}
		}
		newRig(t, provider, nil, limited("Retry-After", "3600")).fails(t, prompt, 1, true, "a wait of 1h0m0s, and Rote waits 1m0s at most")
	}
}

func TestPausesDoubleWithJitter(t *testing.T) {
	var earlier []time.Duration
	for _, nonsense := range []string{"soon", "-5", "NaN"} {
		r := newRig(t, model.OpenAI, nil, limited("Retry-After", nonsense))
		r.fails(t, prompt, 5, true, "after 5 calls")
		for i, pause := range r.pauses {
			if most := time.Second << i; pause < most/2 || pause > most || slices.Equal(r.pauses, earlier) {
				t.Errorf("paused %v", r.pauses)
			}
		}
		earlier = r.pauses
	}
}

func TestMixedFaultsEndToo(t *testing.T) {
	newRig(t, model.OpenAI, nil, limited(), page(502), limited(), page(502), limited(), page(502), limited(), page(502), says(model.OpenAI, "ok", "")).
		fails(t, prompt, 8, true, "after 8 calls")
}

func TestTheMeterStopsRetries(t *testing.T) {
	r := newRig(t, model.OpenAI, nil, page(503))
	r.refuse = flow.Errorf(flow.CodeModelBudget, "the budget is spent.")
	if _, err := r.source.For(r).Ask(t.Context(), prompt); !errors.Is(err, r.refuse) || len(r.sent()) != 1 {
		t.Errorf("got %v after %d requests", err, len(r.sent()))
	}
}

func TestACancelledCallIsRecordedAndNotRetried(t *testing.T) {
	for _, provider := range all {
		ctx, cancel := context.WithCancel(t.Context())
		r := newRig(t, provider, nil, answer{then: func(_ http.ResponseWriter, r *http.Request) { cancel(); <-r.Context().Done() }})
		if _, err := r.source.For(r).Ask(ctx, prompt); !errors.Is(err, context.Canceled) || len(r.calls) != 1 || r.calls[0].Failure != "cancelled" {
			t.Errorf("%s: got %v, and recorded %+v", provider, err, r.calls)
		}
	}
}

var room = regexp.MustCompile(`"max\w+okens":(\d+)`)

func (r *rig) rooms() string {
	var all []string
	for _, request := range r.sent() {
		all = append(all, room.FindStringSubmatch(request.body)[1])
	}
	return strings.Join(all, " ")
}

func TestAReplyThatIsCutOffGetsMoreRoomFromThenOn(t *testing.T) {
	for _, provider := range all {
		r := newRig(t, provider, nil, rambles(provider), rambles(provider), says(provider, "ok", ""))
		r.ask(t, prompt)
		r.ask(t, prompt)
		if r.rooms() != "2348 8492 31020 31020" || len(r.pauses) != 0 || r.calls[0].OutputTokens != 9000 {
			t.Errorf("%s: gave room for %s, paused %v, and recorded %+v", provider, r.rooms(), r.pauses, r.calls)
		}
	}
}

func TestASmallModelGetsLessRoom(t *testing.T) {
	for _, complaint := range []string{
		"'max_tokens' or 'max_completion_tokens' is too large: 2348. This model's maximum context length is 8192 tokens and your request has 7000 input tokens.",
		"This model's maximum context length is 8192 tokens. However, you requested 9348 tokens (7000 in the messages, 2348 in the completion).",
		"max_tokens: 2348 > 2048, which is the maximum allowed number of output tokens",
		"Request too large for small on tokens per min (TPM): Limit 8000, Requested 9348. The input or output tokens must be reduced.",
	} {
		r := newRig(t, model.OpenAI, nil, openaiError(400, "", complaint), says(model.OpenAI, "ok", ""))
		r.ask(t, prompt)
		r.ask(t, prompt)
		if r.rooms() != "2348 300 300" {
			t.Errorf("%s: gave room for %s", complaint, r.rooms())
		}
		newRig(t, model.OpenAI, nil, rambles(model.OpenAI), openaiError(400, "", complaint)).fails(t, prompt, 2, false, "cut off")
	}
}

func TestWhatAServerRejectsIsLeftOutFromThenOn(t *testing.T) {
	r := newRig(t, model.OpenAI, nil,
		openaiError(400, "", "This response_format type is unavailable now"),
		answer{status: 422, body: `{"detail":[{"type":"extra_forbidden","loc":["body","max_completion_tokens"],"msg":"Extra inputs are not permitted"}]}`},
		answer{status: 400, body: `[{"error":{"code":400,"message":"Unknown name \"prompt_cache_key\": Cannot find field."}}]`},
		says(model.OpenAI, "ok", ""))
	r.ask(t, prompt)
	r.ask(t, prompt)
	if len(r.sent()) != 5 || len(r.calls) != 5 || len(r.pauses) != 0 {
		t.Fatalf("%d requests, %d calls and %d pauses", len(r.sent()), len(r.calls), len(r.pauses))
	}
	sameJSON(t, r.sent()[4].body, `{"model":"small","max_tokens":2348,"messages":[{"role":"system","content":"Rules."},
		{"role":"user","content":"Goal.\n\nPage.\n\nReply with only a JSON object that fits this JSON Schema:\n`+strings.ReplaceAll(schema, `"`, `\"`)+`"}]}`)
	newRig(t, model.OpenAI, nil, openaiError(400, "", "No response_format")).fails(t, prompt, 2, false, "No response_format")
}

func TestASchemaIsGivenUpForGoodOnlyIfTheModelTakesNone(t *testing.T) {
	for _, c := range []struct {
		provider string
		answer   answer
		forGood  bool
	}{
		{model.Anthropic, anthropicError(400, "invalid_request_error", "'small' does not support output format."), true},
		{model.Anthropic, anthropicError(400, "invalid_request_error", "output_config.format.schema: For 'integer' type, property 'minimum' is not supported"), false},
		{model.OpenAI, openaiError(400, "", "Invalid schema for response_format 'reply': 'oneOf' is not permitted."), false},
		{model.Gemini, googleError(400, "INVALID_ARGUMENT", "JSON mode is not enabled for models/small"), true},
	} {
		r := newRig(t, c.provider, nil, c.answer, says(c.provider, "ok", ""))
		r.ask(t, prompt)
		r.ask(t, prompt)
		if sent := r.sent(); strings.Contains(sent[1].body, schema) || strings.Contains(sent[2].body, schema) == c.forGood {
			t.Errorf("after %s: sent %+v", c.answer.body, sent[1:])
		}
	}
}
