package engine_test

import (
	"net/http"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/rote/rote/engine"
	"github.com/rote/rote/flow"
	"github.com/rote/rote/internal/testkit"
)

// live is a live browser on a rig's site.
type live struct {
	*engine.Browser
	*rig
}

func (r *rig) openLive(req flow.BrowserRequest) live {
	r.t.Helper()
	req.URL = r.URL + "/"
	b, err := r.engine.Open(r.t.Context(), req, engine.Input{Secrets: r.secrets, Journal: r})
	if err != nil {
		r.t.Fatal(err)
	}
	r.t.Cleanup(b.Close)
	return live{b, r}
}

func (l live) snap() flow.Snapshot {
	l.t.Helper()
	s, err := l.Snapshot(l.t.Context(), flow.SnapshotRequest{})
	if err != nil {
		l.t.Fatal(err)
	}
	return s
}

// ref returns that of the first control with the name.
func (l live) ref(s flow.Snapshot, name string) string {
	l.t.Helper()
	for line := range strings.SplitSeq(s.Text, "\n") {
		if m := regexp.MustCompile(`\[(@e\d+) [a-z() ]+"` + name + `"`).FindStringSubmatch(line); m != nil {
			return m[1]
		}
	}
	l.t.Fatalf("no control %q in\n%s", name, s.Text)
	return ""
}

func (l live) act(step string, params ...flow.Params) flow.Effect {
	l.t.Helper()
	effect, err := l.Act(l.t.Context(), flow.Action{Step: step, Params: append(params, nil)[0]})
	if err != nil {
		l.t.Fatalf("%s: %s: %v", step, flow.CodeOf(err), err)
	}
	return effect
}

func (l live) refuses(step string, code flow.Code) {
	l.t.Helper()
	if _, err := l.Act(l.t.Context(), flow.Action{Step: step}); flow.CodeOf(err) != code {
		l.t.Fatalf("%s: got %q (%v), want %q", step, flow.CodeOf(err), err, code)
	}
}

func (l live) decide(e flow.Effect, decision flow.Decision) flow.Effect {
	l.t.Helper()
	if e.Held == nil {
		l.t.Fatalf("nothing is held after %+v", e)
	}
	effect, err := l.Browser.Decide(l.t.Context(), e.Held.Digest, decision)
	if err != nil {
		l.t.Fatalf("%s: %v", decision, err)
	}
	return effect
}

// save learns the recording, and returns its file.
func (l live) save(req flow.DraftRequest) string {
	l.t.Helper()
	req.Name = "saved"
	d, err := l.Draft(l.t.Context(), req)
	if err != nil {
		l.t.Fatal(err)
	}
	for name, secret := range d.Secrets {
		l.secrets[name] = secret
	}
	result, err := l.engine.Learn(l.t.Context(), d.Flow, l.input(nil))
	if l.version = result.Version; err != nil {
		l.t.Fatalf("%v\n%s", err, d.Flow.Source())
	}
	return d.Flow.Source()
}

