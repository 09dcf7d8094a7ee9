package app_test

import (
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"syscall"
	"testing"

	"github.com/rote/rote/client"
	"github.com/rote/rote/flow"
	"github.com/rote/rote/internal/liveview"
	"github.com/rote/rote/internal/testkit"
)

func TestALiveBrowserIsReachedThroughAnyServer(t *testing.T) {
	t.Parallel()
	ctx, database, site := t.Context(), testkit.Database(t), testkit.NewSite(t)
	env := append(onDatabase(database), "ROTE_ROLES=web", patient)
	// The host starts last, and so knows of the other at once.
	other := launch(t, t.TempDir(), env...)
	host := launch(t, t.TempDir(), env...)
	site.Page("/", payForm)
	site.Page("/pay", "Paid")
	site.Page("/bob", "The page of Bob")
	adaToken := testkit.Must(host.api.CreateToken(ctx, flow.TokenSpec{Name: "ada", Role: "author"})).Token
	as := func(s *server, token string) func(int, string, string, ...string) string {
		return commandLine(t, map[string]string{"ROTE_URL": s.URL, "ROTE_TOKEN": token})
	}
	ada, adaAtHost, bob, bobAtHost := as(other, adaToken), as(host, adaToken), as(other, testkit.Token), as(host, testkit.Token)

	adaAtHost(1, "browser open "+other.URL+"/healthz", "", "Rote itself")
	adaAtHost(0, "browser open "+site.URL, "")
	ada(2, "browser open "+site.URL, "", `"main" is open`)
	bob(2, "browser close", "", "you have no browser")
	bobAtHost(0, "browser open "+site.URL+"/bob", "")
	bob(0, "browser snap", "", "The page of Bob")
	ada(0, "browser snap", "", "Amount")
	ada(0, "browser type Amount 1", "")
	adaAtHost(0, "browser steps", "", `type "1" into "Amount"`)
	bob(0, "browser release "+capture(t, `release\|block (\w+)`, ada(1, "browser click Pay", "")), "", "status 200")
	wantReceived(t, site, "/pay", 1)
	ada(0, "browser writes", "", "sent", "POST "+site.URL+"/pay")

	// The dashboard, whose forms have been read by the time that the browser is looked for.
	page := "/browsers/" + capture(t, `main +(main\.\w+) +admin token`, bob(0, "browser list", "", "token ada"))
	other.want(other.do("GET /", ""), 200, page)
	other.want(other.do("POST "+page+"/input", url.Values{"kind": {string(liveview.GestureOpen)}, "text": {site.URL + "/"}}.Encode()), 200)
	other.want(other.do("GET "+page+"/state", ""), 200, "open ")
	if frame := other.do("GET "+page+"/frame", ""); fmt.Sprint(frame.header["Content-Type"]) != "[image/jpeg]" {
		t.Errorf("the picture came as %d %v", frame.status, frame.header)
	}
	other.want(other.do("GET "+page, "", "Authorization", "Bearer "+adaToken), 403, "someone else")
	commandLine(t, map[string]string{"ROTE_DATA_DIR": other.dir})(2, "browser snap -b "+strings.TrimPrefix(page, "/browsers/"), "", "does not know this token")

	// A sign-in by hand that has begun is taken up, although its route names no browser.
	testkit.Must(host.api.SaveFlow(ctx, "desk", []byte("name: desk\nurl: "+site.URL+"/bob\nlogin: {state: '{{secret.desk}}', check: Sign out}\nsteps: [click \"Go\"]")))
	begun, resumed := host.do("POST /flows/desk/sign-in", "").header.Get("Location"), other.do("POST /flows/desk/sign-in", "").header.Get("Location")
	if !strings.HasPrefix(begun, "/browsers/desk-sign-in.") || resumed != begun {
		t.Errorf("the sign-in began at %q, and went on at %q", begun, resumed)
	}

	// An MCP session is the other's, and its browser the host's.
	rpc := func(s *server, session, method, params string) reply {
		return s.do("POST /mcp", `{"jsonrpc": "2.0", "id": 1, "method": "`+method+`", "params": `+params+`}`,
			"Content-Type", "application/json", "Accept", "application/json, text/event-stream", "Mcp-Session-Id", session)
	}
	begin := func(s *server) string {
		return rpc(s, "", "initialize", `{"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": {"name": "test", "version": "1"}}`).header.Get("Mcp-Session-Id")
	}
	testkit.Must(host.api.Browser("mcp-1").Open(ctx, flow.BrowserRequest{URL: site.URL + "/bob"}))
	host.want(rpc(host, begin(other), "tools/call", `{"name": "browser_snapshot", "arguments": {"browser": "mcp-1"}}`), 200, "The page of Bob")
	hostSession := begin(host)

	// An address that leads back, and one whose connection breaks, cost one request each.
	sql := func(statement string, args ...any) string { return testkit.SQL(ctx, database, statement, args...) }
	hostID := sql("SELECT id FROM servers WHERE url = $1", host.URL)
	sql("UPDATE servers SET url = $1 WHERE id = $2", other.URL, hostID)
	ada(1, "browser press Enter", "", "ROTE_ADVERTISE_URL")
	broken := testkit.NewSite(t)
	broken.Page("/api/v1/browsers/main/tabs", "")
	broken.Handle("/api/v1/browsers/main/actions", func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) })
	sql("UPDATE servers SET url = $1 WHERE id = $2", broken.URL, hostID)
	other.want(other.do("GET /api/v1/browsers/main/tabs", ""), 200)
	other.want(other.do("POST /api/v1/browsers/main/actions", `{"step": "press Enter"}`, "Idempotency-Key", "k"), 409, "may have carried this out", `"retryable":false`)
	wantReceived(t, broken, "/api/v1/browsers/main/actions", 1)
	sql("UPDATE servers SET url = $1 WHERE id = $2", host.URL, hostID)

	// A frozen host holds a request only until its lease has run out.
	testkit.Freeze(t, host.Pid())
	waiting := make(chan error)
	go func() {
		_, err := client.New(other.URL, adaToken).Browser("main").Info(ctx)
		waiting <- err
	}()
	testkit.Eventually(t, "the lease to end", func() bool {
		sql("UPDATE servers SET lease_until = least(lease_until, now() + '1s') WHERE id = $1", hostID)
		return len(testkit.Must(other.api.Browsers(ctx))) == 0
	})
	if err := <-waiting; err == nil {
		t.Error("a frozen server answered")
	}
	host.Stop(syscall.SIGKILL)
	ada(2, "browser snap", "", "lost with its server")
	other.want(rpc(other, hostSession, "ping", "{}"), 404)
	testkit.Eventually(t, "the write to be unknown", func() bool { return sql("SELECT state FROM browser_writes") == "unknown" })
	write := capture(t, `([0-9a-f-]{36}) +unknown`, ada(0, "browser writes --state unknown", ""))
	other.want(other.do("GET /record", ""), 200, "1 write whose outcome is unknown")
	other.want(other.do("GET /browser-writes", ""), 200, "/browser-writes/"+write+"/settle", "token ada")
	ada(2, "browser settle "+write+" landed", "", "approve")
	bob(0, "browser settle "+write+" landed", "", "confirmed")
	other.want(other.do("POST /browser-writes/"+write+"/settle", "landed=no"), 409, "The write is confirmed")
	wantReceived(t, site, "/pay", 1)
}
