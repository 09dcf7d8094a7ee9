package engine_test

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/rote/rote/flow"
	"github.com/rote/rote/internal/testkit"
)

// widgets serves a page of testdata, whose form leads to /done.
func (r *rig) widgets(name string) {
	r.Page("/", string(testkit.Must(os.ReadFile("testdata/"+name+".html"))))
	r.Page("/done", "Thanks")
}

func (r *rig) wantLast(path, query string) {
	r.t.Helper()
	if all := r.Received(path); len(all) == 0 || all[len(all)-1].Query != query {
		r.t.Errorf("%s received %v, want at last %q", path, all, query)
	}
}

func (r *rig) wantNote(text string) {
	r.t.Helper()
	for _, e := range r.events {
		if strings.Contains(e.Message+" "+e.Detail, text) {
			return
		}
	}
	r.t.Errorf("no event has %q", text)
}

func TestControlsAreReachedWhereverTheyAre(t *testing.T) {
	r := newRig(t)
	other := testkit.NewSite(t)
	otherURL := strings.Replace(other.URL, "127.0.0.1", "localhost", 1) // another site, not only another origin
	const hit = `onclick="fetch('/hit?'+this.textContent.trim())"`
	r.Page("/", `<h1>Start</h1>`+strings.Repeat(`<a href=/wrong>Link</a> `, 899)+`<button `+hit+`>Ninehundredth</button>
		<div style="height:80px;overflow:auto"><div style="height:900px"></div><button `+hit+`>Inner</button></div>
		<div><template shadowrootmode=closed><p>Declared: 7</p><button `+hit+`>Declared</button></template></div>
		<x-box><b>Slotted</b></x-box><div style="height:2000px"></div>
		<h2>Payment</h2><iframe style="margin-left:200px;border:9px solid;height:120px" src="`+otherURL+`/outer"></iframe>
		<iframe hidden src="`+otherURL+`/unseen"></iframe>
		<script>customElements.define('x-box', class extends HTMLElement { constructor() { super();
			const root = this.attachShadow({mode: 'closed'}); root.innerHTML = '<label>Note <input></label><button><slot></slot></button>';
			root.querySelector('button').onclick = () => fetch('/hit?' + root.querySelector('input').value) } })</script>`)
	other.Page("/unseen", `<label>Card <input></label><p>Fee: 0</p>`)
	other.Page("/outer", `<div style="height:400px"></div><label>Card <input id=c></label><button onclick="fetch('/hit?'+c.value)">Pay</button>
		<iframe src="`+r.URL+`/innermost"></iframe><p>Fee: 12</p>`)
	r.Page("/innermost", `<div style="height:500px"></div><div><template shadowrootmode=closed><button `+hit+`>Deepest</button></template></div>`)
	r.Page("/hit", "")
	other.Page("/hit", "")
	steps := `steps:
  - click "Ninehundredth"
  - click "Inner"
  - click "Declared"
  - type "closed" into "Note"
  - click "Slotted"
  - type "4242" into "Card" in "Payment"
  - click "Pay"
  - click "Deepest"
extract: {fee: {label: Fee}, declared: {label: Declared}}
`
	r.learn(steps + "allow: [" + otherURL + "]")
	r.wantData(r.replay(nil), `{"fee":"12","declared":"7"}`)
	var got []string
	for _, hit := range append(r.wantReceived("/hit", 15)[10:], other.Received("/hit")[2]) {
		got = append(got, hit.Query)
	}
	if want := "Ninehundredth Inner Declared closed Deepest 4242"; strings.Join(got, " ") != want {
		t.Errorf("the sites got %q, want %q", got, want)
	}
	r.fails(flow.CodeDrift, "add `allow: ["+otherURL+"]`")(r.tryLearn(`steps: [click "Pay"]`))
}

