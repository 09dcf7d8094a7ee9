package providers

import (
	"log/slog"
	"math"
	"net/http"
	"regexp"
	"strings"
	"sync"
	"testing"

	"github.com/rote/rote/flow"
	"github.com/rote/rote/internal/model"
	"github.com/rote/rote/internal/model/openai"
	"github.com/rote/rote/internal/testkit"
)

var cacheKey = regexp.MustCompile(`rote-[0-9a-f]{24}`)

const openaiFormat = `"response_format":{"type":"json_schema","json_schema":{"name":"reply","strict":true,"schema":` + schema + `}}`

func withPicture() flow.Prompt {
	p := prompt
	p.Picture = []byte("JPEG")
	return p
}

func TestEachProviderIsAskedInItsFormat(t *testing.T) {
	const google = `{"systemInstruction":{"role":"user","parts":[{"text":"Rules."}]},
		"contents":[{"role":"user","parts":[{"text":"Goal."},{"inlineData":{"mimeType":"image/jpeg","data":"SlBFRw=="}},{"text":"Page."}]}],
		"generationConfig":{"maxOutputTokens":2348,"responseMimeType":"application/json","responseJsonSchema":` + schema + `}}`
	for provider, want := range map[string]struct {
		path, header, credential, body string
		cost                           float64
	}{
		model.Anthropic: {"/v1/messages", "Authorization", "Bearer " + key, `{"model":"small","max_tokens":2348,
			"system":[{"type":"text","text":"Rules.","cache_control":{"type":"ephemeral"}}],
			"messages":[{"role":"user","content":[{"type":"text","text":"Goal.","cache_control":{"type":"ephemeral"}},
				{"type":"image","source":{"type":"base64","media_type":"image/jpeg","data":"SlBFRw=="}},{"type":"text","text":"Page."}]}],
			"output_config":{"format":{"type":"json_schema","schema":` + schema + `}}}`, 0.001470},
		model.OpenAI: {"/v1/chat/completions", "Authorization", "Bearer " + key, `{"model":"small","max_completion_tokens":2348,"prompt_cache_key":"KEY",
			"messages":[{"role":"system","content":"Rules."},{"role":"user","content":[{"type":"text","text":"Goal.\n\nPage."},
				{"type":"image_url","image_url":{"url":"data:image/jpeg;base64,SlBFRw=="}}]}],` + openaiFormat + `}`, 0.001470},
		model.Gemini: {"/v1beta/models/small:generateContent", "X-Goog-Api-Key", key, google, 0.001420},
		model.Vertex: {"/v1/projects/acme/locations/europe-west4/publishers/google/models/small:generateContent", "Authorization", "Bearer " + key, google, 0.001420},
	} {
		t.Run(provider, func(t *testing.T) {
			prices := map[string]string{"ROTE_MODEL_PRICES": provider + "/small: input 2, output 10, cache read 0.2, cache write 2.5"}
			r := newRig(t, provider, prices, says(provider, "ok", ""))
			r.ask(t, withPicture())
			got, call := r.sent()[0], r.calls[0]
			sameJSON(t, cacheKey.ReplaceAllString(got.body, "KEY"), want.body)
			if got.path != want.path || got.header.Get(want.header) != want.credential || !strings.Contains(got.body, schema) {
				t.Errorf("got %+v", got)
			}
			if call.Model != provider+"/small" || call.Purpose != flow.PurposeStep || call.Failure != "" || call.Time.IsZero() ||
				call.InputTokens != 1000 || call.CachedTokens != 600 || call.OutputTokens != 50 || math.Abs(*call.Cost-want.cost) > 1e-12 {
				t.Errorf("recorded %+v at $%f", call, *call.Cost)
			}
		})
	}
}

func TestABarePromptSendsNoEmptyParts(t *testing.T) {
	for _, provider := range all {
		r := newRig(t, provider, nil, says(provider, "ok", ""))
		r.ask(t, flow.Prompt{Text: "Page."})
		if body := r.sent()[0].body; regexp.MustCompile(`(?i)""|{}|null|schema|system`).MatchString(body) || r.calls[0].Cost != nil {
			t.Errorf("%s was sent %s, at a cost of %v", provider, body, r.calls[0].Cost)
		}
	}
}

// toLoopback delivers what is meant for a provider's own address to a rig.
type toLoopback struct{ *rig }

func (l toLoopback) RoundTrip(r *http.Request) (*http.Response, error) {
	r = r.Clone(r.Context())
	r.Header.Set("Meant-For", r.URL.Scheme+"://"+r.URL.Host)
	r.URL.Scheme, r.URL.Host = "http", l.server.Listener.Addr().String()
	return l.server.Client().Transport.RoundTrip(r)
}

