package playwright_test

import (
	"encoding/json"
	"fmt"
	"html"
	"net/http"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/rote/rote/engine"
	"github.com/rote/rote/flow"
	"github.com/rote/rote/internal/flowfile"
	"github.com/rote/rote/internal/playwright"
	"github.com/rote/rote/internal/recipe"
	"github.com/rote/rote/internal/testkit"
)

// unlearned exports a flow file as it stands.
func unlearned(t *testing.T, source string) string {
	t.Helper()
	file, problems := flowfile.Parse([]byte(source))
	if len(problems) > 0 {
		t.Fatal(problems)
	}
	return playwright.Script(file.Recipe, "0")
}

// awkward would end a string, a comment, a pattern or a selector.
const awkward = "It's \"x\" >> `${1}` \\ */ (a|b"

func TestAScriptReadsWhatRoteReads(t *testing.T) {
	t.Parallel()
	site := testkit.NewSite(t)
	site.Handle("/", func(w http.ResponseWriter, r *http.Request) {
		if r.FormValue("page") == "2" {
			testkit.HTML(w, `<h2>Orders</h2><table><tr><th>Sum<th>No<th>Due<tr><td>(5.00) USD<td><a href=/o/3>C</a><td>25/12/2026<tr><td colspan=3><b>Total</b></table>`)
			return
		}
		testkit.HTML(w, `<h1>Home</h1><button onclick="fetch('/slow').then(r => r.text()).then(t => balance.textContent = t)">`+html.EscapeString(awkward)+`</button>
			<section><h2>Ours</h2><dl><dt>Balance:<dd id=balance>0</dl></section><section><h2>Theirs</h2><dl><dt>Balance<dd>7</dl></section>
			<div><div>Rate</div><div>12.5%</div></div><p>Owner: Ann Lee</p><p>There are 1,204 open items.</p><a href=/terms>Terms</a>
			<div><h2>Orders</h2><table><tr><th>No<th>Due<th>Sum<tr><td><a href=/o/1>A</a><td>Mar 4, 2026<td><s>€3</s> €1,200.50<tr><td><a href=/o/2>B</a><td><td>£7</table>
			<p>2 of 3 orders</p><a href="/?page=2">Next ›</a></div>`)
	})
	site.Handle("/slow", func(w http.ResponseWriter, _ *http.Request) { _, _ = fmt.Fprint(w, "1.234,50") })
	source := "name: read\nurl: " + site.URL + "\nsteps:\n  - click " + recipe.Quote(awkward) + `
extract:
  orders: {table: Orders, next: Next, total: "* orders", columns: {no: No, link: {header: No, type: url}, due: {header: Due, type: date}, sum: {header: Sum, type: money}}}
  balance: {label: Balance, in: Ours, type: number}
  facts: {fields: {rate: {label: Rate, type: percent}, owner: {label: Owner}, vat-id: {label: VAT, optional: true}}}
  open: {text: "* open items", type: integer}
  terms: {link: Terms}
`
	e := testkit.Must(engine.New(t.Context(), engine.Options{}))
	defer e.Close()
	learned := testkit.Must(e.Learn(t.Context(), testkit.Must(flow.Parse([]byte(source))), engine.Input{}))
	out, log, exit := testkit.Node(t, t.TempDir(), playwright.Script(testkit.Must(recipe.Decode(learned.Version.Bytes())), "0"), nil)
	var got, want any
	testkit.Must(0, json.Unmarshal(learned.Data, &want))
	if err := json.Unmarshal([]byte(out), &got); err != nil || exit != 0 || !reflect.DeepEqual(got, want) {
		t.Errorf("the script ended with %d: %s%s\nRote read %s", exit, log, out, learned.Data)
	}
}

func TestAScriptWritesEachRecordOnceAndStopsAtARefusal(t *testing.T) {
	t.Parallel()
	site := testkit.NewSite(t)
	site.Page("/a/b c", `<label>Note * <textarea id=note></textarea></label><label>Kind <select id=kind><option>Slow<option value=2>Fast<option>Faster</select></label>
		<label><input type=checkbox id=rush hidden> Rush</label><label>PIN <input type=password id=pin></label><label>Scan <input type=file id=scan></label>
		<a href=/list download=list.txt>List</a><a href=/help target=_blank>Help</a><p id=said></p>
		<table><tr><th>No<th><tr><td>104<td><button>Pay</button><tr><td>1042<td><button>Pay</button><tr><td>7<td><button>Pay</button><tr><td>8<td><button>Pay</button></table>
		<script>for (const b of document.querySelectorAll('button')) b.onclick = async () => {
			const no = b.closest('tr').cells[0].innerText
			if (!confirm('Really pay?')) return
			await fetch('/pay', {method: 'POST', body: [no, note.value, kind.value, rush.checked, pin.value, scan.files[0].name].join('|')})
			said.textContent = no == 7 ? 'Not paid 7. Refused for ' + pin.value + '.' : 'Paid ' + no }</script>`)
	site.Page("/help", `<dl><dt>Code<dd>K-9</dl>`)
	site.Page("/list", "all")
	site.Page("/pay", "")
	script := unlearned(t, "name: pay\nurl: "+site.URL+`/a/{{folder}}
params: {folder: {example: x}, note: {example: x}, due: {type: date, default: 2026-01-31}, scan: {type: file, example: a.pdf}}
steps:
  - click "Help"
  - switch to the new tab
  - read "Code" as code
  - close the tab
  - download "List"
  - type "{{note}} {{code}} {{due + 1 month as D MMM YY}}" into "Note"
  - select "Fast" in "Kind"
  - if the control "Rush" is checked:
      - uncheck "Rush"
  - else:
      - check "Rush"
  - type {{secret.pin}} into "PIN"
  - upload {{scan}} to "Scan"
  - for each no in the column "No", at most 4:
      - click "Pay" in the row {{no}}
      - accept "Really pay"
      - confirm "Paid {{no}}"
      - fail on "Refused for *."
`)
	dir := t.TempDir()
	_, log, exit := testkit.Node(t, dir, script, []string{"SECRET_PIN=8642-97"}, "--folder=b c", "--note="+awkward, "--scan=./script.mjs")
	var got, want []string
	for _, r := range site.Unsafe() {
		got = append(got, r.Body)
	}
	for _, no := range []string{"104", "1042", "7"} {
		want = append(want, no+"|"+awkward+" K-9 28 Feb 26|2|true|8642-97|script.mjs")
	}
	if !slices.Equal(got, want) || exit != 1 || !strings.Contains(log, `the site says "Refused for ••••."`) || !strings.Contains(log, "A write may have reached the site") {
		t.Errorf("the site got %q, and the script ended with %d: %s", got, exit, log)
	}
	if file, err := os.ReadFile(filepath.Join(dir, "list.txt")); err != nil || !strings.HasSuffix(string(file), "all") {
		t.Errorf("the download is %q: %v", file, err)
	}
}

