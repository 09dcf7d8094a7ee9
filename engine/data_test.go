package engine_test

import (
	"fmt"
	"net/http"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/rote/rote/flow"
	"github.com/rote/rote/internal/testkit"
)

func TestLabelledValues(t *testing.T) {
	t.Parallel()
	const tiles = `<style>.v{font-size:30px}</style>`
	for name, page := range map[string]string{
		"definition":         `<dl><dt>Paid<dd>1<dt>Total due<dd>VALUE<dt>Other<dd>2</dl>`,
		"row":                `<table><tr><th>Paid<td>1<tr><th>Total due:<td>VALUE</table>`,
		"cells in pairs":     `<table><tr><td>Paid<td>1<td>Total due<td>:<td>VALUE</table>`,
		"one-row table":      `<table><tr><th>Paid<th>Total due<tr><td>1<td>VALUE</table>`,
		"one text":           `<p>Paid: 1<br>Total due: VALUE<br>Other: 2</p>`,
		"bold label":         `<p><b>Paid:</b> 1 <b>Total due:</b> <span>VALUE</span> <b>Other:</b> 2</p>`,
		"spans":              `<div><span>Total <i>due</i></span> <span>VALUE</span></div>`,
		"tile":               tiles + `<div class=t><div>Total due</div><div class=v>VALUE</div><div>up 5%</div></div><div class=t><div>Paid</div><div class=v>1</div></div>`,
		"figure first":       tiles + `<div class=t><div class=v>VALUE</div><div>Total due</div><div>up 5%</div></div><div class=t><div class=v>1</div><div>Paid</div></div>`,
		"flat":               `<div class=l>Paid</div><div>1</div><div class=l>Total due</div><div>VALUE</div><div class=l>Other</div><div>2</div>`,
		"flat figure":        `<div>1</div><div class=l>Paid</div><div>VALUE</div><div class=l>Total due</div><div>2</div><div class=l>Other</div>`,
		"field":              `<label for=x>Total due</label><input id=x readonly value="VALUE">`,
		"heading":            `<div><h3>Total due</h3><p>VALUE</p></div>`,
		"menu and heading":   `<nav><a href=/>Total due</a> <a href=/>Help</a></nav><h1>Total due</h1><p>Overview</p><dl><dt>Total due<dd>VALUE</dl>`,
		"struck out":         `<dl><dt>Total due<dd><del>60</del> <ins>VALUE</ins></dl>`,
		"row of labels":      `<div style="display:grid;grid-template-columns:1fr 1fr"><p>Paid</p><p>Total due</p><div>1</div><div>VALUE</div></div>`,
		"bold header":        `<table><tr><td><b>Total due</b><td><b>Paid</b><tr><td>VALUE<td>1</table>`,
		"title and badge":    `<div><div style="display:flex"><h6>Total due</h6><small>2026</small></div><h2>VALUE</h2></div>`,
		"word in a sentence": `<p>Ann changed the <b>May</b> total due <i>today</i></p><div><div>Total due</div><div>VALUE</div></div>`,
		"hidden twin":        `<dl hidden><dt>Total due<dd>0</dl><dl><dt>Total due<dd>VALUE<span hidden>9</span></dl>`,
	} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t)
			r.Page("/", strings.Replace(page, "VALUE", "120.50", 1))
			r.wantData(r.learn(`extract: {due: {label: Total due, type: number}}`), `{"due":120.50}`)
			r.Page("/", strings.Replace(page, "VALUE", "1,300.00", 1))
			r.wantData(r.replay(nil), `{"due":1300.00}`)
		})
	}
}

func TestAMissingValueIsNeverANeighboursValue(t *testing.T) {
	r := newRig(t)
	page := func(value string) {
		r.Page("/", `<div class=t><div>Owner</div>`+value+`</div><div class=t><div>Status</div><div>Paid</div></div>`)
	}
	page(`<div>Ann</div>`)
	r.learn(`extract: {owner: {label: Owner}}`)
	page(`<div></div>`)
	r.wantData(r.replay(nil), `{"owner":""}`)
	page(``)
	r.fails(flow.CodeDrift, "extract owner")(r.tryReplay(nil))
	r.Page("/", `<p><b>Owner:</b> <br><b>Status:</b> Paid</p>`)
	r.wantData(r.replay(nil), `{"owner":""}`)
	r.Page("/", `<dl><dt>Owner<dd>19<sup>99</sup></dl>`)
	r.wantData(r.replay(nil), `{"owner":"19⁹⁹"}`)
	r.Page("/", `<dl><dt>Owner<dd><svg width=9 height=9></svg></dl>`)
	r.fails(flow.CodeContractViolated, "icon")(r.tryReplay(nil))
}

