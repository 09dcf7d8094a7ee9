package engine_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/rote/rote/flow"
)

func TestAMenuMarksItsItemBeforeThatIsPressed(t *testing.T) {
	r := newRig(t)
	r.Page("/", `<div id=menu><button>Alpha</button><button>Beta</button></div><dl><dt>Chosen<dd id=chosen>none</dl><script>
		let marked = "Alpha";
		menu.onmousemove = (e) => requestAnimationFrame(() => marked = e.target.textContent);
		menu.onclick = () => chosen.textContent = marked</script>`)
	r.learn("steps: [click \"Beta\"]\nextract: {chosen: {label: Chosen}}")
	if got := string(r.replay(nil).Data); got != `{"chosen":"Beta"}` {
		t.Errorf("read %s", got)
	}
}

// learnClocks learns until the review lists a clock. A busy machine may look too late to see that a timer did nothing, and then takes it for none.
func (r *rig) learnClocks(source string) (clocks []string) {
	r.t.Helper()
	for range 5 {
		r.learn(source)
		if clocks = r.version.Plan().Requests; len(clocks) == 1 && strings.Contains(clocks[0], "timer") {
			return clocks
		} else if len(clocks) > 0 {
			r.t.Fatalf("the review lists %q", clocks)
		}
	}
	r.t.Fatal("no clock was learned")
	return nil
}

func TestAClockThatHadNothingToDoInLearningIsWaitedForWhereItMatters(t *testing.T) {
	r := newRig(t)
	overdue := func(n int) {
		for path, count := range map[string]int{"/": n, "/next": 2 * n} {
			r.Page(path, fmt.Sprintf(`<dl><dt>Overdue<dd id=n>0</dl><a href=/next>Next</a><script>const count = %d;
				const draw = () => { n.textContent = count; setTimeout(draw, 500) }; setTimeout(draw, 500)</script>`, count))
		}
	}
	overdue(0)
	r.learnClocks("steps:\n  - if \"3\" is visible:\n      - click \"Next\"\nextract: {overdue: {label: Overdue}}")
	overdue(3)
	if got := string(r.replay(nil).Data); got != `{"overdue":"6"}` {
		t.Errorf("read %s", got)
	}
}

func TestAStepThatDoesNotLeaveThePageWaitsForItsClock(t *testing.T) {
	r := newRig(t)
	overdue := func(n int) {
		r.Page("/", fmt.Sprintf(`<p id=n>0</p><button onclick="copied.textContent = n.textContent">Copy</button><dl><dt>Copied<dd id=copied>none</dl>
			<script>const count = %d; const draw = () => { n.textContent = count; setTimeout(draw, 700) }; setTimeout(draw, 700)</script>`, n))
	}
	overdue(0)
	r.learnClocks("steps: [click \"Copy\"]\nextract: {copied: {label: Copied}}")
	overdue(3)
	if got := string(r.replay(nil).Data); got != `{"copied":"3"}` {
		t.Errorf("read %s", got)
	}
}

func TestAClockMayChangeWhereALinkLeads(t *testing.T) {
	r := newRig(t)
	newest := func(n int) {
		r.Page("/", fmt.Sprintf(`<a id=latest href=/report/1>Latest report</a><script>const newest = %d; let known;
			const draw = () => { if (known > 1) latest.href = "/report/" + known; known = newest; setTimeout(draw, 600) }; setTimeout(draw, 600)</script>`, n))
		r.Page(fmt.Sprint("/report/", n), fmt.Sprintf(`<dl><dt>Total<dd>%d00</dl>`, n))
	}
	newest(1)
	r.learnClocks("steps: [click \"Latest report\"]\nextract: {total: {label: Total}}")
	newest(2)
	r.wantData(r.replay(nil), `{"total":"200"}`)
}

func TestAClockMayStoreWhatTheNextPageNeeds(t *testing.T) {
	r := newRig(t)
	r.Page("/", `<h1>Account B</h1><script>const keep = () => { localStorage.account = "B"; setTimeout(keep, 600) }; setTimeout(keep, 600)</script>`)
	r.Page("/report", `<dl><dt>Total<dd id=n></dl><script>n.textContent = localStorage.account == "B" ? 200 : 100</script>`)
	r.learnClocks("steps: [open \"/report\"]\nextract: {total: {label: Total}}")
	r.wantData(r.replay(nil), `{"total":"200"}`)
}

func TestAClockMayBringTheTextThatAWriteShouldRemove(t *testing.T) {
	r := newRig(t)
	const badge = `<script>const show = () => { state.textContent = "Unpaid"; setTimeout(show, 600) }; setTimeout(show, 600)</script>`
	r.Page("/", `<p id=state>Unpaid</p><form method=post action=/save><button>Pay</button></form>`+badge)
	r.Page("/save", `<h1>Your invoices</h1><p id=state></p>`+badge)
	r.learnClocks(`steps: [click "Pay", confirm "Your invoices", confirm gone "Unpaid"]`)
	if _, err := r.tryReplay(nil); flow.CodeOf(err) != flow.CodeWriteUnconfirmed {
		t.Errorf("the run ended with %v", err)
	}
}

func TestAClockMayBringTheErrorOfAWrite(t *testing.T) {
	r := newRig(t)
	const toasts = `<p id=toast></p><script>const queue = [%s];
		const show = () => { if (queue.length) toast.textContent = queue.shift(); setTimeout(show, 600) }; setTimeout(show, 600)</script>`
	r.Page("/", `<form method=post action=/save><label>Amount <input name=a></label><button>Save</button></form>`+fmt.Sprintf(toasts, ""))
	r.Page("/save", `<h1>Your invoices</h1>`+fmt.Sprintf(toasts, `"Error: duplicate invoice"`))
	r.learnClocks(`steps: [type "1" into "Amount", click "Save", fail on "Error", confirm "Your invoices"]`)
	if _, err := r.tryReplay(nil); flow.CodeOf(err) != flow.CodeWriteUnconfirmed {
		t.Errorf("the run ended with %v", err)
	}
}

func TestOnlyATimerThatRepeatsAndChangesNothingIsLearnedAsAClock(t *testing.T) {
	r := newRig(t)
	r.Page("/", `<dl><dt>Total<dd id=total>0</dl><p id=age>now</p><script>
		let turns = 0;
		const idle = () => { age.textContent = "now"; setTimeout(idle, 300) };
		const fills = () => { if (++turns == 2) total.textContent = 7; setTimeout(fills, 500) };
		setTimeout(idle, 300); setTimeout(fills, 500); setTimeout(() => {}, 400)</script>`)
	clocks := r.learnClocks("extract: {total: {label: Total}}")
	if len(clocks) != 1 || !strings.Contains(clocks[0], "(300 ms ") {
		t.Errorf("the review lists %q", clocks)
	}
	if got := string(r.replay(nil).Data); got != `{"total":"7"}` {
		t.Errorf("read %s", got)
	}
}

func TestAPageThatWasMadeInAdvanceHasNothingOfAnotherRun(t *testing.T) {
	r := newRig(t)
	r.Page("/", `<dl><dt>Found<dd id=found></dl><script>
		found.textContent = [document.cookie, localStorage.length, sessionStorage.length, name, history.length].join("/");
		document.cookie = "a=1"; localStorage.a = sessionStorage.a = name = 1</script>`)
	// No other test has this window, so the pages that wait are this one's.
	r.learn("viewport: 901x701\nextract: {found: {label: Found}}")
	for range 3 {
		if got := string(r.replay(nil).Data); got != `{"found":"/0/0//2"}` {
			t.Errorf("read %s", got)
		}
	}
}