func TestAWriteInAFrameOfAnotherOrigin(t *testing.T) {
	r := newRig(t)
	other := testkit.NewSite(t)
	r.Page("/", `<p>Shop</p><iframe src="`+other.URL+`"></iframe>`)
	form := func(then string) {
		other.Page("/", `<p>Paid</p><input type=hidden name=order value=77><label>Sum <input id=s></label>
			<button onclick="fetch('/pay', {method: 'POST', body: 'sum=' + s.value}).then(() => {`+then+`})">Pay</button>`)
	}
	form(`const p = document.createElement('p'); p.textContent = 'Paid'; document.body.append(p); setTimeout(() => p.remove(), 30)`)
	other.Page("/pay", "")
	r.learn("allow: [" + other.URL + "]\nparams: {sum: {type: number, example: 5}}\nsteps: ['type {{sum}} into \"Sum\"', click \"Pay\", confirm \"Paid\"]")
	r.replay(flow.Params{"sum": 9})
	if got := other.Unsafe(); len(got) != 1 || got[0].Body != "sum=9" {
		t.Errorf("the site got %v", got)
	}
}

func TestControlsGoByWhatAPersonSees(t *testing.T) {
	r := newRig(t)
	r.widgets("names")
	r.learn(`steps:
  - click "trash"
  - click "Archive"
  - click "Refresh"
  - click "Print"
  - click "Export"
  - click "Plain words"
  - click "Valve 7"
  - hover over "Order 12"
  - click "Flag" in the row "Order 12"
  - type "1" into "City"
  - type "2" into "Zip"
  - type "3" into "Qty" in the row "Bolts"
  - type "4" into "Floor"
  - type "5" into "Broken"
  - select "Express" in "Shipping"
  - check "Gift"
  - type "907153" into "One-time code"
  - click "Go"`)
	r.replay(nil)
	r.wantLast("/done", "log=trash+archive+refresh+print+export+plain+valve+flag12+&city=1&zip=2&nuts=&bolts=3&floor=4&room=&broken=5&ship=2&gift=on"+
		"&d=9&d=0&d=7&d=1&d=5&d=3")
}

func TestControlsOfAComponentLibrary(t *testing.T) {
	r := newRig(t)
	r.widgets("console")
	r.learn(`steps:
  - click "Reorder" in the row "Bolts"
  - check the row "Nuts"
  - read "* matching entries" as n, an integer
  - click "Export {{n}} entries"
  - click "Reload" in "Shared"
  - check "Weight"
  - uncheck "Price"
  - click "Pump"
  - select "Blue" in "Tags"
  - click "Go"
extract: {parts: {table: Parts, columns: {name: {header: Name}, stock: {header: Stock, type: integer}}}}`)
	r.wantData(r.replay(nil), `{"parts":[{"name":"Nuts","stock":40},{"name":"Bolts","stock":7}]}`)
	r.wantLast("/done", "Reorder3,row2,export,shared,Weighttrue,pump,Blue")
	r.fails(flow.CodeDrift, "nothing tells whether it is checked")(r.tryLearn(`steps: [uncheck "Price"]`))
}

func TestEveryKindOfInput(t *testing.T) {
	r := newRig(t)
	r.widgets("inputs")
	r.learn(`params: {tags: {type: list, example: [Red]}, day: {type: date, example: 2026-02-03}, code: {example: x}, doc: {type: file, example: a.txt}}
steps:
  - right-click "Report"
  - click "Rename"
  - press Ctrl+Shift+K
  - type "ab" into "Keys" key by key
  - type "5551234" into "Phone"
  - clear "Old"
  - select {{tags}} in "Colours"
  - set "Volume" to 40
  - set "Heat" to 7
  - type "Dear all,\nthanks" into "Message"
  - type {{code}} into "Script"
  - pick {{day}} in "Due"
  - drag "Card A" to "Done"
  - drag "Knob" to css=#track at 150,10
  - scroll to "Row 180"
  - click "Row 180"
  - click "Map" at 30,20
  - upload {{doc}} to "Add a file"
  - run script "note('script ' + values.code.length); return 6 * 7" as answer, an integer
  - expect {{answer}} is 42
  - click "Go"
  - confirm "Thanks"`)
	code := "if (a) {\n  b(\"(\")\n}"
	r.replay(flow.Params{"tags": []string{"Blue", "Green", "Red"}, "day": "2025-11-30", "code": code, "doc": flow.Upload{Name: "b.txt", Content: []byte("B")}})
	got := r.wantReceived("/done", 1)[0].Form()
	for name, want := range map[string]string{
		"keys": "ab", "phone": "555-1234", "old": "", "colours": "r g b", "volume": "40", "heat": "7", "message": "Dear all,\nthanks", "script": code, "due": "30.11.2025",
		"file": "b.txt",
	} {
		if have := strings.ReplaceAll(strings.Join(got[name], " "), "\r", ""); have != want {
			t.Errorf("%s is %q, want %q", name, have, want)
		}
	}
	r.wantLast("/log", "rename,chord,key-a,key-b,dropped-A,knob-150,row-180,map-30-20,script%2019")
	if warnings := fmt.Sprint(r.version.Plan().Warnings); !strings.Contains(warnings, "clicks at a point") || !strings.Contains(warnings, "runs a script") {
		t.Errorf("review does not flag the last resorts: %s", warnings)
	}
}