func TestTwoValuesWithOneLabelNeedASection(t *testing.T) {
	r := newRig(t)
	r.Page("/", `<html lang=de><h2>Mai</h2><p>Summe: 1.234,50 €</p><h2>Juni</h2><p>Summe: 2.000 €</p>`)
	r.fails(flow.CodeAmbiguous, "`in:`")(r.tryLearn(`extract: {s: {label: Summe}}`))
	r.wantData(r.learn(`extract: {s: {label: Summe, in: Juni, type: money}}`), `{"s":{"amount":"2000","currency":"EUR"}}`)
}

const unpaid = `extract:
  rows:
    table: Unpaid
    columns: {number: Invoice, total: {header: Total, type: number}}
`

func TestTables(t *testing.T) {
	r := newRig(t)
	const decoy = `<h2>Paid</h2><table><tr><th>Invoice<th>Total<tr><td>X<td>9</table>`
	table := func(inner string) {
		r.Page("/", decoy+`<h2>Unpaid (Total: 3) <button>New</button></h2><table>`+inner+`</table>`)
	}
	table(`<tr><th>Invoice<th>Total<tr><td>A<td>1.50`)
	r.wantData(r.learn(unpaid), `{"rows":[{"number":"A","total":1.50}]}`)

	table(`<thead><tr><th>Total ▲<th>New<th>Invoice<tbody><tr><td rowspan=2>2<td>x<td>B<tr><td>y<td>C<tr hidden><td>0<td>z<td>D
		<tr><td>–<td>z<td>E<tfoot><tr><td>4<td><td>Sum`)
	r.wantData(r.replay(nil), `{"rows":[{"number":"B","total":2},{"number":"C","total":2},{"number":"E","total":null}]}`)

	table(`<tr><th>Invoice<th>Note<th>Total<tr><td>Total<td><td>3<tr><td colspan=2>Subtotal Acme<td>3<tr><td><b>Total</b><td><td><b>3</b>`)
	r.wantData(r.replay(nil), `{"rows":[{"number":"Total","total":3}]}`)

	table(`<tr><th>Invoice<th>Total<tr><td colspan=2>No invoices`)
	r.wantData(r.replay(nil), `{"rows":[]}`)

	r.Page("/", `<div role=grid aria-label=Unpaid><div role=row><b role=columnheader>Invoice</b><b role=columnheader>Total</b></div>
		<div role=row><i role=gridcell>G</i><i role=gridcell>7</i></div></div>`)
	r.wantData(r.replay(nil), `{"rows":[{"number":"G","total":7}]}`)

	table(`<tr><th>Invoice<th>Total<tr><td>A<td>soon`)
	r.fails(flow.CodeContractViolated, `row 1 of "Total": "soon" is not a number`)(r.tryReplay(nil))
	table(`<tr><th>Invoice<th>Amount<tr><td>A<td>1`)
	r.fails(flow.CodeDrift, `no column "Total"`)(r.tryReplay(nil))
	r.Page("/", decoy)
	r.fails(flow.CodeDrift, `no table is under "Unpaid"`)(r.tryReplay(nil))
}

func TestAllPagesOfATableAreRead(t *testing.T) {
	r := newRig(t)
	serve := func(next string) {
		r.Handle("/", func(w http.ResponseWriter, req *http.Request) {
			n, _ := strconv.Atoi(req.FormValue("page"))
			pager := fmt.Sprintf(`<a href="/?page=%d">%s</a>`, n+1, next)
			if n == 2 {
				pager = next
			}
			testkit.HTML(w, fmt.Sprintf(`<table><caption>Unpaid</caption><tr><th>Invoice<th>Total<tr><td>P%d<td>%d</table>%s`, n, n, pager))
		})
	}
	serve("Next")
	r.wantData(r.learn(unpaid+"    next: Next\n    empty: All paid"), `{"rows":[{"number":"P0","total":0},{"number":"P1","total":1},{"number":"P2","total":2}]}`)
	serve("Older")
	r.fails(flow.CodeIncomplete, `"Older"`)(r.tryReplay(nil))
	r.Page("/", `<table><caption>Unpaid</caption><tr><th>Invoice<th>Total<tr><td>A<td>1</table><button>Next</button>`)
	r.fails(flow.CodeIncomplete, "no new rows")(r.tryReplay(nil))
	r.Page("/", `<table><caption>Unpaid</caption><tr><th>Invoice<th>Amount<tr><td>A<td>1</table><h2>Credits</h2><p>All paid</p>`)
	r.fails(flow.CodeDrift, "no column")(r.tryReplay(nil))
	r.Page("/", `<p>All paid</p>`)
	r.wantData(r.replay(nil), `{"rows":[]}`)
}

func TestLoadMore(t *testing.T) {
	r := newRig(t)
	r.Page("/", `<table><caption>Unpaid</caption><tr><th>Invoice<th>Total<tr><td>A<td>1</table>
		<button onclick="const t = document.querySelector('table'), n = t.rows.length; t.insertRow().innerHTML = '<td>B<td>' + n; disabled = n > 2">More</button>`)
	r.wantData(r.learn(unpaid+"    more: More"), `{"rows":[{"number":"A","total":1},{"number":"B","total":2},{"number":"B","total":3}]}`)
}

