package engine_test

import (
	"cmp"
	"context"
	"crypto/x509"
	"fmt"
	"log/slog"
	"net/http/httptest"
	"os"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/rote/rote/engine"
	"github.com/rote/rote/flow"
	"github.com/rote/rote/internal/testkit"
)

// shared is the package's one browser. Each run has a context of its own in it.
// Its time limit is one that no test reaches, however busy the machine.
var shared *engine.Engine

func TestMain(m *testing.M) {
	sample := httptest.NewTLSServer(nil)
	roots := x509.NewCertPool()
	roots.AddCert(sample.Certificate())
	sample.Close()
	var err error
	if shared, err = engine.New(context.Background(), engine.Options{RootCAs: roots, StepTimeout: 2 * time.Minute, WatchTimeout: time.Minute}); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
	defer shared.Close()
	m.Run()
}

// rig is a site, and a flow's runs against it.
type rig struct {
	*testkit.Site
	t       *testing.T
	engine  *engine.Engine
	secrets map[string]engine.Secret
	version *flow.Version

	mu       sync.Mutex
	events   []flow.Event
	pictures [][]byte
	journal  []flow.Write
	refuse   error
	// answers are what the approver says next, and asked what it has been asked. With none left, it says nothing.
	answers []flow.Decision
	asked   []flow.Question
}

func newRig(t *testing.T) *rig { return rigOn(t, testkit.NewSite) }

func rigOn(t *testing.T, newSite func(testing.TB) *testkit.Site) *rig {
	t.Parallel()
	return &rig{Site: newSite(t), t: t, engine: shared, secrets: map[string]engine.Secret{}}
}

// impatient is for a run that is meant to reach a time limit. Its pages must be small.
func (r *rig) impatient() { r.engine = shared.WithStepTimeout(12 * time.Second) }

func (r *rig) Release(_ context.Context, w flow.Write) error {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.refuse == nil {
		r.journal = append(r.journal, w)
	}
	return r.refuse
}

func (r *rig) Settle(ctx context.Context, w flow.Write) error { return r.Release(ctx, w) }

func (r *rig) states() string {
	var states []string
	for _, w := range r.journal {
		states = append(states, string(w.State))
	}
	return strings.Join(states, " ")
}

func (r *rig) input(params flow.Params) engine.Input {
	log := slog.New(slog.NewTextHandler(r.t.Output(), &slog.HandlerOptions{Level: slog.LevelWarn}))
	return engine.Input{Params: params, Secrets: r.secrets, Logger: log, Journal: r, Approver: r, Observe: func(e flow.Event, picture []byte) {
		r.events = append(r.events, e)
		if picture != nil {
			r.pictures = append(r.pictures, picture)
		}
	}}
}

// withPolicy keeps a flow from making repairs unless it says so, or ROTE_TEST_ON_DRIFT does.
// With `repair`, a test of a refusal fails where a repair gets around it, which shows what to look at.
func withPolicy(body string) string {
	if strings.Contains(body, "on_drift:") {
		return body
	}
	return "on_drift: " + cmp.Or(os.Getenv("ROTE_TEST_ON_DRIFT"), "refuse") + "\n" + body
}

// tryLearn learns a flow that starts on the site's first page. Body is the rest of its file.
func (r *rig) tryLearn(body string) (engine.Result, error) {
	r.t.Helper()
	f, err := flow.Parse([]byte("name: test\nurl: " + r.URL + "/\n" + withPolicy(body)))
	if err != nil {
		r.t.Fatal(err)
	}
	result, err := r.engine.Learn(r.t.Context(), f, r.input(nil))
	r.version = result.Version
	return result, err
}

func (r *rig) learn(body string) engine.Result {
	r.t.Helper()
	result, err := r.tryLearn(body)
	if err != nil {
		r.t.Fatalf("learn: %s: %v", flow.CodeOf(err), err)
	}
	return result
}

func (r *rig) tryReplay(params flow.Params) (engine.Result, error) {
	return r.engine.Replay(r.t.Context(), r.version, r.input(params))
}

func (r *rig) replay(params flow.Params) engine.Result {
	r.t.Helper()
	result, err := r.tryReplay(params)
	if err != nil {
		r.t.Fatalf("replay: %s: %v", flow.CodeOf(err), err)
	}
	return result
}

func (r *rig) dryRun(params flow.Params) engine.Result {
	r.t.Helper()
	result, err := r.engine.DryRun(r.t.Context(), r.version, r.input(params))
	if err != nil {
		r.t.Fatalf("dry run: %s: %v", flow.CodeOf(err), err)
	}
	return result
}

func (r *rig) Decide(ctx context.Context, q flow.Question, _ []byte) (flow.Decision, error) {
	r.mu.Lock()
	r.asked = append(r.asked, q)
	if len(r.answers) == 0 {
		r.mu.Unlock()
		<-ctx.Done()
		return "", ctx.Err()
	}
	defer r.mu.Unlock()
	answer := r.answers[0]
	r.answers = r.answers[1:]
	return answer, nil
}

func (r *rig) tryWatch(params flow.Params, answers ...flow.Decision) (engine.Result, error) {
	r.answers, r.asked = answers, nil
	return r.engine.Watch(r.t.Context(), r.version, r.input(params))
}

// watch makes a watched run, which must ask for exactly these answers.
func (r *rig) watch(params flow.Params, answers ...flow.Decision) engine.Result {
	r.t.Helper()
	result, err := r.tryWatch(params, answers...)
	if err != nil || len(r.asked) != len(answers) {
		r.t.Fatalf("watch: %s: %v; it asked %+v", flow.CodeOf(err), err, r.asked)
	}
	return result
}

// adopt approves the version that a watched run proposes.
func (r *rig) adopt(result engine.Result) {
	r.t.Helper()
	if r.version = result.Version; r.version == nil {
		r.t.Fatal("no version is proposed")
	}
}

// sources lists a write's fields as name=source.
func sources(w flow.Write) string {
	var all []string
	for _, f := range w.Fields {
		all = append(all, f.Name+"="+f.Source)
	}
	return strings.Join(all, " ")
}

// fails checks that a run returned no data, and an error with the code and each of the texts.
func (r *rig) fails(code flow.Code, texts ...string) func(engine.Result, error) {
	return func(result engine.Result, err error) {
		r.t.Helper()
		if flow.CodeOf(err) != code || result.Data != nil {
			r.t.Fatalf("got %q (%v) and data %s, want %q", flow.CodeOf(err), err, result.Data, code)
		}
		for _, text := range texts {
			if !strings.Contains(err.Error(), text) {
				r.t.Errorf("the error lacks %q: %v", text, err)
			}
		}
	}
}

func (r *rig) wantData(result engine.Result, want string) {
	r.t.Helper()
	if string(result.Data) != want {
		r.t.Errorf("data is %s, want %s", result.Data, want)
	}
}

func (r *rig) wantReceived(path string, n int) []testkit.Request {
	r.t.Helper()
	got := r.Received(path)
	if len(got) != n {
		r.t.Fatalf("%s received %d requests, want %d: %v", path, len(got), n, got)
	}
	return got
}

func (r *rig) wantJournal(want string) {
	r.t.Helper()
	if got := r.states(); got != want {
		r.t.Errorf("the journal has %q, want %q", got, want)
	}
}
