package engine_test

import (
	"errors"
	"fmt"
	"net"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/rote/rote/flow"
	"github.com/rote/rote/internal/testkit"
)

const saveFlow = `params: {amount: {type: number, example: 120.50}}
steps:
  - type {{amount}} into "Amount"
  - click "Save"
  - confirm "Invoice saved"
  - fail on "cannot be"
`

const saveForm = `<form method=post action=/save><label>Amount <input id=a name=amount></label><button>Save</button></form>`

var ten = flow.Params{"amount": "10"}

func scripted(onSave string) string {
	return `<label>Amount <input id=a></label><button id=b>Save</button><p id=m></p><script>
		const saved = () => m.textContent = 'Invoice saved', body = () => JSON.stringify({amount: Number(a.value)});
		b.onclick = () => { ` + onSave + ` }</script>`
}

func TestFieldsAreCheckedAgainstTheirSources(t *testing.T) {
	r := newRig(t)
	form := func(extra, script string) {
		r.Handle("/", func(w http.ResponseWriter, _ *http.Request) {
			n := len(r.Received("/"))
			testkit.HTML(w, fmt.Sprintf(`<ul>%s</ul><form method=post action=/save><input type=hidden name=csrf value=tok%dq>
				<input type=hidden name=day value=%s><input type=hidden name=one value=1>%s
				<label>Vendor <select name=vendor><option value="">Choose<option value=1>Acme<option value=2>Birch<option value=3>Cedar</select></label>
				<label>Amount <input name=amount></label><button>Save</button></form><script>const f = document.forms[0]; %s</script>`,
				strings.Repeat("<li>Invoice", n), n, time.Now().UTC().Format(time.DateOnly), extra, script))
		})
	}
	const account = `<input type=hidden name=account value=7>`
	form(account, "")
	r.Page("/save", "Invoice saved")
	const file = `params: {vendor: {example: Acme}, amount: {type: number, example: 1}}
steps: ['select {{vendor}} in "Vendor"', 'type {{amount}} into "Amount"', click "Save", confirm "Invoice saved"]`
	got := fmt.Sprint(r.learn(file).Writes[0].Fields)
	if want := "[{csrf •••• page } {day " + time.Now().UTC().Format(time.DateOnly) +
		" clock } {one 1 constant } {account 7 constant } {vendor 1 parameter vendor: Acme} {amount 1 parameter amount}]"; got != want {
		t.Errorf("the fields are %s, want %s", got, want)
	}
	birch := flow.Params{"vendor": "Birch", "amount": 10}
	r.replay(birch)
	if sent := r.wantReceived("/save", 1)[0].Form(); sent.Get("vendor") != "2" || sent.Get("amount") != "10" {
		t.Errorf("the site got %v", sent)
	}

	other := testkit.NewSite(t)
	for _, c := range []struct{ extra, script, says string }{
		{account + `<input type=checkbox name=insurance checked>`, "", `insurance: expected no such field, got "on"`},
		{"", "", `account: expected "7", got no such field`},
		{`<input type=hidden name=account value=8>`, "", "`varies: [account]`"},
		{account, `f.onsubmit = () => { f.vendor.value = 3 }`, `vendor: expected the option`},
		{account, `f.onsubmit = () => { f.amount.value = 100 }`, `amount: expected "10"`},
		{account, `f.action = '/pay'`, `path: expected /save, got /pay`},
		{account, `f.method = 'get'`, `method: expected POST, got GET`},
		{account, `f.action = '` + other.URL + `/save'`, "origin: expected"},
	} {
		if form(c.extra, c.script); strings.Contains(c.script, other.URL) {
			r.impatient() // the run waits for the approved write to come as well
		}
		result, err := r.tryReplay(birch)
		r.engine = shared
		r.fails(flow.CodeUnapprovedWrite, c.says)(result, err)
		if len(result.Writes) != 1 || result.Writes[0].State != flow.WriteBlocked || len(result.Writes[0].Differences) == 0 {
			t.Errorf("want one blocked write with its differences, got %+v", result.Writes)
		}
	}
	r.wantReceived("/save", 1)
	if len(r.Unsafe())+len(other.Unsafe()) != 1 {
		t.Errorf("an unapproved write arrived: %v %v", r.Unsafe(), other.Unsafe())
	}

	form(account, "")
	r.learn(file + "\nvaries: [account]")
	form(`<input type=hidden name=account value=8>`, "")
	r.replay(birch)
}

