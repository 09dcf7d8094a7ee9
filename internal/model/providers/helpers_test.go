package providers

import (
	"cmp"
	"context"
	"crypto/rand"
	"crypto/rsa"
	"crypto/x509"
	"encoding/json"
	"encoding/pem"
	"errors"
	"io"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/rote/rote/flow"
	"github.com/rote/rote/internal/config"
	"github.com/rote/rote/internal/model"
	"github.com/rote/rote/internal/testkit"
)

const (
	key = "sk-the-secret-key"
	// The properties are not in alphabetical order.
	schema = `{"type":"object","properties":{"reason":{"type":"string"},"action":{"type":"string","enum":["click","finish"]}},"required":["reason","action"],"additionalProperties":false}`
)

var (
	all    = []string{model.Anthropic, model.OpenAI, model.Gemini, model.Vertex}
	prompt = flow.Prompt{Purpose: flow.PurposeStep, Instructions: "Rules.", Task: "Goal.", Text: "Page.", Schema: json.RawMessage(schema), MaxTokens: 300}
)

// answer is a response. Its status defaults to 200, and its headers are names and values in turn.
type answer struct {
	status  int
	body    string
	headers []string
	// then, if set, answers in its place.
	then http.HandlerFunc
}

// says is a provider's reply, which used 1000 tokens of input, 600 of them from the cache, and 50 of output, 30 of them to reason.
func says(provider, text, end string) answer {
	switch provider {
	case model.Anthropic:
		return answer{body: `{"id":"msg_1","type":"message","role":"assistant","model":"small","content":[{"type":"thinking","thinking":"Hm.","signature":"s"},{"type":"text","text":"` + text + `"}],
			"stop_reason":"` + cmp.Or(end, "end_turn") + `","usage":{"input_tokens":300,"cache_creation_input_tokens":100,"cache_read_input_tokens":600,"output_tokens":50}}`}
	case model.OpenAI:
		return answer{body: `{"id":"c1","object":"chat.completion","choices":[{"index":0,"message":{"role":"assistant","content":"` + text + `","refusal":null},"finish_reason":"` + cmp.Or(end, "stop") + `"}],
			"usage":{"prompt_tokens":1000,"completion_tokens":50,"total_tokens":1050,"prompt_tokens_details":{"cached_tokens":600,"cache_write_tokens":100},"completion_tokens_details":{"reasoning_tokens":30}}}`}
	}
	return answer{body: `{"candidates":[{"content":{"role":"model","parts":[{"text":"Hm.","thought":true},{"text":"` + text + `"}]},"finishReason":"` + cmp.Or(end, "STOP") + `"}],
		"usageMetadata":{"promptTokenCount":1000,"cachedContentTokenCount":600,"candidatesTokenCount":20,"thoughtsTokenCount":30,"totalTokenCount":1050}}`}
}

type received struct {
	path, body string
	header     http.Header
}

// rig is a provider on loopback, the client that settings make for it, and that client's meter.
type rig struct {
	server *httptest.Server
	source model.Source
	log    strings.Builder
	// refuse is what the meter says once it has allowed a call.
	refuse error

	mu       sync.Mutex
	answers  []answer
	requests []received
	calls    []flow.ModelCall
	pauses   []time.Duration
}

// newRig gives the answers in turn, and the last one for ever.
func newRig(t *testing.T, provider string, env map[string]string, answers ...answer) *rig {
	r := &rig{answers: answers}
	r.server = httptest.NewServer(r)
	t.Cleanup(r.server.Close)
	settings := map[string]string{
		"HOME": "/", "ROTE_MODEL": provider + "/small", "ROTE_MODEL_BASE_URL": r.server.URL + map[string]string{model.OpenAI: "/v1"}[provider],
		"ANTHROPIC_API_KEY": key, "OPENAI_API_KEY": key, "GEMINI_API_KEY": key,
	}
	if provider == model.Vertex {
		settings["GOOGLE_CLOUD_PROJECT"], settings["GOOGLE_CLOUD_LOCATION"] = "acme", "europe-west4"
		settings["GOOGLE_APPLICATION_CREDENTIALS"] = serviceAccount(t, r.server.URL+"/token")
	}
	for name, value := range env {
		settings[name] = strings.ReplaceAll(value, "SERVER", r.server.URL)
	}
	r.use(Tiers(load(t, settings), slog.New(slog.NewTextHandler(&r.log, nil))).Fast)
	return r
}