func TestWithoutABaseURLTheProviderIsAsked(t *testing.T) {
	t.Setenv("GOOGLE_GEMINI_BASE_URL", "")
	t.Setenv("GOOGLE_VERTEX_BASE_URL", "")
	for provider, want := range map[string]string{
		model.Anthropic: "https://api.anthropic.com/v1/messages",
		model.OpenAI:    "https://api.openai.com/v1/chat/completions",
		model.Gemini:    "https://generativelanguage.googleapis.com/v1beta/models/small:generateContent",
		model.Vertex:    "https://aiplatform.googleapis.com/v1/publishers/google/models/small:generateContent",
	} {
		r := newRig(t, provider, nil, says(provider, "ok", ""))
		e := load(t, map[string]string{"ROTE_MODEL": provider + "/small", "ROTE_MODEL_KEY": key}).Fast
		r.use(model.NewClient(e, testkit.Must(adapterFor(e, toLoopback{r})), 0))
		r.ask(t, prompt)
		if got := r.sent()[0].header.Get("Meant-For") + r.sent()[0].path; got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func TestOpenAIGetsCacheBreakpointsUntilItRejectsThem(t *testing.T) {
	ok := says(model.OpenAI, "ok", "")
	r := newRig(t, model.OpenAI, nil, ok, openaiError(400, "invalid_parameter", "prompt_cache_breakpoint is not supported on this model"), ok)
	e := model.Endpoint{Provider: model.OpenAI, Name: "small", Key: key}
	r.use(model.NewClient(e, openai.New(e, toLoopback{r}), 0))
	nextPage, otherGoal := prompt, prompt
	nextPage.Text, otherGoal.Task = "Next page.", "Another goal."
	for _, p := range []flow.Prompt{prompt, nextPage, otherGoal} {
		r.ask(t, p)
	}
	sent := r.sent()
	sameJSON(t, cacheKey.ReplaceAllString(sent[0].body, "KEY"), `{"model":"small","max_completion_tokens":2348,"prompt_cache_key":"KEY","prompt_cache_options":{"mode":"explicit"},
		"messages":[{"role":"system","content":[{"type":"text","text":"Rules.","prompt_cache_breakpoint":{"mode":"explicit"}}]},
		{"role":"user","content":[{"type":"text","text":"Goal.","prompt_cache_breakpoint":{"mode":"explicit"}},{"type":"text","text":"Page."}]}],`+openaiFormat+`}`)
	if len(sent) != 4 || strings.Contains(sent[2].body+sent[3].body, "explicit") {
		t.Fatalf("got %+v", sent)
	}
	if first := cacheKey.FindString(sent[0].body); !strings.Contains(sent[2].body, first) || strings.Contains(sent[3].body, first) {
		t.Error("the cache key must follow the task, and not the page")
	}
}

func TestTheSDKsTakeNothingFromTheEnvironment(t *testing.T) {
	for _, name := range []string{"ANTHROPIC_API_KEY", "ANTHROPIC_AUTH_TOKEN", "OPENAI_API_KEY", "OPENAI_ADMIN_KEY", "OPENAI_ORG_ID", "GOOGLE_API_KEY"} {
		t.Setenv(name, "stray")
	}
	for _, provider := range all {
		r := newRig(t, provider, map[string]string{"OPENAI_API_KEY": ""}, says(provider, "ok", ""))
		r.ask(t, prompt)
		for name, values := range r.sent()[0].header {
			if strings.Contains(values[0], "stray") || provider == model.OpenAI && name == "Authorization" {
				t.Errorf("%s was sent %s: %s", provider, name, values)
			}
		}
	}
}

func TestABaseURLMayEndInTheVersion(t *testing.T) {
	for provider, version := range map[string]string{model.Anthropic: "/v1", model.Gemini: "/v1beta", model.Vertex: "/v1"} {
		r := newRig(t, provider, map[string]string{"ROTE_MODEL_BASE_URL": "SERVER/gateway" + version + "/"}, says(provider, "ok", ""))
		r.ask(t, prompt)
		if path := r.sent()[0].path; !strings.HasPrefix(path, "/gateway"+version) || strings.Count(path, "/v1") != 1 {
			t.Errorf("%s was asked at %s", provider, path)
		}
	}
}

func TestTheUpstreamProxyIsUsed(t *testing.T) {
	r := newRig(t, model.OpenAI, map[string]string{"ROTE_MODEL_BASE_URL": "http://models.invalid/v1", "ROTE_UPSTREAM_PROXY": "SERVER"}, says(model.OpenAI, "ok", ""))
	r.ask(t, prompt)
}

func TestTokensAreEstimatedIfTheServerCountsNone(t *testing.T) {
	r := newRig(t, model.OpenAI, nil, answer{body: `{"choices":[{"message":{"content":"ok"}}]}`, headers: []string{"Content-Type", "text/plain"}})
	r.ask(t, prompt)
	if call := r.calls[0]; call.InputTokens == 0 || call.OutputTokens == 0 {
		t.Errorf("recorded %+v", call)
	}
}

func TestTheScriptedServerAnswersManyAtOnce(t *testing.T) {
	server := testkit.NewModelServer(t, func(text string) string { return map[string]string{"Rules.\n\nGoal.\n\nPage.": "ok"}[text] })
	env := map[string]string{}
	for _, setting := range server.Env() {
		name, value, _ := strings.Cut(setting, "=")
		env[name] = value
	}
	tiers, meter := Tiers(load(t, env), slog.Default()), &rig{}
	var asking sync.WaitGroup
	for _, p := range []flow.Prompt{prompt, withPicture(), prompt, withPicture()} {
		asking.Go(func() {
			if said, err := tiers.Fast.For(meter).Ask(t.Context(), p); said != "ok" {
				t.Errorf("got %q, %v", said, err)
			}
		})
	}
	asking.Wait()
	if tiers.Strong != nil || len(server.Prompts()) != 4 || meter.calls[3].CachedTokens != testkit.ModelCachedTokens {
		t.Errorf("got %+v and %+v", tiers, meter.calls)
	}
}
