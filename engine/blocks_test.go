package engine_test

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/rote/rote/flow"
	"github.com/rote/rote/internal/testkit"
)

func (r *rig) bodies(path string) string {
	var all []string
	for _, got := range r.Received(path) {
		all = append(all, got.Body)
	}
	return strings.Join(all, " ")
}

func TestALoopWritesOnceForEachRowAndNoMoreThanItsBound(t *testing.T) {
	r := newRig(t)
	var mu sync.Mutex
	unpaid := []int{101, 102}
	list := func(w http.ResponseWriter, req *http.Request) {
		mu.Lock()
		defer mu.Unlock()
		page := ""
		if id := req.PostFormValue("id"); id != "" {
			unpaid, page = slices.DeleteFunc(unpaid, func(n int) bool { return fmt.Sprint(n+900) == id }), "<p>Reminded "+id
		}
		page += `<table><tr><th>Invoice<th>Action`
		for _, n := range unpaid {
			page += fmt.Sprintf(`<tr><td>INV-%d<td><form method=post action=/remind><input type=hidden name=id value=%d><button>Remind</button></form>`, n, n+900)
		}
		testkit.HTML(w, page+`</table>`)
	}
	r.Handle("/", list)
	r.Handle("/remind", list)
	learned := r.learn(`steps:
  - for each number in the column "Invoice", at most 3:
      - click "Remind" in the row {{number}}
      - confirm gone {{number}}`)
	if plan := r.version.Plan(); learned.Coverage.Planned != 3 || plan.Steps[2].Writes[0].Most != 3 || !strings.Contains(plan.Summary, "at most 3 writes") {
		t.Errorf("review does not show the bound: %+v", plan)
	}
	unpaid = []int{7, 8, 9, 10}
	r.fails(flow.CodeIncomplete, "4 rows", "none was taken")(r.tryReplay(nil))
	unpaid = []int{7, 7}
	r.fails(flow.CodeAmbiguous, `"INV-7"`)(r.tryReplay(nil))
	unpaid = nil
	r.replay(nil)
	r.wantReceived("/remind", 0)

	unpaid = []int{7, 8, 9}
	writes := r.replay(nil).Writes
	if got := r.bodies("/remind"); got != "id=907 id=908 id=909" {
		t.Errorf("the site got %s", got)
	}
	r.wantJournal("sent confirmed sent confirmed sent confirmed")
	if writes[2].Occurrence != 3 || writes[0].IdempotencyKey == writes[1].IdempotencyKey {
		t.Errorf("the turns share a place in the journal: %+v", writes)
	}
}

func TestAListOfAnyLengthGoesIntoOneWrite(t *testing.T) {
	r := newRig(t)
	page := func(extra string) {
		r.Page("/", `<label>Tag <input id=tag onkeydown="if (event.key == 'Enter') { tags.push(value); value = '' }"></label>
			<ul><li><input type=checkbox value=11> <b>ab</b><li><input type=checkbox value=12> <b>cd</b><li><input type=checkbox value=13> <b>ef</b></ul>
			<button onclick="fetch('/save', {method: 'POST', body: JSON.stringify({tags, ids: [...document.querySelectorAll(':checked')].map(b => b.value), day})})
				.then(() => document.body.append('Saved'))">Save</button><label>Day <input oninput="day = value.split('.').reverse().join('-')"></label><script>var day, tags = [`+extra+`]</script>`)
	}
	page("")
	r.Page("/save", "")
	r.learn(`timezone: Pacific/Auckland
params: {tags: {type: list, example: [ab]}}
steps:
  - for each tag in {{tags}}, at most 3:
      - type {{tag}} into "Tag"
      - press Enter
      - check the row {{tag}}
  - type {{yesterday as DD.MM.YYYY}} into "Day"
  - click "Save"
  - confirm "Saved"`)
	in := r.input(flow.Params{"tags": []string{"ef", "cd"}})
	in.AsOf = time.Date(2031, 2, 28, 12, 0, 0, 0, time.UTC) // March 1 in the flow's zone
	if _, err := r.engine.Replay(t.Context(), r.version, in); err != nil {
		t.Fatal(err)
	}
	if got, want := r.bodies("/save"), `{"tags":["ef","cd"],"ids":["12","13"],"day":"2031-02-28"}`; got != want {
		t.Errorf("the site got %s, want %s", got, want)
	}
	r.fails(flow.CodeInvalidParams, "at most 3")(r.tryReplay(flow.Params{"tags": "a\nb\nc\nd"}))
	page("'extra'")
	r.fails(flow.CodeUnapprovedWrite, "tags[*]")(r.tryReplay(flow.Params{"tags": "ab"}))
	r.wantReceived("/save", 1)
}

func TestBranchesAndValuesThatAreRead(t *testing.T) {
	r := newRig(t)
	page := func(status, due string) {
		r.Page("/", `<p>`+status+`</p><dl><dt>Due<dd>`+due+`</dl><a href=/receipt>Receipt</a>
			<form method=post action=/pay><label>Amount <input name=amount></label><button id=b disabled>Pay</button></form><script>setTimeout(() => b.disabled = false, 200)</script>`)
	}
	page("Invoice open", "$1,200.50")
	r.Page("/pay", "Thank you")
	r.Page("/receipt", "Receipt")
	r.learn(`steps:
  - if "Invoice paid" is visible:
      - click "Receipt"
  - else:
      - read "Due" as due, a number
      - type {{due}} into "Amount"
      - wait until the button "Pay" is enabled
      - click "Pay"
      - confirm "Thank you"`)
	if steps := r.version.Plan().Steps; !steps[2].Unverified || steps[4].Unverified || steps[7].Writes[0].Fields[0].Source != "page" {
		t.Errorf("review is wrong about the branches: %+v", steps)
	}
	page("Invoice open", "$33.00")
	r.replay(nil)
	page("Invoice paid", "$0.00")
	if writes := r.replay(nil).Writes; len(writes) != 0 || len(r.Received("/receipt")) != 1 {
		t.Errorf("the other branch wrote %v", writes)
	}
	page("No invoice paid", "$5.00")
	r.fails(flow.CodeAmbiguous, "says the opposite")(r.tryReplay(nil))
	if got := r.bodies("/pay"); got != "amount=33.00" {
		t.Errorf("the site got %s", got)
	}
}

func TestConditions(t *testing.T) {
	r := newRig(t)
	r.Page("/", `<p id=p>Working</p><label><input type=checkbox checked> Urgent</label><label>Size <select><option value=1>Large</select></label>
		<button disabled>Send</button><script>setTimeout(() => { p.remove(); history.pushState(0, '', '/#/done') }, 1800)</script>`)
	const holding = `steps:
  - wait until "Working" is gone, up to 1m
  - expect the URL is "/#/done"
  - expect the URL is not "/other"
  - expect the control "Urgent" is checked
  - expect the field "Size" holds "large"
  - expect the button "Send" is disabled
  - expect the control "Delete" is gone
  - expect "1.50" is 1.5
`
	r.fails(flow.CodeCheckFailed, "step 9", `the checkbox "Urgent" is checked`)(r.tryLearn(holding + `  - expect the control "Urgent" is unchecked`))
}
