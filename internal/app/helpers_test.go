package app_test

import (
	"context"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"syscall"
	"testing"

	"github.com/rote/rote/client"
	"github.com/rote/rote/flow"
	"github.com/rote/rote/internal/app"
	"github.com/rote/rote/internal/cli"
	"github.com/rote/rote/internal/demo"
	"github.com/rote/rote/internal/testkit"
)

// The tests run this same binary as the server, so that they can kill it, and so that the race detector covers it.
const beServer = "TEST_AS_SERVER"

// They run it as rote too, for a program that starts that itself.
const beCLI = "TEST_AS_CLI"

func TestMain(m *testing.M) {
	if os.Getenv(beServer) != "" {
		os.Exit(app.Main(nil))
	}
	if os.Getenv(beCLI) != "" {
		os.Exit(cli.Main(context.Background(), os.Args[1:], cli.Env{In: os.Stdin, Out: os.Stdout, Err: os.Stderr, Getenv: os.Getenv}))
	}
	testkit.WithPostgres(m)
}

// server is a whole Rote, with a private Postgres in dir.
type server struct {
	*testkit.Process
	api *client.Client
	t   *testing.T
	dir string
}

func launch(t *testing.T, dir string, env ...string) *server {
	t.Helper()
	p, err := testkit.Launch(t.Context(), testkit.Must(os.Executable()), dir, append(env, beServer+"=1")...)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		// A server that the test has killed has no exit code.
		if code := p.Stop(syscall.SIGTERM); code > 0 || t.Failed() || strings.Contains(p.String(), "DATA RACE") {
			t.Errorf("the server ended with %d:\n%s", code, p)
		}
	})
	return &server{Process: p, api: client.New(p.URL, testkit.Token), t: t, dir: dir}
}

// onDatabase has a server use that database, and a key of zeros.
func onDatabase(url string) []string {
	return []string{"ROTE_DATABASE_URL=" + url, "ROTE_SECRET_KEY=" + strings.Repeat("A", 43) + "="}
}

// patient is for a server whose requests a test holds open, so that no step times out while the test gets ready.
const patient = "ROTE_STEP_TIMEOUT=10m"

// finish starts a run, and returns it once it has succeeded.
func (s *server) finish(name string, kind flow.Kind) flow.Run {
	s.t.Helper()
	ctx := s.t.Context()
	run := testkit.Must(s.api.Wait(ctx, testkit.Must(s.api.Start(ctx, name, flow.RunRequest{Kind: kind}, "")).ID))
	if run.Error != nil {
		s.t.Fatal(run.Error)
	}
	return run
}

func (s *server) learn(source string) (digest string) {
	s.t.Helper()
	name := testkit.Must(flow.Parse([]byte(source))).Name()
	testkit.Must(s.api.SaveFlow(s.t.Context(), name, []byte(source)))
	return *s.finish(name, flow.KindLearn).Version
}

// portal starts the sample portal, and returns it with its flow that enters an invoice.
func (s *server) portal() (portal *demo.Portal, url, source string) {
	portal = demo.NewPortal()
	site := httptest.NewServer(portal)
	s.t.Cleanup(site.Close)
	for name, value := range map[string]string{"portal_user": demo.User, "portal_password": demo.Password} {
		testkit.Must(s.api.SetSecret(s.t.Context(), name, client.Secret{Value: value, Origins: []string{site.URL}}))
	}
	return portal, site.URL, strings.ReplaceAll(string(testkit.Must(os.ReadFile("../demo/flows/enter.yaml"))), "http://127.0.0.1:8081", site.URL)
}

type reply struct {
	status int
	header http.Header
	body   string
}

// do sends "METHOD /path" with the admin token, unless the headers, given as name and value, replace that.
func (s *server) do(request, body string, headers ...string) reply {
	method, path, _ := strings.Cut(request, " ")
	req := testkit.Must(http.NewRequestWithContext(s.t.Context(), method, s.URL+path, strings.NewReader(body)))
	req.Header.Set("Authorization", "Bearer "+testkit.Token)
	req.Header.Set("Content-Type", "application/x-www-form-urlencoded")
	for i := 0; i < len(headers); i += 2 {
		req.Header.Set(headers[i], headers[i+1])
	}
	if host := req.Header.Get("Host"); host != "" {
		req.Host = host
	}
	res, err := http.DefaultTransport.RoundTrip(req)
	if err != nil {
		s.t.Fatal(err)
	}
	defer func() { _ = res.Body.Close() }()
	return reply{res.StatusCode, res.Header, string(testkit.Must(io.ReadAll(res.Body)))}
}

func (s *server) want(got reply, status int, texts ...string) {
	s.t.Helper()
	for _, text := range append(texts, "") {
		if got.status != status || !strings.Contains(got.body, text) {
			s.t.Errorf("got %d %.600s\nwant %d with %q", got.status, got.body, status, text)
			return
		}
	}
}
