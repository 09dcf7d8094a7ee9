package engine_test

import (
	"context"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/rote/rote/engine"
	"github.com/rote/rote/flow"
	"github.com/rote/rote/internal/testkit"
)

const release, block, read = flow.DecisionRelease, flow.DecisionBlock, flow.DecisionRead

func TestAWatchedRunLearnsEachOfSeveralWrites(t *testing.T) {
	r := newRig(t)
	r.Page("/", saveForm)
	r.Handle("/save", func(w http.ResponseWriter, req *http.Request) {
		id := 16 + len(r.Received("/save"))
		r.Page(fmt.Sprint("/invoices/", id, "/pay"), "Paid. <p>Receipt: R-7")
		r.Page(fmt.Sprint("/invoices/", id), fmt.Sprintf(`Invoice saved<form method=post action=/invoices/%d/pay><input type=hidden name=due value=%s>
			<input type=hidden name=nonce><button>Pay</button></form><script>document.forms[0].onsubmit = e => { e.target.nonce.value = crypto.randomUUID() }</script>`, id, req.FormValue("amount")))
		http.Redirect(w, req, fmt.Sprint("/invoices/", id), http.StatusSeeOther)
	})
	learned := r.learn(saveFlow + "  - click \"Pay\"\n  - confirm \"Paid\"\nextract: {receipt: {label: Receipt}}")
	for _, c := range []*flow.Coverage{learned.Coverage, r.dryRun(ten).Coverage} {
		if got := fmt.Sprint(*c, c.Unverified); got != "Writes: 2 planned, 1 reached, 1 held. From step 3 on, this run verified nothing. [3 4 5 6]" {
			t.Errorf("the coverage is %s", got)
		}
	}
	r.fails(flow.CodeNotApproved, "step 5", "watched run")(r.tryReplay(ten))
	r.wantReceived("/save", 0)

	watched := r.watch(ten, release, release)
	r.wantData(watched, `{"receipt":"R-7"}`)
	r.wantJournal("sent confirmed sent confirmed")
	r.adopt(watched)
	if plan := r.version.Plan(); plan.NeedsWatching || slices.ContainsFunc(plan.Steps, func(s flow.PlanStep) bool { return s.Unverified }) {
		t.Errorf("the proposed version is not whole: %+v", plan.Steps)
	}
	second := r.replay(flow.Params{"amount": 25}).Writes[1]
	if got := sources(second); got != "path segment 2=page due=page nonce=opaque" || r.wantReceived("/invoices/18/pay", 1)[0].Form().Get("due") != "25" {
		t.Errorf("the second write has %s", got)
	}
	r.fails(flow.CodeWriteBlocked, "step 2 had been confirmed")(r.tryWatch(ten, release, block))
	r.wantReceived("/invoices/19/pay", 0)
}

func TestAFileThatIsSentAtOnceIsAWriteOfItsOwn(t *testing.T) {
	r := newRig(t)
	r.Page("/", scripted(`fetch('/save', {method: 'POST', body: JSON.stringify({attachment})}).then(r => r.ok ? saved() : m.textContent = 'Refused')`)+`<label>Scan <input id=f type=file></label><script>
		let attachment; f.onchange = async () => { const d = new FormData(); d.append('file', f.files[0]); attachment = (await (await fetch('/upload', {method: 'POST', body: d})).json()).ticket }</script>`)
	r.JSON("/upload", func() string { return fmt.Sprintf(`{"ticket": "T%d"}`, len(r.Received("/upload"))) })
	r.Page("/save", "")
	r.learn("params: {doc: {type: file, example: scan.png}}\n" + `steps: ['upload {{doc}} to "Scan"', click "Save", confirm "Invoice saved", fail on "Refused"]`)
	params := flow.Params{"doc": flow.Upload{Name: "a.txt", Content: []byte("private")}}
	if dry := r.dryRun(params); len(dry.Writes) != 1 || dry.Writes[0].Files[0].Name != "a.txt" || len(r.Unsafe()) > 0 {
		t.Fatalf("the dry run held %+v, and the site got %v", dry.Writes, r.Unsafe())
	}
	r.adopt(r.watch(params, release, release))
	r.wantJournal("sent sent confirmed confirmed")
	if got := sources(r.replay(params).Writes[1]); got != "attachment=read" || r.wantReceived("/save", 2)[1].Body != `{"attachment":"T2"}` {
		t.Errorf("the form has %s, and the site got %v", got, r.Unsafe())
	}

	r.journal = nil
	r.Handle("/save", func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusConflict) })
	r.fails(flow.CodeWriteRejected, "step 1 had been confirmed")(r.tryReplay(params))
	r.wantJournal("sent sent confirmed rejected")

	r.Handle("/upload", func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusBadGateway) })
	r.fails(flow.CodeWriteUnconfirmed, "step 1 with status 502")(r.tryReplay(params))
	r.wantReceived("/save", 3)
}