func TestTheOutcomeOfAWrite(t *testing.T) {
	t.Parallel()
	answer := func(status int, body string) http.HandlerFunc {
		return func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Content-Type", "text/html")
			w.WriteHeader(status)
			_, _ = w.Write([]byte(body))
		}
	}
	reset := func(w http.ResponseWriter, _ *http.Request) {
		conn, _, _ := http.NewResponseController(w).Hijack()
		_ = conn.(*net.TCPConn).SetLinger(0)
		_ = conn.Close()
	}
	const stale = `<p>Invoice saved</p>`
	for name, c := range map[string]struct {
		page    string
		save    http.HandlerFunc
		code    flow.Code
		journal string
	}{
		"connection reset": {saveForm, reset, flow.CodeWriteUnknown, "sent unknown"},
		"408":              {saveForm, answer(408, ""), flow.CodeWriteUnknown, "sent unknown"},
		"500 that refuses": {saveForm, answer(500, "It cannot be done"), flow.CodeWriteUnknown, "sent unknown"},
		"fail on":          {saveForm, answer(200, "Amount cannot be blank"), flow.CodeWriteRejected, "sent rejected"},
		"both messages":    {saveForm, answer(200, "Invoice saved. The vendor cannot be told."), flow.CodeWriteUnconfirmed, "sent unknown"},
		"negated":          {saveForm, answer(200, "No invoice saved"), flow.CodeWriteUnconfirmed, "sent unknown"},
		"only in an input": {saveForm, answer(200, `<input value="Invoice saved"><p hidden>Invoice saved`), flow.CodeWriteUnconfirmed, "sent unknown"},
		"stale message":    {stale + saveForm, answer(200, stale+saveForm), flow.CodeWriteUnconfirmed, "sent unknown"},
		"optimistic page":  {scripted(`saved(); fetch('/save', {method: 'POST', body: body()})`), answer(422, ""), flow.CodeWriteUnconfirmed, "sent unknown"},
		"retracted":        {scripted(`saved(); fetch('/save', {method: 'POST', body: body()}).then(() => m.textContent = 'Period is closed')`), slowly(time.Second, "{}"), flow.CodeWriteUnconfirmed, "sent unknown"},
		"retrying page":    {scripted(`const go = () => fetch('/save', {method: 'POST', body: body()}); go().then(go).then(go)`), answer(503, ""), flow.CodeWriteUnknown, "sent unknown"},
		"redirected by 307": {saveForm, func(w http.ResponseWriter, r *http.Request) {
			http.Redirect(w, r, "/pay", http.StatusTemporaryRedirect)
		}, flow.CodeWriteUnconfirmed, "sent unknown"},
		"login expired":     {saveForm, answer(200, `<label>Password <input type=password></label>`), flow.CodeWriteUnconfirmed, "sent unknown"},
		"next page drifted": {saveForm, answer(200, "Invoice saved"), flow.CodeDrift, "sent confirmed"},
	} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t)
			r.Page("/", c.page)
			r.Handle("/save", c.save)
			r.learn(saveFlow + "extract: {ref: {label: Reference}}")
			if c.code == flow.CodeWriteUnconfirmed {
				r.impatient()
			}
			result, err := r.tryReplay(ten)
			r.fails(c.code)(result, err)
			if failure, _ := errors.AsType[*flow.Error](err); failure.Retryable {
				t.Error("the error is retryable after a release")
			}
			if got := r.Unsafe(); len(got) != 1 {
				t.Errorf("the site got %v, want one write", got)
			}
			r.wantJournal(c.journal)
		})
	}
}

