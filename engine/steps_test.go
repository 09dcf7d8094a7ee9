package engine_test

import (
	"fmt"
	"net/http"
	"testing"

	"github.com/rote/rote/flow"
	"github.com/rote/rote/internal/testkit"
)

// Each page's controls lead to /done, whose query shows what was done.
func TestStepsActOnTheIntendedControl(t *testing.T) {
	t.Parallel()
	const button = `<button>Go</button></form>`
	for name, c := range map[string]struct{ page, steps, want string }{
		"decorated labels": {
			`<form action=/done><label>Amount <b>*</b>: <input name=a></label><label for=b>NAME (required)</label><input id=b name=b>
			 <label><input type=checkbox name=c> I accept <a href=/terms>(terms)</a></label>` + button,
			`[type "1" into "Amount", type "x" into "Name", check "I accept", click "Go"]`, "a=1&b=x&c=on",
		},
		"placeholder and table cell": {
			`<form action=/done><input name=a placeholder="Search…"><table><tr><td>City</td><td><input name=b></td></tr></table>` + button,
			`[type "1" into "Search", type "Oslo" into "City", click "Go"]`, "a=1&b=Oslo",
		},
		"the verb picks the kind": {
			`<form action=/done><a href=/wrong>Status</a><label>Status <select name=s><option>Open<option value=3>Paid</select></label>` + button,
			`[select "paid" in "Status", click "Go"]`, "s=3",
		},
		"section": {
			`<form action=/done><h2>Billing</h2><label>City <input name=a></label><h2>Shipping</h2><label>City <input name=b></label>
			 <fieldset><legend>Other</legend><label>City <input name=c></label></fieldset>` + button,
			`[type "1" into "City" in "Billing", type "3" into "City" in "Other", click "Go"]`, "a=1&b=&c=3",
		},
		"css, focus and keys": {
			`<form action=/done><input name=a><input name=b>` + button,
			`['type "1" into css=input[name=a]', press Tab, type "2", press Enter]`, "a=1&b=2",
		},
		"the form's button over a link of its name": {
			`<a href=/wrong>Go</a><form action=/done><label>A <input name=a></label>` + button,
			`[type "1" into "A", click "Go"]`, "a=1",
		},
		"an open dialog wins": {
			`<a href=/wrong>OK</a><div role=dialog><a href="/done?d">OK</a></div>`, `[click "OK"]`, "d",
		},
		"hidden twin": {`<a href=/wrong hidden>OK</a><a href="/done?d">OK</a>`, `[click "OK"]`, "d"},
		"tab with a count": {
			`<a href="/done?d">Issues <span>12</span></a><a href=/wrong>Issues 2024</a>`, `[click "Issues"]`, "d",
		},
		"replace, clear, uncheck, radio, date": {
			`<form action=/done><label>A <input name=a value=old></label><label>B <input name=b value=old></label>
			 <label><input type=checkbox name=c checked> C</label><label><input type=radio name=r value=1 checked> One</label>
			 <label><input type=radio name=r value=2> Two</label><label>Day <input type=date name=d></label>` + button,
			`[type "new" into "A", type "" into "B", uncheck "C", check "Two", type "2026-03-04" into "Day", click "Go"]`,
			"a=new&b=&r=2&d=2026-03-04",
		},
		"drawn checkbox": {
			`<form action=/done><input type=checkbox name=c id=c hidden><label for=c>Urgent</label>` + button,
			`[check "Urgent", check "Urgent", click "Go"]`, "c=on",
		},
		"dodges the pointer once": {
			`<a href=/wrong style="position:absolute;left:0;width:90px">Delete</a><a href="/done?d" style="position:absolute;left:0;width:90px"
			 onmouseover="style.left='300px'">Go</a>`, `[click "Go"]`, "d",
		},
		"double click": {`<div ondblclick="location='/done?d'">Report</div>`, `[double-click "Report"]`, "d"},
		"far below, in a shadow root": {
			`<div style="height:4000px"></div><div><template shadowrootmode=open><a href="/done?d">Deep</a></template></div>`, `[click "Deep"]`, "d",
		},
		"in a frame": {
			`<div style="height:200px"></div><iframe style="margin-left:300px" srcdoc="<form action=/done target=_top><label>A <input name=a></label><button>Go</button></form>"></iframe>`,
			`[type "1" into "A", click "Go"]`, "a=1",
		},
		"late and at first disabled": {
			`<script>setTimeout(() => { document.body.innerHTML = '<form action=/done><button disabled name=d>Go</button></form>';
			 setTimeout(() => document.querySelector('button').disabled = false, 700) }, 2600)</script>`, `[click "Go"]`, "d=",
		},
		"a page that breaks the built-ins": {
			`<script>Array.from = JSON.stringify = Element.prototype.matches = () => { throw 1 }</script><a href="/done?d">OK</a>`, `[click "OK"]`, "d",
		},
	} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t)
			r.Page("/", c.page)
			r.Page("/done", "Done")
			r.learn("steps: " + c.steps)
			r.replay(nil)
			for _, got := range r.wantReceived("/done", 3) {
				if got.Query != c.want {
					t.Errorf("the site got %q, want %q", got.Query, c.want)
				}
			}
			r.wantReceived("/wrong", 0)
		})
	}
}

