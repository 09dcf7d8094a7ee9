package engine_test

import (
	"fmt"
	"net/netip"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/rote/rote/engine"
	"github.com/rote/rote/flow"
	"github.com/rote/rote/internal/testkit"
)

const searchFlow = "steps: [click \"Search\", click \"Track\"]\nextract: {n: {label: Found}}\n"

func searchPage(search string) string {
	return `<button id=s>Search</button><button onclick="fetch('/track/1', {method: 'POST'})">Track</button><p>Found: <span id=n>0</span></p>
		<script>s.onclick = () => ` + search + `.then(r => r.ok && (n.textContent = 3))</script>`
}

func TestRequestsThatStepsSetOffMustBeClassified(t *testing.T) {
	r := newRig(t)
	r.Page("/", searchPage(`fetch('/search', {method: 'POST'})`))
	r.Page("/search", "")
	r.fails(flow.CodeUnclassifiedRequest, "`reads: [POST /search, POST /track/1]`")(r.tryLearn(searchFlow))
	if got := r.Unsafe(); len(got) > 0 {
		t.Fatalf("the site got %v", got)
	}
	r.learn(searchFlow + "reads: [POST /search]\nignore: [POST /track/*]")
	r.wantData(r.replay(nil), `{"n":"3"}`)
	r.wantReceived("/track/1", 0)

	r.Page("/", `<iframe id=f></iframe>`+searchPage(`new Promise(loaded => { f.onload = loaded; f.src = '/search' }).then(() => fetch('/subscribe', {method: 'POST'}))`))
	r.Page("/search", `<img src=/slow>`)
	r.Handle("/slow", slowly(500*time.Millisecond, ""))
	r.fails(flow.CodeUnapprovedWrite, "step 1", "POST /subscribe")(r.tryReplay(nil))
	r.wantReceived("/subscribe", 0)
}

func TestAGraphQLQueryIsARead(t *testing.T) {
	r := newRig(t)
	send := func(body string) {
		r.Page("/", searchPage(`fetch('/graphql', {method: 'POST', body: JSON.stringify(`+body+`)})`))
	}
	r.Page("/graphql", "")
	send(`{query: 'query Q { mutation { id } }', variables: {}}`)
	r.wantData(r.learn(searchFlow+"ignore: [POST /track/*]"), `{"n":"3"}`)
	for _, body := range []string{
		`{query: 'query Q { a } mutation M { pay }', operationName: 'M'}`,
		`[{query: '{ a }'}, {query: 'mutation { pay }'}]`,
		`{query: '{ a }', saveAs: 'mine'}`,
	} {
		send(body)
		r.fails(flow.CodeUnapprovedWrite)(r.tryReplay(nil))
	}
	send(`{query: 'mutation { pay }'}`)
	r.fails(flow.CodeUnclassifiedRequest)(r.tryLearn(searchFlow + "reads: [POST /graphql]"))
	r.wantReceived("/graphql", 2)
}

func TestWhatAPageSendsOnItsOwnIsBlockedWithoutFailingTheRun(t *testing.T) {
	r := newRig(t)
	r.Page("/", saveForm+`<script>fetch('/seen', {method: 'POST'}); setInterval(() => fetch('/beat', {method: 'POST'}), 300);
		addEventListener('pagehide', () => navigator.sendBeacon('/bye'))</script>`)
	r.Page("/save", "Invoice saved")
	r.learn(saveFlow)
	if got := strings.Join(r.version.Plan().Requests, "\n"); !strings.Contains(got, "POST /seen") || !strings.Contains(got, "POST /beat") {
		t.Errorf("review does not list them: %s", got)
	}
	r.replay(ten)
	if got := r.Unsafe(); len(got) != 1 || got[0].Path != "/save" {
		t.Errorf("the site got %v", got)
	}
}

func TestAReadsRuleMayNotCoverTheWrite(t *testing.T) {
	r := newRig(t)
	r.Page("/", saveForm)
	r.fails(flow.CodeNoWrite, "a reads rule covers POST /save")(r.tryLearn(saveFlow + "reads: [POST /*]"))
	r.wantReceived("/save", 0)
}

func TestAWritesRuleMakesAGetAWrite(t *testing.T) {
	r := newRig(t)
	r.Page("/", scripted(`fetch('/save?amount=' + a.value).then(saved)`))
	r.Page("/save", "")
	r.learn(saveFlow + "writes: [GET /save]")
	r.wantReceived("/save", 0)
	r.replay(ten)
	r.wantReceived("/save", 1)
	r.fails(flow.CodeNoWrite, "`writes: [GET /save]`")(r.tryLearn(saveFlow))
}

func TestTheBrowserStaysOnTheFlowsOrigins(t *testing.T) {
	r := newRig(t)
	other := testkit.NewSite(t)
	other.Page("/", `<p>Total: 3</p>`)
	r.Page("/", `<img src="`+other.URL+`/pixel"><a href="`+other.URL+`/">Away</a>`)
	const file = "steps: [click \"Away\"]\nextract: {n: {label: Total}}\n"
	r.fails(flow.CodeOriginNotAllowed, "`allow: ["+other.URL+"]`")(r.tryLearn(file))
	if len(other.Received("/"))+len(other.Received("/pixel")) > 0 {
		t.Error("a private address that the flow does not name was reached")
	}
	r.wantData(r.learn(file+"allow: ["+other.URL+"]"), `{"n":"3"}`)
}