func TestCustomLists(t *testing.T) {
	r := newRig(t)
	r.widgets("lists")
	r.Page("/save", "Saved")
	r.learn(`params: {vendor: {example: Acme}, city: {example: Oslo}, labels: {type: list, example: [bug, docs]}}
steps:
  - select {{vendor}} in "Vendor"
  - select {{city}} in "City"
  - select "Item 140" in "Long"
  - select "Euro" in "Currency"
  - select {{labels}} in "Labels"
  - expect the control "Vendor" holds {{vendor}}
  - click "Save"
  - confirm "Saved"`)
	r.replay(flow.Params{"vendor": "Acme Ltd", "city": "Bern", "labels": []string{"ui", "bug", "docs"}})
	if got, want := r.wantReceived("/save", 1)[0].Body, "vendor=2&city=Bern&long=140&currency=eur&labels=1%2C2%2C3"; got != want {
		t.Errorf("the site got %s, want %s", got, want)
	}
	r.fails(flow.CodeDrift, `no option "Acme Inc"`, `"Acme Ltd"`)(r.tryReplay(flow.Params{"vendor": "Acme Inc", "city": "Bern", "labels": "ui"}))
	r.fails(flow.CodeDrift, `did not take the option`)(r.tryReplay(flow.Params{"vendor": "Stuck", "city": "Bern", "labels": "ui"}))
	r.fails(flow.CodeAmbiguous, `"Paris"`)(r.tryReplay(flow.Params{"vendor": "Acme", "city": "Paris", "labels": "ui"}))
	r.wantReceived("/save", 1)
}

func TestAFieldThatDropsItsValueIsNoticed(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct{ field, want string }{
		"as it is left":    {`onblur="value=''"`, ""},
		"a moment later":   {`oninput="setTimeout(() => value='', 300)"`, ""},
		"another day":      {`onblur="value='05/03/2026'"`, ""},
		"a mask's order":   {`oninput="value=value.replace(/\D/g,'').replace(/(..)(..)/,'$1/$2/')"`, ""},
		"only reformatted": {`onblur="value='Mar 4, 2026'"`, "d=Mar+4%2C+2026"},
		"under its picker": {`onfocus="cal.hidden=false" onblur="cal.hidden=true"`, "d=2026-03-04"},
	} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t)
			r.Page("/", `<form action=/done><label>Day <input name=d `+c.field+`></label><div id=cal hidden style="position:absolute;width:300px;height:99px">March</div>
				<p><button>Go</button></form>`)
			r.Page("/done", "Done")
			const steps = `steps: [type "2026-03-04" into "Day", click "Go"]`
			if c.want == "" {
				r.fails(flow.CodeDrift, "did not keep what was typed")(r.tryLearn(steps))
				r.wantReceived("/done", 0)
				return
			}
			r.learn(steps)
			r.wantReceived("/done", 2)
			r.wantLast("/done", c.want)
		})
	}
}

func TestPlainTextDoesNotStandInForAControl(t *testing.T) {
	r := newRig(t)
	r.Page("/", `<a href=/done>Reports</a>`)
	r.Page("/done", "Done")
	r.learn(`steps: [click "Reports"]`)
	r.Page("/", `<h2 onmousedown="fetch('/wrong')">Reports</h2>`)
	r.fails(flow.CodeDrift, "no named controls")(r.tryReplay(nil))
	r.wantReceived("/wrong", 0)
	r.Page("/", `<h2>Reports</h2>`)
	r.fails(flow.CodeDrift, "changed nothing")(r.tryLearn(`steps: [click "Reports"]`))
}