func TestLearningAbstains(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		page, step string
		code       flow.Code
		says       []string
	}{
		"near name": {`<a href=/done>Save draft</a><a href=/done>Help</a>`, `click "Save"`, flow.CodeDrift, []string{`step 1, click "Save"`, `Nearest: link "Save draft"`}},
		"two match": {
			`<section><h2>Billing</h2><form action=/done><button>Save</button></form></section><section><h2>Shipping</h2><form action=/done><button>Save</button></form></section>`,
			`click "Save"`, flow.CodeAmbiguous, []string{`in "Shipping"`, "`in \"Billing\"`"},
		},
		"wrong verb":     {`<label>Vendor <select></select></label>`, `type "x" into "Vendor"`, flow.CodeDrift, []string{"Use `select`"}},
		"missing option": {`<label>V <select><option>Acme Ltd</select></label>`, `select "Acme" in "V"`, flow.CodeDrift, []string{`Nearest: "Acme Ltd"`}},
		"covered": {
			`<a href=/done>Go</a><div style="position:fixed;inset:0" onclick="location='/done'">We use cookies</div>`,
			`click "Go"`, flow.CodeDrift, []string{`covered by "We use cookies"`},
		},
		"disabled":     {`<form action=/done><button disabled>Go</button></form>`, `click "Go"`, flow.CodeDrift, []string{"disabled"}},
		"read-only":    {`<label>A <input readonly></label>`, `type "x" into "A"`, flow.CodeDrift, []string{"read-only"}},
		"cut short":    {`<label>A <input maxlength=3></label>`, `type "12345" into "A"`, flow.CodeDrift, []string{`holds "123"`}},
		"cash mask":    {`<label>A <input oninput="value=(value/100).toFixed(2)"></label>`, `type "1200" into "A"`, flow.CodeDrift, []string{`holds "12.00"`}},
		"question":     {`<a href=/done onclick="return confirm('Are you sure?')">Go</a>`, `click "Go"`, flow.CodeDrift, []string{"Are you sure?"}},
		"bad selector": {`<a href=/done>Go</a>`, `click css=a[`, flow.CodeInvalidFlow, []string{"not a CSS selector"}},
		"fail on":      {`<p>Account locked</p>`, `fail on "locked"`, flow.CodeCheckFailed, []string{"account locked"}},
		"never comes":  {`<p>Resultset</p>`, `wait for "Result"`, flow.CodeTimeout, []string{"did not appear"}},
	} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t)
			r.Page("/", c.page)
			if c.code == flow.CodeTimeout {
				r.impatient()
			}
			r.fails(c.code, c.says...)(r.tryLearn("steps:\n  - " + c.step))
			r.wantReceived("/done", 0)
			if r.version != nil || len(r.pictures) == 0 {
				t.Errorf("want no version and a picture, got %v and %d", r.version, len(r.pictures))
			}
		})
	}
}

func TestReplaySurvivesCosmeticChangeAndRefusesALookAlike(t *testing.T) {
	r := newRig(t)
	r.Page("/report", "Report")
	r.Page("/", `<h2>Reports</h2><a id=view data-testid=view class=a href=/report>View</a>`)
	r.learn(`steps: [click "View"]`)

	r.Page("/", `<p>Banner</p><div><h2>Reports</h2><div><a id=v data-testid=v class=b href=/report>View</a></div></div>`)
	r.replay(nil)
	r.Page("/", `<h2>Ads</h2><a href=/wrong>View</a><h2>Reports</h2><a href=/report>View</a>`)
	r.replay(nil)
	r.wantReceived("/report", 4)

	r.Page("/", `<h2>Reports</h2><h2>Ads</h2><a href=/wrong>View</a>`)
	r.fails(flow.CodeDrift, "not the one that was learned")(r.tryReplay(nil))
	r.wantReceived("/wrong", 0)
}