func load(t *testing.T, env map[string]string) model.Settings {
	cfg, err := config.Load([]string{"--data-dir", t.TempDir()}, func(name string) string { return env[name] })
	if err != nil {
		t.Fatal(err)
	}
	return cfg.Models
}

func (r *rig) use(source model.Source) {
	if client, ok := source.(*model.Client); ok {
		client.Pause = func(_ context.Context, d time.Duration) error {
			r.mu.Lock()
			defer r.mu.Unlock()
			r.pauses = append(r.pauses, d)
			return nil
		}
	}
	r.source = source
}

var accountKey = sync.OnceValue(func() string {
	private := testkit.Must(rsa.GenerateKey(rand.Reader, 2048))
	return string(pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: testkit.Must(x509.MarshalPKCS8PrivateKey(private))}))
})

// serviceAccount writes credentials, without which the SDK would look for default ones beyond this machine.
func serviceAccount(t *testing.T, tokenURL string) string {
	path := filepath.Join(t.TempDir(), "account.json")
	account := map[string]string{"type": "service_account", "client_email": "rote@acme.example", "private_key": accountKey(), "token_uri": tokenURL}
	if err := os.WriteFile(path, testkit.Must(json.Marshal(account)), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

func (r *rig) ServeHTTP(w http.ResponseWriter, request *http.Request) {
	body, _ := io.ReadAll(request.Body)
	w.Header().Set("Content-Type", "application/json")
	if request.URL.Path == "/token" {
		_, _ = io.WriteString(w, `{"access_token":"`+key+`","token_type":"Bearer","expires_in":3600}`)
		return
	}
	r.mu.Lock()
	a := r.answers[min(len(r.requests), len(r.answers)-1)]
	r.requests = append(r.requests, received{request.URL.RequestURI(), string(body), request.Header})
	r.mu.Unlock()
	if a.then != nil {
		a.then(w, request)
		return
	}
	for i := 0; i < len(a.headers); i += 2 {
		w.Header().Set(a.headers[i], a.headers[i+1])
	}
	w.WriteHeader(cmp.Or(a.status, http.StatusOK))
	_, _ = io.WriteString(w, a.body)
}

func (r *rig) Allow(context.Context) error {
	r.mu.Lock()
	defer r.mu.Unlock()
	if len(r.calls) > 0 {
		return r.refuse
	}
	return nil
}

func (r *rig) Record(ctx context.Context, call flow.ModelCall) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if ctx.Err() == nil { // as a database would have it
		r.calls = append(r.calls, call)
	}
}

func (r *rig) sent() []received {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.requests
}

func (r *rig) ask(t *testing.T, p flow.Prompt) {
	t.Helper()
	if said, err := r.source.For(r).Ask(t.Context(), p); said != "ok" || err != nil {
		t.Fatalf("got %q, %v", said, err)
	}
}

// fails checks what is true of every failure, and that its message has the wanted texts.
func (r *rig) fails(t *testing.T, p flow.Prompt, calls int, retryable bool, wanted ...string) {
	t.Helper()
	said, err := r.source.For(r).Ask(t.Context(), p)
	e, coded := errors.AsType[*flow.Error](err)
	if said != "" || !coded || e.Code != flow.CodeModelFailed || e.Retryable != retryable || strings.Contains(e.Message, key[3:]) {
		t.Fatalf("got %q, %#v", said, err)
	}
	for _, want := range wanted {
		if !strings.Contains(e.Message, want) {
			t.Errorf("%q is not in: %s", want, e.Message)
		}
	}
	if len(r.calls) != calls || len(r.sent()) > calls {
		t.Errorf("%d requests and %d calls on the meter, want %d: %s", len(r.sent()), len(r.calls), calls, e.Message)
	}
	for _, call := range r.calls {
		if call.Failure == "" {
			t.Errorf("recorded as a success: %+v", call)
		}
	}
	t.Log(e.Message)
}

func sameJSON(t *testing.T, got, want string) {
	t.Helper()
	var a, b any
	if err := errors.Join(json.Unmarshal([]byte(got), &a), json.Unmarshal([]byte(want), &b)); err != nil || !reflect.DeepEqual(a, b) {
		t.Errorf("got  %s\nwant %s (%v)", got, want, err)
	}
}