func TestCertificatesAndForbiddenAddressesAreEnforced(t *testing.T) {
	r := rigOn(t, testkit.NewTLSSite)
	own := testkit.NewSite(t)
	forbidden := func(addr netip.AddrPort) bool { return "http://"+addr.String() == own.URL }
	r.engine = testkit.Must(engine.New(t.Context(), engine.Options{Forbidden: forbidden}))
	defer r.engine.Close()
	const file = `extract: {n: {label: Total}}`
	r.fails(flow.CodeSiteUnavailable, "certificate")(r.tryLearn(file))
	r.wantReceived("/", 0)
	r.Site = own
	r.fails(flow.CodeOriginNotAllowed, "Rote itself")(r.tryLearn(file))
	r.wantReceived("/", 0)
}

func TestARequestToAnotherSiteThatTheGateBlocksIsNotMissingData(t *testing.T) {
	r := newRig(t)
	stats := testkit.NewSite(t)
	r.Page("/search", "")
	r.Page("/", searchPage(`(fetch('`+stats.URL+`/hit', {method: 'POST'}), fetch('`+stats.URL+`/flags'), fetch('/search'))`))
	r.learn(searchFlow + "ignore: [POST /track/*, GET " + stats.URL + "/flags]")
	r.wantData(r.replay(nil), `{"n":"3"}`)
	if len(stats.Received("/hit"))+len(stats.Received("/flags")) > 0 {
		t.Error("a blocked request arrived")
	}
}

func TestASiteWithOneAddressForReadsAndWrites(t *testing.T) {
	r := newRig(t)
	page := func(onSave string) {
		r.Page("/", scripted(`call(`+onSave+`).then(saved)`)+`<a href=/history>Payment history</a>
			<script>const call = body => fetch('/api', {method: 'POST', body: new URLSearchParams(body)}); a.oninput = () => call('action=suggest')</script>`)
	}
	page(`'action=pay&amount=' + a.value`)
	r.Page("/api", "")
	r.fails(flow.CodeUnclassifiedRequest, "`reads: [POST /api where action=suggest]`")(r.tryLearn(saveFlow))
	r.learn(saveFlow + "reads: [POST /api where action=suggest]")
	r.replay(ten)
	for _, body := range []string{`'action=pay&amount=99'`, `'action=suggest&action=pay&amount=10'`} {
		page(body)
		r.fails(flow.CodeUnapprovedWrite)(r.tryReplay(ten))
	}
	if got := slices.DeleteFunc(r.Unsafe(), func(req testkit.Request) bool { return req.Body == "action=suggest" }); fmt.Sprint(got) != "[{POST /api  action=pay&amount=10}]" {
		t.Errorf("the site got %v", got)
	}
}

func TestALinksWordsDoNotMakeAWrite(t *testing.T) {
	r := newRig(t)
	r.Page("/", `<a href=/history>Payment history</a>`)
	r.Page("/history", `<p>Paid: <span id=n></span></p><script>fetch('/graphql', {method: 'POST', body: '{"query": "query { paid }"}'}).then(r => r.json()).then(d => n.textContent = d.paid)</script>`)
	r.JSON("/graphql", func() string { return `{"paid": 12}` })
	r.learn("steps: [click \"Payment history\"]\nextract: {paid: {label: Paid}}")
	if r.wantData(r.replay(nil), `{"paid":"12"}`); r.version.Writes() || r.states() != "" {
		t.Error("it was taken for a write flow")
	}
}

func TestAPinNarrowsAnOpaqueField(t *testing.T) {
	r := newRig(t)
	page := func(prefix string) {
		r.Page("/", scripted(`fetch('/save', {method: 'POST', body: JSON.stringify({ref: '`+prefix+`' + Math.random()})}).then(saved)`))
	}
	page("WEB-")
	r.Page("/save", "")
	r.learn(saveFlow)
	r.version = testkit.Must(r.version.Pin("ref", "WEB-*"))
	r.replay(ten)
	page("ADMIN-")
	r.fails(flow.CodeUnapprovedWrite, `ref: expected "WEB-*", as pinned`)(r.tryReplay(ten))
	r.fails(flow.CodeNotProved, "as pinned")(r.tryLearn(saveFlow + "pins: {ref: WEB-*}"))
	r.wantReceived("/save", 1)
}

func TestAWriteInDisguiseIsBlocked(t *testing.T) {
	t.Parallel()
	post := func(header, value string) string {
		return scripted(`fetch('/save', {method: 'POST', headers: {'` + header + `': '` + value + `'}}).then(saved)`)
	}
	for name, pages := range map[string][2]string{
		"another override":     {post("X-HTTP-Method-Override", "PUT"), post("X-HTTP-Method-Override", "DELETE")},
		"another SOAP action":  {post("SOAPAction", "Save"), post("SOAPAction", "Delete")},
		"a GET write by fetch": {scripted(`location = '/save?id=7'`), scripted(`fetch('/save?id=7&all=1').then(saved)`)},
	} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t)
			r.Page("/", pages[0])
			r.learn(saveFlow)
			r.Page("/", pages[1])
			r.fails(flow.CodeUnapprovedWrite)(r.tryReplay(ten))
			r.wantReceived("/save", 0)
		})
	}
}