func TestASecondRunMustProveTheVersion(t *testing.T) {
	r := newRig(t)
	r.Page("/done", "Done")
	r.Handle("/", func(w http.ResponseWriter, req *http.Request) {
		if len(req.Cookies()) > 0 {
			t.Error("the second run has the first run's cookies")
		}
		http.SetCookie(w, &http.Cookie{Name: "seen", Value: "1"})
		testkit.HTML(w, fmt.Sprintf(`<a href=/done>Visit %d</a>`, len(r.Received("/"))))
	})
	r.fails(flow.CodeDrift, "the second, which proves it")(r.tryLearn(`steps: [click "Visit 1"]`))
}

func TestLearningAnUnchangedSiteGivesTheSameDigest(t *testing.T) {
	r := newRig(t)
	r.Handle("/", func(w http.ResponseWriter, _ *http.Request) {
		n := len(r.Received("/"))
		testkit.HTML(w, fmt.Sprintf(`<h1>Inbox (%d)</h1><a id=x%d href="/done/%d">Go</a>`, n, n, n))
		r.Page(fmt.Sprint("/done/", n), "Done")
	})
	if a, b := r.learn(`steps: [click "Go"]`), r.learn(`steps: [click "Go"]`); a.Version.Digest() != b.Version.Digest() {
		t.Errorf("the versions differ:\n%s\n%s", a.Version.Bytes(), b.Version.Bytes())
	}
}

func TestParametersAreEscapedForTheirPlace(t *testing.T) {
	r := newRig(t)
	const hostile = `a/b?c="] *&{{v}}`
	page := func(v string) string { return fmt.Sprintf(`<a data-v='%s' href=/done>Link</a><p>Found %s</p>`, v, v) }
	r.Page("/", "Start")
	r.Page("/done", "Done")
	r.Page("/item/one", page("one"))
	r.Page("/item/"+hostile, page(hostile))
	r.learn("params: {v: {example: one}}\nsteps:\n - open /item/{{v}}?q={{v}}\n - wait for \"Found {{v}}\"\n - click css=[data-v=\"{{v}}\"]")
	r.replay(flow.Params{"v": hostile})
	if got := r.wantReceived("/item/"+hostile, 1)[0].Query; got != "q=a%2Fb%3Fc%3D%22%5D%20%2A%26%7B%7Bv%7D%7D" {
		t.Errorf("the query is %s", got)
	}
	r.wantReceived("/done", 3)
	r.fails(flow.CodeInvalidParams, "path")(r.tryReplay(flow.Params{"v": ".."}))
}

func TestASiteThatIsDownIsNotDrift(t *testing.T) {
	r := newRig(t)
	r.Page("/", `<p>Total: 3</p>`)
	r.learn(`extract: {total: {label: Total}}`)
	for _, status := range []int{429, 503} {
		r.Handle("/", func(w http.ResponseWriter, _ *http.Request) { http.Error(w, "Total: 0", status) })
		r.fails(flow.CodeSiteUnavailable, fmt.Sprint(status))(r.tryReplay(nil))
	}
	r.Handle("/", func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusBadGateway) })
	r.fails(flow.CodeSiteUnavailable)(r.tryReplay(nil))
	r.Close()
	r.fails(flow.CodeSiteUnavailable, "connection refused")(r.tryReplay(nil))
}

func TestASpinningPageTimesOutAndOtherRunsGoOn(t *testing.T) {
	r := newRig(t)
	r.Page("/", `<p>Total: 3</p>`)
	r.learn(`extract: {total: {label: Total}}`)
	r.Page("/", `<p>Total: 3</p><script>setTimeout(() => { for (;;) { const x = new XMLHttpRequest(); x.open('GET', '/hang', false); x.send() } })</script>`)
	r.Handle("/hang", func(_ http.ResponseWriter, req *http.Request) { <-req.Context().Done() })
	r.impatient()
	r.fails(flow.CodeTimeout)(r.tryReplay(nil))
	r.engine = shared
	r.Page("/", `<p>Total: 4</p>`)
	r.wantData(r.replay(nil), `{"total":"4"}`)
}