func TestDecisionsOnNewRequestsBecomeTheNextVersion(t *testing.T) {
	r := newRig(t)
	r.Page("/", scripted(`(async () => { const call = (action, more) => fetch('/api', {method: 'POST', body: JSON.stringify({action, ...more})});
		const {id} = await (await call('create', {amount: a.value})).json();
		await call('addLine', {invoice: id}); await call('track').catch(() => {}); await call('list'); saved() })()`))
	r.JSON("/api", func() string { return fmt.Sprintf(`{"id": %d}`, 100+len(r.Received("/api"))) })
	r.learn(saveFlow)
	r.adopt(r.watch(ten, release, release, block, read))
	if got := fmt.Sprint(r.asked[0].Choices, r.asked[3].Choices, " ", r.asked[3].Rule); got != "[release block] [release block read] POST /api where action=list" {
		t.Errorf("the questions were %s", got)
	}
	r.replay(flow.Params{"amount": 3})
	if got := fmt.Sprint(r.Unsafe()[3:]); got != `[{POST /api  {"action":"create","amount":"3"}} {POST /api  {"action":"addLine","invoice":104}} {POST /api  {"action":"list"}}]` {
		t.Errorf("the site got %s", got)
	}
}

func TestARedirectedWriteIsJudgedOnItsOwn(t *testing.T) {
	r := newRig(t)
	r.Page("/", saveForm)
	r.Page("/pay", "Invoice saved")
	r.Handle("/save", func(w http.ResponseWriter, req *http.Request) {
		http.Redirect(w, req, "/pay", http.StatusTemporaryRedirect)
	})
	r.learn(saveFlow)
	r.adopt(r.watch(ten, release, release))
	r.replay(ten)
	r.wantReceived("/pay", 2)

	r.Page("/", searchPage(`fetch('/save', {method: 'POST'})`))
	r.fails(flow.CodeUnclassifiedRequest, "POST /pay")(r.tryLearn(searchFlow + "reads: [POST /save]\nignore: [POST /track/*]"))
	r.wantReceived("/pay", 2)
}

type approver func(context.Context) (flow.Decision, error)

func (a approver) Decide(ctx context.Context, _ flow.Question, _ []byte) (flow.Decision, error) {
	return a(ctx)
}

func TestAFlowIsWatchedPastItsThreshold(t *testing.T) {
	r := newRig(t)
	r.Page("/", saveForm)
	r.Page("/save", "Invoice saved")
	r.learn(saveFlow + "watch: {when: amount > 1000, timeout: 1s}")
	r.replay(flow.Params{"amount": "1000.00"})
	large := flow.Params{"amount": "1000.01"}
	r.fails(flow.CodeUndecided, "within 1s")(r.tryReplay(large))
	r.fails(flow.CodeWriteBlocked)(r.tryWatch(large, block))
	r.fails(flow.CodeInvalidRequest, "not one of the choices")(r.tryWatch(large, read))
	in := r.input(large)
	in.Approver = nil
	r.fails(flow.CodeInvalidRequest, "approver")(shared.Replay(t.Context(), r.version, in))
	r.wantReceived("/save", 1)
	if result := r.watch(large, release); result.Version != nil || r.asked[0].Request.Fields[0].Value != "1000.01" {
		t.Errorf("a routine run proposed %v after asking %+v", result.Version, r.asked)
	}
	r.wantReceived("/save", 2)
}

func TestAnApproversTimeIsNotTheRuns(t *testing.T) {
	r := newRig(t)
	r.Page("/", scripted(`fetch('/save', {method: 'POST', body: body()}); location = '/after'`))
	r.Page("/save", "")
	r.Page("/after", "Invoice saved")
	r.learn(saveFlow)
	in := r.input(ten)
	in.Approver = approver(func(context.Context) (flow.Decision, error) {
		time.Sleep(35 * time.Second) // a write step has twice the limit, and ten seconds
		if n := len(r.Received("/after")) + len(r.Received("/save")); n > 0 {
			t.Errorf("%d requests left before the decision", n)
		}
		return release, nil
	})
	if _, err := shared.WithStepTimeout(12*time.Second).Watch(t.Context(), r.version, in); err != nil {
		t.Fatal(err)
	}
	r.wantReceived("/save", 1)
}

func TestARequestThatThePageWithdrawsIsNotSent(t *testing.T) {
	r := newRig(t)
	r.Page("/", scripted(`fetch('/save', {method: 'POST', body: body(), signal: AbortSignal.timeout(3000)}).then(saved)`))
	r.learn(saveFlow)
	r.fails(flow.CodeUndecided, "stopped waiting")(r.tryWatch(ten))
	r.wantReceived("/save", 0)
}

