package providers

import (
	"cmp"
	"fmt"
	"io"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/rote/rote/internal/model"
	"github.com/rote/rote/internal/testkit"
)

func anthropicError(status int, kind, message string) answer {
	return answer{status: status, body: fmt.Sprintf(`{"type":"error","error":{"type":%q,"message":%q},"request_id":"req_1"}`, kind, message)}
}

func openaiError(status int, code, message string) answer {
	return answer{status: status, body: fmt.Sprintf(`{"error":{"message":%q,"type":"invalid_request_error","param":null,"code":%q}}`, message, code)}
}

func googleError(status int, name, message string, details ...string) answer {
	return answer{status: status, body: fmt.Sprintf(`{"error":{"code":%d,"message":%q,"status":%q,"details":[%s]}}`, status, message, name, strings.Join(details, ","))}
}

// googleQuota has the same words for a minute's limit as for a day's.
func googleQuota(period string) answer {
	return googleError(429, "RESOURCE_EXHAUSTED", "You exceeded your current quota, please check your plan and billing details.",
		`{"@type":"type.googleapis.com/google.rpc.QuotaFailure","violations":[{"quotaId":"GenerateRequestsPer`+period+`PerProjectPerModel"}]}`,
		`{"@type":"type.googleapis.com/google.rpc.RetryInfo","retryDelay":"17.5s"}`)
}

// rambles is a reply that used up whatever room it had.
func rambles(provider string) answer {
	a := says(provider, "{", cmp.Or(map[string]string{model.Anthropic: "max_tokens", model.OpenAI: "length"}[provider], "MAX_TOKENS"))
	a.body = strings.NewReplacer(`_tokens":50`, `_tokens":9000`, `"thoughtsTokenCount":30`, `"thoughtsTokenCount":8980`).Replace(a.body)
	return a
}

func page(status int) answer {
	return answer{status: status, body: "<html><h1>Proxy</h1>" + key + "</html>", headers: []string{"Content-Type", "text/html"}}
}