func TestAScriptNamesWhatItLacksAndDoesNotStart(t *testing.T) {
	t.Parallel()
	site := testkit.NewSite(t)
	script := unlearned(t, "name: lacks\nurl: "+site.URL+`
max_writes_per_day: 3
login: {url: /login, check: Sign out, steps: ['type {{totp.seed}} into "Code"']}
steps:
  - pick "2026-03-31" in "Due\n process.exit(0) //"
  - run script "return 'it'"
  - type "a" into "B" key by key
  - open /a in a new tab
  - switch to the tab "A*"
  - wait until the URL is "/a*", up to 1m
  - expect the control "B" holds "a"
  - drag "A" to css=#b at 1,2
  - screenshot
  - click "Save"
  - confirm gone "Draft"
extract:
  cards: {cards: Orders, fields: {no: Number}}
  fetched: {response: GET /api, path: a}
  seen: {label: Seen, type: datetime}
  sum: {table: Orders, row: {No: "1"}, header: Sum}
  first: {table: A, count: true, next: Next, total: "* rows"}
  second: {table: B, count: true, next: Next}
`)
	gaps, guards := playwright.Lacks(script)
	want := []string{`type {{totp.seed}} into "Code"`, `pick "2026-03-31" in "Due`, `run script "return 'it'"`, "extract cards", "extract fetched", "extract seen", "extract second"}
	if !slices.EqualFunc(gaps, want, strings.HasPrefix) || !slices.Equal(guards, []string{"max_writes_per_day."}) {
		t.Errorf("it lacks %q, and runs without %q", gaps, guards)
	}
	_, log, exit := testkit.Node(t, t.TempDir(), script, []string{"SECRET_SEED=x"})
	if exit != 2 || !strings.Contains(log, strings.Join(gaps, "\n")) || len(site.Received("/login")) > 0 {
		t.Errorf("it ended with %d: %s", exit, log)
	}
}

// With no gate behind it, a script must itself stop where Rote would.
func TestAScriptStopsBeforeAWrongValue(t *testing.T) {
	t.Parallel()
	site := testkit.NewSite(t)
	site.Page("/save", "Saved")
	const save = `<form method=post action=/save><label>Amount <input name=amount maxlength=6></label><button>Save</button></form>`
	const typing = "params: {amount: {type: number, example: 1}}\n" + `steps: ['type {{amount}} into "Amount"', click "Save", confirm "Saved"]`
	column := func(cells ...string) string {
		return "<table><tr><th>A<tr><td>" + strings.Join(cells, "<tr><td>") + "</table>"
	}
	reading := func(kind string) string {
		return "extract: {a: {table: true, columns: {a: {header: A, type: " + kind + "}}}}"
	}
	for i, c := range []struct{ page, flow, arg, want string }{
		{save, typing, "--amount=12345.67", `it holds "12345."`},
		{save, "locale: de-DE\n" + typing, "--amount=1.250", "a number of thousands"},
		{column("04/03/2026", "25/03/2026"), "locale: en-US\n" + reading("date"), "--", `"04/03/2026" could be read in two ways`},
		{column("1.234,50", "1.234"), "locale: en-US\n" + reading("number"), "--", `"1.234" could be read in two ways`},
	} {
		t.Run(c.want, func(t *testing.T) {
			t.Parallel()
			site.Page(fmt.Sprint("/", i), c.page)
			out, log, exit := testkit.Node(t, t.TempDir(), unlearned(t, fmt.Sprintf("name: a\nurl: %s/%d\n%s", site.URL, i, c.flow)), nil, c.arg)
			if exit != 1 || !strings.Contains(log, c.want) || len(site.Unsafe()) > 0 {
				t.Errorf("it ended with %d after %d writes: %s%s", exit, len(site.Unsafe()), log, out)
			}
		})
	}
}
