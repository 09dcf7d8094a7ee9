package engine_test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/rote/rote/flow"
	"github.com/rote/rote/internal/testkit"
)

func TestValuesOfEveryKind(t *testing.T) {
	r := newRig(t)
	page := func(open, entries, note string) {
		r.Page("/", `<meta name=build content="b-`+open+`"><nav><a href=#>`+open+` Open</a> <a href=#>3 Closed</a></nav><p>Open the list to see more.
			<p>There are now `+entries+` in the log, and we owe $1,2`+open+`.50 today.</p><a href="/files/`+open+`.pdf">Statement</a>
			<h2>Billing</h2><dl><dt>Share<dd>`+open+`.5 %<dt>Updated<dd><time datetime="2026-03-04T23:30:00Z">2 hours ago</time><dt>Owner<dd><a href=/u/`+open+`>Ann</a>`+note+`</dl>
			<h2>Unpaid</h2><table><thead><tr><th rowspan=2>Invoice<th colspan=2>Net<th colspan=2>Gross<tr><th>Paid<th>Due<th>Paid<th>Due
			<tbody><tr><td>1042<td>1<td>2<td>3<td>4<tr><td>104<td>5<td>6<td>7<td>`+open+`<tfoot><tr><td>Total<td>6<td>8<td>10<td>99</table>`)
	}
	page("12", "40 entries", "<dt>Note<dd>late")
	r.learn(`timezone: Europe/Berlin
params: {number: {default: "104"}}
extract:
  open: {text: "* Open", type: integer}
  entries: {text: "* entries", type: integer}
  owed: {text: "we owe *", type: money}
  statement: {link: Statement}
  build: {css: "meta[name=build]", attribute: content}
  billing:
    in: Billing
    fields: {share: {label: Share, type: percent}, at: {label: Updated, type: datetime}, day: {label: Updated, type: date}, owner: {label: Owner, type: url}, note: {label: Note, optional: true}}
  count: {table: Unpaid, count: true}
  due: {table: Unpaid, row: {Invoice: {{number}}}, header: Gross / Due, type: number}
  sum: {table: Unpaid, row: {Invoice: Total}, columns: {net: {header: Net / Due, type: integer}}}`)
	page("34", "1 entry", "")
	r.wantData(r.replay(nil), strings.ReplaceAll(`{"open":34,"entries":1,"owed":{"amount":"1234.50","currency":"USD"},"statement":"URL/files/34.pdf","build":"b-34",`+
		`"billing":{"share":34.5,"at":"2026-03-05T00:30:00+01:00","day":"2026-03-05","owner":"URL/u/34","note":null},"count":2,"due":34,"sum":{"net":8}}`, "URL", r.URL))
	r.fails(flow.CodeRecordNotFound, `"10"`)(r.tryReplay(flow.Params{"number": "10"}))
	r.fails(flow.CodeAmbiguous, `"Net / Due"`)(r.tryLearn(`extract: {due: {table: Unpaid, columns: {due: Due}}}`))
}

func orderCard(class, name, total string, parts ...string) string {
	return `<div class="` + class + `"><h3><a href="/orders/` + name + `">` + name + `</a></h3><span class=meta>#` + fmt.Sprint(len(name)) + ` placed by Ann</span>
		<p>Total: ` + total + `</p><ul><li>` + strings.Join(parts, "<li>") + `</ul></div>`
}