func TestEachFailureNamesItsCauseAndItsSetting(t *testing.T) {
	const anthropic, openai, gemini, vertex = model.Anthropic, model.OpenAI, model.Gemini, model.Vertex
	type by = map[string][]answer
	each := func(answers ...answer) by { return by{anthropic: answers, openai: answers, gemini: answers} }
	for _, c := range []struct {
		cause, remedy string
		calls         int
		retryable     bool
		answers       by
	}{
		{"did not accept the key", "_API_KEY", 1, false, by{
			anthropic: {anthropicError(401, "authentication_error", "invalid x-api-key"), page(401)},
			openai:    {openaiError(401, "invalid_api_key", "Incorrect API key provided: ***"+key[3:])},
			gemini:    {googleError(400, "INVALID_ARGUMENT", "API key not valid.", `{"@type":"type.googleapis.com/google.rpc.ErrorInfo","reason":"API_KEY_INVALID"}`)},
		}},
		{"may not be used with this key", "[key] lacks", 1, false, by{
			anthropic: {anthropicError(403, "permission_error", key+" lacks the permission")},
			vertex:    {googleError(403, "PERMISSION_DENIED", key+" lacks aiplatform.endpoints.predict")},
		}},
		{"was not found", "the name in ROTE_MODEL,", 1, false, by{
			anthropic: {anthropicError(404, "not_found_error", "model: small")},
			openai:    {openaiError(404, "model_not_found", "The model `small` does not exist or you do not have access to it."), {status: 400, body: `{"error":"model 'small' not found"}`}},
			gemini:    {googleError(404, "NOT_FOUND", "models/small is not found for API version v1beta, or is not supported for generateContent.")},
			vertex:    {googleError(404, "NOT_FOUND", "Publisher Model `small` not found.")},
		}},
		{"rate limit", "ROTE_WORKERS", 5, true, by{
			anthropic: {anthropicError(429, "rate_limit_error", "This request would exceed your rate limit of 8,000 output tokens per minute. Reduce the prompt length.")},
			openai:    {openaiError(429, "rate_limit_exceeded", "Rate limit reached. Add a payment method at /account/billing."), {body: `{"error":{"code":429,"message":"Slow down"}}`}},
			gemini:    {googleQuota("Minute"), page(429)},
		}},
		{"quota or credit", "_API_KEY", 1, false, by{
			anthropic: {anthropicError(400, "invalid_request_error", "Your credit balance is too low to access the Anthropic API."), anthropicError(402, "billing_error", "Payment is due.")},
			openai:    {openaiError(429, "insufficient_quota", "You exceeded your current quota, please check your plan and billing details.")},
			gemini:    {googleQuota("Day")},
		}},
		{"overloaded", "Try later", 5, true, by{
			anthropic: {anthropicError(529, "overloaded_error", "Overloaded"), page(502)},
			openai:    {openaiError(500, "server_error", "The server had an error."), page(502)},
			gemini:    {googleError(503, "UNAVAILABLE", "The model is overloaded."), page(504)},
		}},
		{"a prompt this long", "ROTE_MODEL_PROMPT_TOKENS", 1, false, by{
			anthropic: {anthropicError(400, "invalid_request_error", "prompt is too long: 210000 tokens > 200000 maximum"), says(anthropic, "{", "model_context_window_exceeded"), page(413)},
			openai: {
				openaiError(400, "context_length_exceeded", "This model's maximum context length is 4096 tokens. However, your messages resulted in 7000 tokens."),
				openaiError(429, "rate_limit_exceeded", "Request too large for small on tokens per min (TPM): Limit 6000, Requested 9000."),
				{status: 400, body: `{"error":{"code":400,"message":"request (9031 tokens) exceeds the available context size (8192 tokens), try increasing it","type":"exceed_context_size_error"}}`},
			},
			gemini: {googleError(400, "INVALID_ARGUMENT", "The input token count (40000) exceeds the maximum number of tokens allowed (32768).")},
		}},
		{"takes no pictures", "ROTE_MODEL_PICTURES", 1, false, by{
			anthropic: {anthropicError(400, "invalid_request_error", "'small' does not support image input.")},
			openai: {
				openaiError(400, "", "Invalid content type. image_url is only supported by certain models."),
				{status: 500, body: `{"error":{"code":500,"message":"image input is not supported - hint: if this is unexpected, you may need to provide the mmproj","type":"server_error"}}`},
				{status: 400, body: `{"object":"error","message":"small is not a multimodal model"}`},
			},
			gemini: {googleError(400, "INVALID_ARGUMENT", "Image input modality is not enabled for models/small")},
		}},
		{"empty reply", "set ROTE_MODEL to", 3, true, by{
			anthropic: {says(anthropic, "", ""), {body: `{}`}},
			openai:    {says(openai, " ", ""), {body: `{"choices":[]}`}},
			gemini:    {says(gemini, "", ""), says(gemini, "{", "OTHER"), {body: `{"candidates":[{}]}`}},
		}},
		{"cut off", "set ROTE_MODEL to", 3, false, by{
			anthropic: {rambles(anthropic)}, openai: {rambles(openai)}, gemini: {rambles(gemini)},
		}},
		{"context is probably full", "ROTE_MODEL_PROMPT_TOKENS", 2, false, by{openai: {says(openai, "{", "length")}}},
		{"refused to answer", "Reword the goal", 1, false, by{
			anthropic: {says(anthropic, "", "refusal")},
			openai:    {says(openai, "{", "content_filter"), {body: `{"choices":[{"message":{"content":null,"refusal":"I cannot."},"finish_reason":"stop"}]}`}},
			gemini:    {says(gemini, "", "SAFETY"), {body: `{"promptFeedback":{"blockReason":"PROHIBITED_CONTENT"}}`}},
		}},
		{"not an API's JSON", "ROTE_MODEL_BASE_URL", 1, false, each(page(200), page(403), page(404), answer{body: "null"},
			answer{status: 307, headers: []string{"Location", "/sign-in"}})},
		{"not a reply", "ROTE_MODEL_BASE_URL", 3, true, each(answer{body: `{"choices":[{"mess`}, answer{}, answer{body: `{"error":"upstream closed"}`})},
		{"could not be reached", "ROTE_MODEL_BASE_URL", 3, true, each(answer{body: "{", headers: []string{"Content-Length", "99"}})},
		{"rejected the request", "Something new", 1, false, each(openaiError(400, "", "Something new"))},
	} {
		for provider, answers := range c.answers {
			for _, a := range answers {
				t.Run(c.cause+"/"+provider, func(t *testing.T) {
					newRig(t, provider, nil, a).fails(t, withPicture(), c.calls, c.retryable, "the model "+provider+"/small ", c.cause, c.remedy)
				})
			}
		}
	}
}