func slowly(d time.Duration, body string) http.HandlerFunc {
	return func(w http.ResponseWriter, req *http.Request) {
		select {
		case <-time.After(d):
			_, _ = w.Write([]byte(body))
		case <-req.Context().Done():
		}
	}
}

func TestDataIsReadOnlyWhenThePageIsReady(t *testing.T) {
	t.Parallel()
	const show = `fetch('/data').then(r => r.text()).then(t => v.textContent = t)`
	for name, script := range map[string]string{
		"slow request":        `q.oninput = () => ` + show,
		"debounce on keyup":   `let t; q.onkeyup = () => { clearTimeout(t); t = setTimeout(() => ` + show + `, 900) }`,
		"placeholder":         `q.oninput = () => { v.textContent = 'Loading…'; setTimeout(() => ` + show + `, 2500) }`,
		"polls and animates":  `q.oninput = () => ` + show + `; setInterval(() => c.textContent = Date.now(), 20); (function poll() { fetch('/poll?' + Date.now()).then(() => setTimeout(poll, 300)) })()`,
		"never reads a reply": `q.oninput = () => { fetch('/poll'); ` + show + ` }`,
		"spinner":             `q.oninput = () => { c.innerHTML = '<p>Loading...</p>'; setTimeout(() => { c.remove(); ` + show + ` }, 2500) }`,
		"very slow answer":    `q.oninput = () => fetch('/slow').then(() => ` + show + `)`,
		"long poll":           `fetch('/forever'); q.oninput = () => ` + show,
	} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t)
			r.Page("/", `<label>Filter <input id=q></label><dl><dt>Count<dd id=v>old</dl><i id=c></i><script>`+script+`</script>`)
			if name == "long poll" || name == "very slow answer" {
				r.impatient()
			}
			r.Handle("/data", slowly(700*time.Millisecond, "new"))
			r.Handle("/slow", slowly(5*time.Second, ""))
			r.Handle("/forever", slowly(time.Hour, ""))
			r.Handle("/poll", func(w http.ResponseWriter, _ *http.Request) {
				w.Header().Set("Cache-Control", "no-store")
				_, _ = w.Write([]byte("{}"))
			})
			r.wantData(r.learn("steps: [type \"x\" into \"Filter\"]\nextract: {n: {label: Count}}"), `{"n":"new"}`)
			r.wantData(r.replay(nil), `{"n":"new"}`)
		})
	}
}

func TestAFailedDataRequestIsNotAnEmptyList(t *testing.T) {
	r := newRig(t)
	page := func(options string) {
		r.Page("/", `<table><caption>Unpaid</caption><thead><tr><th>Invoice<th>Total<tbody id=b></table>
			<script>fetch('/rows', `+options+`).then(r => r.ok ? r.text() : '').then(t => b.innerHTML = t)</script>`)
	}
	r.Handle("/rows", slowly(0, `<tr><td>A<td>1`))
	page(`{method: 'POST'}`)
	r.fails(flow.CodeUnclassifiedRequest, "`reads: [POST /rows]`")(r.tryLearn(unpaid))
	page(`{}`)
	r.learn(unpaid)
	page(`{method: 'POST'}`)
	r.fails(flow.CodeUnclassifiedRequest)(r.tryReplay(nil))
	page(`{}`)
	for status, code := range map[int]flow.Code{500: flow.CodeSiteUnavailable, 401: flow.CodeAuthFailed} {
		r.Handle("/rows", func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(status) })
		r.fails(code, "/rows")(r.tryReplay(nil))
	}
}

func TestARefusedFilterDoesNotLeaveTheOldValue(t *testing.T) {
	r := newRig(t)
	r.Page("/", searchPage(`fetch('/search')`))
	r.Page("/search", "")
	r.learn(searchFlow + "ignore: [POST /track/*]")
	r.Handle("/search", func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusUnprocessableEntity) })
	r.fails(flow.CodeDrift, "422")(r.tryReplay(nil))
}

func TestALargePageThatKeepsMentioningTheLabel(t *testing.T) {
	r := newRig(t)
	var rows strings.Builder
	for i := range 3000 {
		fmt.Fprintf(&rows, `<tr><td><a href="/%d">Total due in week %d</a><td>%d`, i, i, i)
	}
	r.Page("/", `<p>Total due: 7</p><table><caption>Unpaid</caption><tr><th>Invoice<th>Total`+rows.String()+`</table>`)
	data := string(r.learn(unpaid + "  due: {label: Total due}").Data)
	if !strings.HasSuffix(data, `"total":2999}],"due":"7"}`) || strings.Count(data, "week") != 3000 {
		t.Errorf("the data ends in %s", data[len(data)-80:])
	}
}