func TestALiveBrowserSignsInHoldsItsWriteAndLeavesAFlow(t *testing.T) {
	p := newPortal(t)
	clear(p.secrets)
	p.serve("/", "Desk", "")
	p.serve("/home", signOut+`<form method=post action=/orders>`+codeField+qtyField+saveOrder+`</form><script>console.log('ready', 7)</script>`, "")
	p.serve("/orders", signOut+`<p>Order saved <dl><dt>Reference<dd>R-19</dl>`, "")
	l := p.openLive(flow.BrowserRequest{})
	s := l.snap()
	l.act(`type "` + user + `" into ` + l.ref(s, "Username"))
	l.act(`type ` + `"` + strings.ReplaceAll(password, `"`, `\"`) + `" into ` + l.ref(s, "Password"))
	if e := l.act(`press Enter`); e.Held != nil {
		t.Fatalf("the sign-in is held: %+v", e.Held)
	}
	l.refuses(`click `+l.ref(s, "Username"), flow.CodeStaleRef)
	s = l.snap()
	l.act(`type {{code}} into `+l.ref(s, "Code"), flow.Params{"code": "A-100"})
	l.act(`type {{qty}} into `+l.ref(s, "Quantity"), flow.Params{"qty": 12})
	held := l.act(`click ` + l.ref(s, "Save"))
	p.wantReceived("/orders", 0)
	l.refuses(`reload`, flow.CodeWriteHeld)
	if _, err := l.Browser.Decide(t.Context(), "another", flow.DecisionRelease); flow.CodeOf(err) != flow.CodeStale {
		t.Fatalf("another digest gave %v", err)
	}
	if _, err := l.Draft(t.Context(), flow.DraftRequest{Name: "early"}); err == nil || !strings.Contains(err.Error(), "needs a confirm") {
		t.Errorf("a draft with no confirm gave %v", err)
	}
	l.decide(held, flow.DecisionRelease)
	if _, err := l.Browser.Decide(t.Context(), held.Held.Digest, flow.DecisionRelease); flow.CodeOf(err) != flow.CodeStale {
		t.Fatalf("the same digest again gave %v", err)
	}
	if p.wantJournal("sent"); p.wantReceived("/orders", 1)[0].Body != "code=A-100&qty=12" {
		t.Errorf("the site received %v", p.Received("/orders"))
	}
	l.refuses(`confirm "Order lost"`, flow.CodeCheckFailed)
	l.act(`confirm "Order saved"`)
	if e, err := l.Extract(t.Context(), "reference", `{example: R-19}`); err != nil || string(e.Value) != `"R-19"` {
		t.Fatalf("it read %s: %v", e.Value, err)
	}
	if !slices.ContainsFunc(l.Console(), func(c flow.ConsoleLine) bool { return c.Text == "ready 7" }) ||
		!slices.ContainsFunc(l.Network(), func(n flow.NetworkLine) bool { return n.Method == "POST" && n.Status == http.StatusSeeOther }) {
		t.Errorf("the console has %v, and the network %v", l.Console(), l.Network())
	}

	file := l.save(flow.DraftRequest{})
	if strings.Contains(file, password) || !strings.Contains(file, `type {{secret.saved_password}} into "Password"`) {
		t.Errorf("the file is\n%s", file)
	}
	p.wantData(p.replay(anOrder), `{"reference":"R-19"}`)
	if got := p.wantReceived("/orders", 2)[1].Body; got != "code=B-277&qty=31" {
		t.Errorf("the replay sent %s", got)
	}
}

func TestARefIsStaleOnceItsRowHasChanged(t *testing.T) {
	r := newRig(t)
	r.Page("/", `<table><tr><th>Order<th><tr><td id=key>1041<td><button onclick="fetch('/touched')">Open</button></table>
		<button onclick="key.textContent = 1042">Next</button><button onclick="document.body.prepend(document.createElement('input'))">Add</button>`)
	l := r.openLive(flow.BrowserRequest{})
	s := l.snap()
	l.act(`click "Add"`)
	l.act(`hover over ` + l.ref(s, "Open"))
	l.act(`click ` + l.ref(s, "Next"))
	l.refuses(`click `+l.ref(s, "Open"), flow.CodeStaleRef)
	l.refuses(`type "x" into `+l.ref(s, "Add"), flow.CodeInvalidRequest)
	l.refuses(`click @e99`, flow.CodeInvalidRequest)
	l.refuses(`run script "return document.cookie"`, flow.CodeInvalidRequest)
	l.refuses(`type {{secret.password}}`, flow.CodeSecretUnavailable)
	r.wantReceived("/touched", 0)
}

func TestAGuardedControlIsPressedOnlyOnAnApproversWord(t *testing.T) {
	r := newRig(t)
	r.Page("/", `<form action=/paid><label>Amount <input name=a></label><button>Pay now</button></form>
		<label>Action <select onchange="location = '/paid'"><option>None<option>Pay all</select></label><table><caption>Due</caption><tr><th>Order<th>Sum<tr><td>7<td>5</table>`)
	r.Page("/paid", `Paid`)
	l := r.openLive(flow.BrowserRequest{ConfirmBefore: []string{"pay*"}})
	refuse := func(e flow.Effect) {
		t.Helper()
		if e.Held == nil {
			t.Fatalf("nothing is held after %+v", e)
		} else if _, err := l.Browser.Decide(t.Context(), e.Held.Digest, flow.DecisionBlock); flow.CodeOf(err) != flow.CodeWriteBlocked {
			t.Fatalf("%s gave %v", e.Step, err)
		}
		r.wantReceived("/paid", 0)
	}
	l.act(`type "5" into "Amount"`)
	for _, step := range []string{`press Enter`, `click css=button`, `select "Pay all" in "Action"`} {
		refuse(l.act(step))
	}
	refuse(testkit.Must(l.Extract(t.Context(), "", `{table: Due, columns: {n: Order}, next: Pay now}`)))
	l.act(`press Tab`)
	refuse(l.act(`press Space`))
	l.act(`click "Amount"`)
	l.decide(l.act(`press Enter`), flow.DecisionRelease)
	r.wantReceived("/paid", 1)
}