func TestNothingIsSentWithoutTheJournal(t *testing.T) {
	r := newRig(t)
	r.Page("/", saveForm)
	r.learn(saveFlow)
	r.refuse = flow.Errorf(flow.CodeConflict, "already released")
	r.fails(flow.CodeConflict, "already released")(r.tryReplay(ten))
	in := r.input(ten)
	in.Journal = nil
	r.fails(flow.CodeInvalidRequest, "journal")(shared.Replay(t.Context(), r.version, in))
	r.wantReceived("/save", 0)
}

func TestAWriteToASiteThatIsDownIsNotInDoubt(t *testing.T) {
	r := newRig(t)
	api := testkit.NewSite(t)
	r.Page("/", strings.Replace(saveForm, "/save", api.URL+"/save", 1))
	r.learn(saveFlow + "allow: [" + api.URL + "]")
	api.Close()
	r.fails(flow.CodeSiteUnavailable, "not sent")(r.tryReplay(ten))
	r.wantJournal("")
}

func TestAMessageWithNoWriteIsAFailure(t *testing.T) {
	r := newRig(t)
	r.Page("/", scripted(`saved()`))
	r.fails(flow.CodeNoWrite, "step 2")(r.tryLearn(saveFlow))
	r.Page("/", scripted(`fetch('/save', {method: 'POST', body: body()}).then(saved)`))
	r.learn(saveFlow)
	r.Page("/", scripted(`saved()`))
	r.impatient()
	r.fails(flow.CodeNoWrite)(r.tryReplay(ten))
}

func TestConfirmGone(t *testing.T) {
	r := newRig(t)
	r.Page("/", `<p>Draft 7</p><form method=post action=/delete><button>Delete</button></form>`)
	r.Page("/delete", `<p>No drafts</p>`)
	r.learn(`steps: [click "Delete", confirm gone "Draft 7"]`)
	r.replay(nil)
	r.Handle("/delete", func(w http.ResponseWriter, req *http.Request) { http.Redirect(w, req, "/missing", http.StatusSeeOther) })
	r.fails(flow.CodeWriteUnconfirmed)(r.tryReplay(nil))
	r.wantJournal("sent confirmed sent unknown")
	r.Page("/", `<p>Draft 8</p><form method=post action=/delete><button>Delete</button></form>`)
	r.fails(flow.CodeDrift, "not on the page before")(r.tryReplay(nil))
	r.wantReceived("/delete", 2)
}

func TestAPageThatReloadsDoesNotRepeatAGetWrite(t *testing.T) {
	r := newRig(t)
	r.Page("/", `<a href="/pay?id=7">Pay</a>`)
	r.Page("/pay", `Paid<script>setTimeout(() => location.reload(), 200)</script>`)
	r.learn(`steps: [click "Pay", confirm "Paid"]`)
	r.replay(nil)
	r.wantReceived("/pay", 1)
}

func TestARadioButtonNamedByAParameter(t *testing.T) {
	r := newRig(t)
	r.Page("/", strings.Replace(saveForm, "<button>", `<label><input name=k type=radio value=1>Card</label><label><input name=k type=radio value=2>Cash</label><button>`, 1))
	r.Page("/save", "Invoice saved")
	r.learn("params: {m: {example: Card}}\nsteps: ['check {{m}}', click \"Save\", confirm \"Invoice saved\"]")
	r.replay(flow.Params{"m": "Cash"})
	if got := r.wantReceived("/save", 1)[0].Form().Get("k"); got != "2" {
		t.Errorf("the site got %q", got)
	}
}

func TestARequestThatFollowsTheWriteIsBlockedWithAWarning(t *testing.T) {
	r := newRig(t)
	r.Page("/", scripted(`fetch('/save', {method: 'POST', body: body()}).then(() => fetch('/lines', {method: 'POST'})).then(saved)`))
	r.Page("/save", "")
	r.learn(saveFlow)
	r.replay(ten)
	r.wantReceived("/lines", 0)
	if !slices.ContainsFunc(r.events, func(e flow.Event) bool {
		return e.Outcome == flow.OutcomeWarning && strings.HasSuffix(e.Message, "/lines")
	}) {
		t.Error("the run has no warning")
	}
}