func TestCardsAndNestedRecords(t *testing.T) {
	r := newRig(t)
	page := func(cards ...string) {
		r.Page("/", `<h2>Orders</h2><div class=grid>`+strings.Join(cards, "")+`<hr><p>Prices are net.</p></div>
			<h2>Returns</h2><div class=grid>`+orderCard("card", "Wrong", "$9", "1 × Nail")+`</div>`)
	}
	page(orderCard("card", "Acme", "$5", "2 × Bolt"), orderCard("card", "Birch", "$7", "1 × Nut"))
	r.learn(`extract:
  orders:
    cards: Orders
    empty: No orders
    fields:
      name: {heading: true}
      number: {text: "#* placed", type: integer}
      total: {label: Total, type: money}
      lines: {cards: true, fields: {n: {text: "* ×", type: integer}, part: {text: "× *"}}}`)
	const acme = `{"name":"Acme","number":4,"total":{"amount":"6","currency":"USD"},"lines":[{"n":2,"part":"Bolt"},{"n":30,"part":"Wing nut"}]}`
	page(orderCard("featured", "Acme", "$6", "2 × Bolt", "30 × Wing nut"), orderCard("card", "Cy", "$1"))
	r.wantData(r.replay(nil), `{"orders":[`+acme+`,{"name":"Cy","number":2,"total":{"amount":"1","currency":"USD"},"lines":[]}]}`)
	page(orderCard("tile", "Acme", "$6", "2 × Bolt", "30 × Wing nut"))
	r.wantData(r.replay(nil), `{"orders":[`+acme+`]}`)
	page(orderCard("card", "Acme", "$6"), `<div class=card><h3>Birch</h3>#5 placed, and on hold</div>`)
	r.fails(flow.CodeDrift, `row 2 of "total"`)(r.tryReplay(nil))
	page(orderCard("card", "Acme", "$6"), `<a href=/>#5 placed<p>Total: $2</p></a>`)
	r.fails(flow.CodeDrift, `row 2 of "name"`)(r.tryReplay(nil))
	page(`<p>No orders</p>`)
	r.wantData(r.replay(nil), `{"orders":[]}`)
}

func TestExtractorsByExample(t *testing.T) {
	r := newRig(t)
	page := func(n int) {
		r.Page("/", fmt.Sprintf(`<div><div>Open balance</div><div>$1,20%d.50</div></div><p>You have 1%[1]d new messages.</p><p>Paid: 7</p><p>Overdue: 7</p>
			<table><tr><th>Vendor<th>Note<th>Due<tr><td>Acme<td>x<td>3%[1]d.10<tr><td>Birch<td>y<td>4%[1]d</table>
			<div class=grid>`+orderCard("card", "North", "$5%[1]d", "A")+orderCard("card", "Southeast", "$6%[1]d", "B")+`</div>`, n))
	}
	page(1)
	r.learn(`extract:
  balance: {example: "$1,201.50"}
  messages: {example: 11}
  birch: {example: 41}
  due: {example: [{vendor: Acme, due: 31.1}, {vendor: Birch, due: 41}]}
  orders: {example: [{name: North, number: 5, total: $51}, {name: Southeast, number: 9, total: $61}]}`)
	r.wantNote("`balance: {label: \"Open balance\", type: money}`")
	if version := string(r.version.Bytes()); strings.Contains(version, "201") || strings.Contains(version, "North") {
		t.Errorf("the version holds an example: %s", version)
	}
	page(2)
	r.wantData(r.replay(nil), `{"balance":{"amount":"1202.50","currency":"USD"},"messages":12,"birch":42,"due":[{"vendor":"Acme","due":32.10},{"vendor":"Birch","due":42}],`+
		`"orders":[{"name":"North","number":5,"total":{"amount":"52","currency":"USD"}},{"name":"Southeast","number":9,"total":{"amount":"62","currency":"USD"}}]}`)
	r.fails(flow.CodeAmbiguous, `label: "Paid"`, `label: "Overdue"`)(r.tryLearn(`extract: {n: {example: 7}}`))
}