func TestALiveBrowserKeepsToItsOriginsAndTakesRules(t *testing.T) {
	r, elsewhere := newRig(t), testkit.NewSite(t)
	r.Page("/", `<button onclick="location = '`+elsewhere.URL+`/x'">Leave</button><button onclick="fetch('/search', {method: 'POST'})">Search</button>
		<form method=post action=/drop onsubmit="return confirm('Drop order 7?')"><button>Drop</button></form><script>fetch('/list', {method: 'POST'})</script>`)
	r.Page("/search", "")
	r.Page("/list", "")
	l := r.openLive(flow.BrowserRequest{})
	if e := l.act(`click "Leave"`); !strings.Contains(e.Said, "was blocked") || len(elsewhere.Received("/x")) > 0 {
		t.Errorf("it said %q", e.Said)
	}
	r.wantReceived("/list", 0)
	if err := l.Permit(l.Recording().Blocked[0]); err != nil {
		t.Fatal(err)
	}
	l.act(`reload`)
	r.wantReceived("/list", 1)
	l.decide(l.act(`click "Search"`), flow.DecisionRead)
	l.refuses(`click "Drop"`, flow.CodeDrift)
	if l.act(`accept`).Held == nil {
		t.Fatal("the write is not held")
	}
	l.act(`confirm gone "Drop"`)
	for _, step := range l.Recording().Steps[:2] {
		if err := l.EditStep(step.ID, ""); err != nil {
			t.Fatal(err)
		}
	}
	if file := l.save(flow.DraftRequest{}); !strings.HasSuffix(file, "reads: [POST /list, POST /search]\nsteps:\n  - click \"Search\"\n  - click \"Drop\"\n  - accept \"Drop order *\"\n  - confirm gone \"Drop\"\n") {
		t.Errorf("the file is\n%s", file)
	}
	l.Close()
	r.wantReceived("/drop", 0)
}

func TestOnlyTheFirstSignInOfALiveBrowserPassesUnasked(t *testing.T) {
	p := newPortal(t)
	p.serve("/", "Desk", "")
	again := signOut + `<form method=post action=/transfer><label>To <input name=to></label><label>Password <input type=password name=p></label><button>Continue</button></form>`
	p.serve("/home", again, "")
	transfer := func(l live) {
		l.act(`type "someone" into "To"`)
		l.act(`type {{secret.password}} into "Password"`)
		if e := l.act(`click "Continue"`); e.Held == nil || strings.Contains(e.Held.Request.Fields[1].Value, password) {
			t.Fatalf("it gave %+v", e)
		}
	}
	l := p.openLive(flow.BrowserRequest{Secrets: []string{"user", "password"}})
	l.act(`type {{secret.user}} into "Username"`)
	l.act(`type {{secret.password}} into "Password"`)
	l.act(`press Enter`)
	transfer(l)

	p.Handle("/", func(w http.ResponseWriter, req *http.Request) { http.Redirect(w, req, "/home", http.StatusSeeOther) })
	p.sessions.Store("from-chrome", true)
	state := `{"cookies": [{"name": "sid", "value": "from-chrome", "domain": "127.0.0.1", "httpOnly": true}, {"name": "bank", "value": "x", "domain": "bank.example"}]}`
	l = p.openLive(flow.BrowserRequest{Secrets: []string{"password"}, State: []byte(state)})
	transfer(l)
	l.act(`confirm "Sent"`)
	l.save(flow.DraftRequest{})
	if p.wantReceived("/transfer", 0); strings.Contains(p.secrets["saved_session"].Value, "bank") {
		t.Errorf("the session's secret is %s", p.secrets["saved_session"].Value)
	}
}