func TestAMissingKeyIsLoggedAndFailsOnlyPrompts(t *testing.T) {
	for provider, missing := range map[string]string{
		model.Anthropic: "ANTHROPIC_API_KEY", model.OpenAI: "OPENAI_API_KEY", model.Gemini: "GEMINI_API_KEY", model.Vertex: "GOOGLE_CLOUD_PROJECT",
	} {
		r := newRig(t, provider, map[string]string{missing: "", "ROTE_MODEL_BASE_URL": ""})
		if _, unusable := r.source.(model.Unusable); !unusable || !strings.Contains(r.log.String(), missing) {
			t.Fatalf("got a %T, and the log %q", r.source, r.log.String())
		}
		r.fails(t, prompt, 0, false, "Set "+missing)
	}
	newRig(t, model.OpenAI, map[string]string{"OPENAI_API_KEY": ""}, page(401)).fails(t, prompt, 1, false, "needs a key", "OPENAI_API_KEY")
}

func TestVertexSaysWhatIsWrongWithItsCredentials(t *testing.T) {
	const setting = "GOOGLE_APPLICATION_CREDENTIALS"
	issuer := testkit.NewSite(t)
	for path, status := range map[string]int{"/revoked": 400, "/down": 503} {
		issuer.Handle(path, func(w http.ResponseWriter, _ *http.Request) { http.Error(w, `{"error":"invalid_grant"}`, status) })
	}
	with := func(file string) *rig { return newRig(t, model.Vertex, map[string]string{setting: file}) }
	with(filepath.Join(t.TempDir(), "absent.json")).fails(t, prompt, 1, false, "absent.json", setting)
	with(serviceAccount(t, issuer.URL+"/revoked")).fails(t, prompt, 1, false, "invalid_grant", setting)
	with(serviceAccount(t, issuer.URL+"/down")).fails(t, prompt, 3, true, "issues its tokens")
	newRig(t, model.Vertex, nil, googleError(401, "UNAUTHENTICATED", "Expired.")).fails(t, prompt, 1, false, setting)
}

func TestAServerThatIsDownSlowOrUntrusted(t *testing.T) {
	slow := answer{then: func(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() }}
	secure := httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		_, _ = io.WriteString(w, says(model.OpenAI, "ok", "").body)
	}))
	secure.Config.ErrorLog = slog.NewLogLogger(slog.DiscardHandler, slog.LevelError)
	secure.StartTLS()
	defer secure.Close()
	for _, provider := range all[:3] {
		r := newRig(t, provider, map[string]string{"ROTE_MODEL_BASE_URL": "SERVER/" + key})
		r.server.Close()
		r.fails(t, prompt, 3, true, "could not be reached at "+r.server.URL, "connection refused", "ROTE_MODEL_BASE_URL")

		r = newRig(t, provider, nil, slow)
		settings := load(t, map[string]string{"ROTE_MODEL": provider + "/small", "ROTE_MODEL_KEY": key, "ROTE_MODEL_BASE_URL": r.server.URL})
		settings.Timeout = 50 * time.Millisecond
		r.use(Tiers(settings, slog.Default()).Fast)
		r.fails(t, prompt, 2, true, "within 50ms", "ROTE_MODEL_TIMEOUT")

		newRig(t, provider, map[string]string{"ROTE_MODEL_BASE_URL": secure.URL}).fails(t, prompt, 1, false, "ROTE_CA_FILE")
	}
	r, settings := &rig{}, load(t, map[string]string{"ROTE_MODEL": "openai/small", "ROTE_MODEL_BASE_URL": secure.URL})
	settings.RootCAs = secure.Client().Transport.(*http.Transport).TLSClientConfig.RootCAs
	r.use(Tiers(settings, slog.Default()).Fast)
	r.ask(t, prompt)
}