func TestAChangedWriteCanBeReleasedAndLearned(t *testing.T) {
	r := newRig(t)
	r.Page("/", saveForm)
	r.Page("/save", "Invoice saved")
	r.learn(saveFlow)
	r.Page("/", strings.Replace(saveForm, "<button>", `<input type=hidden name=terms value=net><button>`, 1))
	r.adopt(r.watch(ten, release))
	if got := fmt.Sprint(r.asked[0].Request.Differences); got != `[terms: expected no such field, got "net"]` {
		t.Errorf("the approver saw %s", got)
	}
	r.replay(flow.Params{"amount": 3})
	r.wantReceived("/save", 2)
}

func TestEachWriteHasAnIdempotencyKeyOfItsOperation(t *testing.T) {
	r := newRig(t)
	r.Page("/", scripted(`Promise.all(['/save', '/save'].map(to => fetch(to, {method: 'POST', body: body()}))).then(saved)`))
	keys := make(chan string, 10)
	r.Handle("/save", func(_ http.ResponseWriter, req *http.Request) { keys <- req.Header.Get("Idempotency-Key") })
	r.learn(saveFlow)
	send := func(operation string) []string {
		in := r.input(ten)
		in.Operation = operation
		w := testkit.Must(shared.Replay(t.Context(), r.version, in)).Writes
		got := slices.Sorted(slices.Values([]string{<-keys, <-keys}))
		if got[0] == "" || got[0] == got[1] || !slices.Contains(got, w[0].IdempotencyKey) {
			t.Errorf("one run's keys are %q, and it recorded %q", got, w[0].IdempotencyKey)
		}
		return got
	}
	if first, again, other := send("a"), send("a"), send("b"); !slices.Equal(first, again) || slices.Contains(first, other[0]) {
		t.Errorf("the keys are %q, %q and %q", first, again, other)
	}
}

func TestWorkThatIsAlreadyDoneIsSkipped(t *testing.T) {
	r := newRig(t)
	r.Page("/", saveForm)
	r.Page("/save", "Invoice saved")
	r.Page("/list", `<h1>Invoices</h1><p>Total 10.50<p>Total 7`)
	check := func(text string) string {
		return saveFlow + "already_done: {url: /list, done_if: '" + text + "', not_done_if: Invoices}"
	}
	r.fails(flow.CodeNotProved, "said yes each time")(r.tryLearn(check("Total")))
	r.learn(check("Total {{amount}}"))
	done := func(result engine.Result, err error) bool { return *testkit.Must(result, err).AlreadyDone }
	seven := flow.Params{"amount": 7}
	if !done(r.tryReplay(seven)) || done(shared.Check(t.Context(), r.version, r.input(ten))) || len(r.Unsafe()) > 0 {
		t.Fatalf("7 is done and 10 is not, and the site got %v", r.Unsafe())
	}
	if done(r.tryReplay(ten)) {
		t.Error("10.50 was taken for 10")
	}
	r.Page("/list", `<h1>Maintenance</h1>`)
	r.fails(flow.CodeDrift, "neither")(r.tryReplay(seven))
	r.Page("/list", `<h1>Invoices</h1><script>fetch('/rows')</script>`)
	r.Handle("/rows", func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusBadGateway) })
	r.fails(flow.CodeSiteUnavailable)(r.tryReplay(seven))
	r.wantReceived("/save", 1)
}

func TestNoVersionIsProposedInWhichAWritePassesAsARead(t *testing.T) {
	r := newRig(t)
	r.Page("/", scripted(`fetch('/save', {method: 'POST'}).then(() => call('list')).then(saved)`)+
		`<button onclick="call('pay').then(() => m.textContent = 'Paid')">Pay</button>
		<script>const call = name => fetch('/orders/17/rpc', {method: 'POST', body: JSON.stringify({action: 'call', name})})</script>`)
	r.Page("/save", "")
	r.Page("/orders/17/rpc", "")
	r.learn(saveFlow + "  - click \"Pay\"\n  - confirm \"Paid\"")
	if result := r.watch(ten, release, read, release); result.Version != nil || r.asked[1].Rule != "POST /orders/#/rpc where action=call" {
		t.Errorf("a version was proposed with the rule %s", r.asked[1].Rule)
	}
}

func TestARequestThatFollowsTheConfirmationStillCounts(t *testing.T) {
	r := newRig(t)
	r.Page("/", scripted(`fetch('/save', {method: 'POST', body: body()}).then(() => { saved(); navigator.sendBeacon('/lines'); setTimeout(() => {}, 1400) })`))
	r.Page("/save", "")
	r.Handle("/lines", slowly(2*time.Second, ""))
	r.learn(saveFlow + "watch: {when: always, timeout: 3s}")
	r.fails(flow.CodeUndecided, "/lines", "had been confirmed")(r.tryWatch(ten, release))
	r.journal = nil
	r.watch(ten, release, release)
	r.wantJournal("sent sent confirmed confirmed")
	r.wantReceived("/lines", 1)
}