func TestDataFromResponsesAndFiles(t *testing.T) {
	r := newRig(t)
	page := func(filter string) {
		r.Page("/", `<button onclick="`+filter+`">Filter</button><button onclick="fetch('/api/orders?after=1'); disabled = true">More</button>
			<a href=/a.csv download>Export</a><script>fetch('/api/orders?all')</script>`)
	}
	more := ""
	r.Handle("/api/orders", func(w http.ResponseWriter, req *http.Request) {
		switch req.URL.RawQuery {
		case "all":
			_, _ = fmt.Fprint(w, `{"sum": 0, "count": 0, "items": []}`)
		case "after=1":
			_, _ = fmt.Fprint(w, `{"items": [{"id": 2, "at": "2026-03-04T10:00:00Z", "tags": []}]`+more+`}`)
		default:
			_, _ = fmt.Fprint(w, `{"sum": 12345678901234567890.10, "rates": [{"code": "EUR", "rate": 1.5e-3}], "next": "x", "items": [{"id": 1, "at": 1772618400000, "tags": ["a"]}]}`)
		}
	})
	r.Handle("/a.csv", func(w http.ResponseWriter, _ *http.Request) {
		_, _ = w.Write([]byte("\xef\xbb\xbfStatement\r\n\r\nTag;Kunde;Betrag\r\n04.03.2026;\"M\xc3\xbcller; Sohn\";1.234,50\r\n05.03.2026;Total;2.000\r\n;Summe;3.234,50\r\n"))
	})
	page(`fetch('/api/orders?open')`)
	r.learn(`steps: [download "Export", click "Filter"]
extract:
  sum: {response: GET /api/orders, path: sum, type: number}
  euro: {response: GET /api/orders, path: "rates[code=EUR].rate", type: number}
  orders: {response: GET /api/orders, path: items, more: More, fields: {id: {path: id, type: integer}, at: {path: at, type: datetime}, tags: {path: tags, fields: {name: .}}}}
  lines: {file: true, columns: {day: {header: Tag, type: date}, who: Kunde, sum: {header: Betrag, type: number}}}`)
	r.wantData(r.replay(nil), `{"sum":12345678901234567890.10,"euro":0.0015,"orders":[{"id":1,"at":"2026-03-04T10:00:00Z","tags":[{"name":"a"}]},{"id":2,"at":"2026-03-04T10:00:00Z","tags":[]}],`+
		`"lines":[{"day":"2026-03-04","who":"Müller; Sohn","sum":1234.50},{"day":"2026-03-05","who":"Total","sum":2000}]}`)
	more = `, "has_more": true`
	r.fails(flow.CodeIncomplete, "has_more")(r.tryReplay(nil))
	more = `, "totalElements": 3`
	r.fails(flow.CodeIncomplete, "totalElements")(r.tryReplay(nil))
	page(`document.body.append('Filtered')`)
	r.fails(flow.CodeDrift, "may be an old one")(r.tryReplay(nil))
	page(`fetch('/api/orders?open'); fetch('/api/orders?all')`)
	r.fails(flow.CodeAmbiguous, "several ways")(r.tryReplay(nil))
}

func TestEachRowIsFollowedToItsPage(t *testing.T) {
	r := newRig(t)
	r.Handle("/", func(w http.ResponseWriter, req *http.Request) {
		row := func(id string) string {
			return `<tr><td><a href="/order?id=` + id + `">` + id + `</a><td><button onclick="d.innerHTML = '<p>State: was ` + id + `'; d.showModal()">View</button>`
		}
		rows := row("A") + row("B") + `</table><a href="/?page=2">Next</a>`
		if req.FormValue("page") != "" {
			rows = row("C") + "</table>"
		}
		testkit.HTML(w, `<p>Shop: North</p><dialog id=d></dialog><table><tr><th>Order<th>`+rows)
	})
	gone := ""
	r.Handle("/order", func(w http.ResponseWriter, req *http.Request) {
		if req.FormValue("id") == gone {
			w.WriteHeader(http.StatusNotFound)
		}
		testkit.HTML(w, "<p>State: is "+req.FormValue("id"))
	})
	const list = `extract:
  shop: {label: Shop}
  orders: {table: true, columns: {id: Order}, next: Next, detail: {HOW, fields: {state: {label: State}}}}`
	want := `{"shop":"North","orders":[{"id":"A","state":"is A"},{"id":"B","state":"is B"},{"id":"C","state":"is C"}]}`
	r.wantData(r.learn(strings.Replace(list, "HOW", "click: View", 1)), strings.ReplaceAll(want, "is ", "was "))
	r.wantData(r.learn(strings.Replace(list, "HOW", "link: id", 1)), want)
	gone = "B"
	r.fails(flow.CodeDrift, "row 2", "404")(r.tryReplay(nil))
}
