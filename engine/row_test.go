package engine_test

import (
	"encoding/json"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/rote/rote/flow"
	"github.com/rote/rote/internal/testkit"
)

// order is a record. Its id is the site's own, and its number the key that a person knows.
type order struct {
	ID     int    `json:"id"`
	Number string `json:"number"`
	Items  string `json:"items"`
	Closed bool   `json:"closed"`
}

const cancelFlow = `params: {n: {example: "104"}}
steps: ['click "Cancel" in the row {{n}}', confirm "Done"]`

// layout draws orders. In its row, ID, NUMBER and ITEMS are an order's, and what is between « and » is left out once that is closed.
type layout struct{ before, row, after string }

func (l layout) draw(notice string, orders ...order) string {
	var page strings.Builder
	for _, o := range orders {
		start, rest, _ := strings.Cut(l.row, "«")
		control, end, _ := strings.Cut(rest, "»")
		if o.Closed {
			control = ""
		}
		page.WriteString(strings.NewReplacer("ID", fmt.Sprint(o.ID), "NUMBER", o.Number, "ITEMS", o.Items).Replace(start + control + end))
	}
	return `<div id=app><p id=m>` + notice + `</p>` + l.before + page.String() + l.after +
		`</div><script>const cancel = id => fetch('/cancel', {method: 'POST', body: JSON.stringify({id})}).then(() => m.textContent = 'Done')</script>`
}

var layouts = map[string]layout{
	"table": {`<table><tr><th>Items<th>Order<th>`,
		`<tr><td>ITEMS<td>NUMBER<td>«<form method=post action=/cancel><input type=hidden name=id value=ID><button>Cancel</button></form>»`, `</table>`},
	"grid": {`<div role=grid><div role=row><span role=columnheader>Order</span> <span role=columnheader>Items</span> <span role=columnheader></span></div>`,
		`<div role=row id=row-ID><span role=gridcell>NUMBER</span> <span role=gridcell>ITEMS</span> <span role=gridcell>«<button onclick="cancel(+this.closest('[id]').id.slice(4))">Cancel</button>»</span></div>`, `</div>`},
	"list": {`<ul>`, `<li>Order NUMBER with ITEMS items <ul><li>«<a href="/cancel?id=ID">Cancel</a>»</ul></li>`, `</ul>`},
	"cards": {`<div class=deck>`, `<div class="col"><div class="box"><div class=row><h3>#NUMBER</h3></div>
		<div class=row><span>ITEMS</span> «<button onclick="cancel(ID)">Cancel</button>»</div></div></div>`, `</div>`},
	"bare blocks": {`<div>`, `<div><span>NUMBER</span> <span>ITEMS</span> «<button data-order=ID onclick="cancel(+this.dataset.order)">Cancel</button>»</div>`, `</div>`},
}

func TestTheRecordIsFoundByItsKey(t *testing.T) {
	t.Parallel()
	for name, l := range layouts {
		t.Run(name, func(t *testing.T) {
			r := newRig(t)
			r.Page("/cancel", "Done")
			r.Page("/", l.draw("", order{1, "1042", "2", false}, order{2, "104", "5", false}, order{3, "105", "9", false}))
			r.learn(cancelFlow)
			cancels := func(key string, id int, orders ...order) {
				t.Helper()
				r.Page("/", l.draw("", orders...))
				r.replay(flow.Params{"n": key})
				got := r.Received("/cancel")
				if last := got[len(got)-1]; !strings.HasSuffix(strings.TrimSuffix(last.Body+last.Query, "}"), fmt.Sprint(id)) {
					t.Errorf("for %s the site got %v, want id %d", key, last, id)
				}
			}
			cancels("104", 73, order{71, "104-B", "1", false}, order{72, "1042", "104", false}, order{73, "104", "3", false})
			cancels("1042", 84, order{84, "1042", "1", false})
			r.wantReceived("/cancel", 2)

			refuses := func(code flow.Code, notice string, orders ...order) {
				t.Helper()
				r.Page("/", l.draw(notice, orders...))
				r.fails(code)(r.tryReplay(flow.Params{"n": "104"}))
			}
			refuses(flow.CodeRecordNotFound, "Order 104 was cancelled", order{1, "1042", "2", false})
			refuses(flow.CodeRecordNotFound, "104", order{1, "105", "104", false}, order{2, "2104", "1", true})
			refuses(flow.CodeAmbiguous, "", order{1, "104", "2", false}, order{2, "104", "2", false})
			r.Page("/", l.draw("", order{1, "104", "2", true}, order{2, "105", "2", false}))
			if _, err := r.tryReplay(flow.Params{"n": "104"}); flow.CodeOf(err) != flow.CodeDrift && flow.CodeOf(err) != flow.CodeRecordNotFound {
				t.Errorf("a row with no such control gave %v", err)
			}
			r.wantReceived("/cancel", 2)
		})
	}
}

func TestAKeyIsNotAPartOfAnotherRecord(t *testing.T) {
	t.Parallel()
	const button = `<button onclick="cancel(ID)">Cancel</button>`
	for name, c := range map[string]struct {
		layout
		key, other string
		impostor   order
	}{
		"a longer name":   {layout{`<table><tr><th>Vendor<th>`, `<tr><td>NUMBER <small>(DE)</small><td>` + button, `</table>`}, "Acme", "Birch", order{Number: "Acme Holdings"}},
		"in one text":     {layout{`<ul>`, `<li>NUMBER (DE) ` + button, `</ul>`}, "Acme", "Birch", order{Number: "Acme Holdings"}},
		"a stressed part": {layout{`<ul>`, `<li><p>NUMBER</p>` + button, `</ul>`}, "Acme", "Birch", order{Number: "<em>Acme</em> Holdings"}},
		"one more badge":  {layout{`<ul>`, `<li><span>NUMBER</span> <span>ITEMS</span> ` + button, `</ul>`}, "104", "105", order{Number: "200", Items: "104</span> <span class=badge>Urgent"}},
	} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t)
			r.Page("/cancel", "")
			r.Page("/", c.draw("", order{11, c.key, "1", false}, order{12, c.other, "2", false}))
			r.learn(strings.Replace(cancelFlow, "104", c.key, 1))
			r.Page("/", c.draw("", c.impostor, order{12, c.other, "2</span> <span class=badge>Urgent", false}))
			r.fails(flow.CodeRecordNotFound)(r.tryReplay(flow.Params{"n": c.key}))
			r.replay(flow.Params{"n": c.other})
			r.wantReceived("/cancel", 1)
		})
	}
}

func TestARowsFormMayNotChangeWhatItDoes(t *testing.T) {
	r := newRig(t)
	page := func(hidden string) {
		l := layouts["table"]
		l.row = strings.Replace(l.row, "<button>", strings.NewReplacer("(", "<input type=hidden name=", ":", " value=", ")", ">").Replace(hidden)+"<button>", 1)
		r.Page("/", l.draw("", order{10, "103", "1", true}, order{11, "104", "1", false}, order{12, "105", "1", false}))
	}
	page("(action:cancel)(fee:0)(vendor_id:7)")
	r.Page("/cancel", "Done")
	r.learn(cancelFlow)
	page("(action:delete)(fee:50)(vendor_id:7)")
	r.fails(flow.CodeUnapprovedWrite, `action: expected "cancel"`, `fee: expected "0"`)(r.tryReplay(flow.Params{"n": "104"}))
	page("(action:cancel)(fee:0)(vendor_id:8)")
	r.replay(flow.Params{"n": "105"})
	r.wantReceived("/cancel", 1)
}

func TestAWriteForAnotherRecordIsBlocked(t *testing.T) {
	r := newRig(t)
	l := layouts["bare blocks"]
	orders := []order{{11, "104", "1", false}, {12, "105", "1", false}}
	r.Page("/", l.draw("", orders...))
	r.Page("/cancel", "")
	// A key that is written out is a key all the same.
	if got := sources(r.learn(`steps: [click "Cancel" in the row "104", confirm "Done"]`).Writes[0]); got != "id=record" {
		t.Errorf("the write has %s", got)
	}
	l.row = strings.Replace(l.row, "+this.dataset.order", "12", 1)
	r.Page("/", l.draw("", orders...))
	r.fails(flow.CodeUnapprovedWrite, `id: expected "11"`, `got "12"`)(r.tryReplay(nil))
	r.wantReceived("/cancel", 0)
}

func TestCheckedRowsAreSentInAnyOrder(t *testing.T) {
	r := newRig(t)
	l := layout{`<table><tr><th><input type=checkbox><th>Order`, `<tr><td><input type=checkbox value=ID><td>NUMBER`,
		`</table><button onclick="cancel([...document.querySelectorAll('td :checked')].map(c => c.value).join())">Cancel</button>`}
	r.Page("/", l.draw("", order{ID: 11, Number: "A"}, order{ID: 12, Number: "B"}, order{ID: 13, Number: "C"}))
	r.Page("/cancel", "")
	r.learn(`params: {a: {example: A}, b: {example: B}}
steps: ['check the row {{a}}', 'check the row {{b}}', click "Cancel", confirm "Done"]`)
	r.replay(flow.Params{"a": "C", "b": "A"})
	r.Page("/", strings.Replace(l.draw("", order{ID: 11, Number: "A"}, order{ID: 12, Number: "B"}, order{ID: 13, Number: "C"}), "value=12", "value=12 checked", 1))
	r.fails(flow.CodeUnapprovedWrite, "checked rows")(r.tryReplay(flow.Params{"a": "C", "b": "A"}))
	if got := r.wantReceived("/cancel", 1)[0].Body; got != `{"id":"11,13"}` {
		t.Errorf("the site got %s", got)
	}
}

func TestARecordsIdMayBeOnlyInTheDataThatThePageFetched(t *testing.T) {
	r := newRig(t)
	serve := func(offset int, orders ...order) {
		r.JSON("/orders", func() string { return string(testkit.Must(json.Marshal(map[string]any{"items": orders}))) })
		r.Page("/", layout{before: `<ul id=u></ul>`}.draw("")+fmt.Sprintf(`<script>fetch('/orders').then(r => r.json()).then(({items}) => items.forEach(o => {
			u.insertAdjacentHTML('beforeend', '<li><b>' + o.number + '</b> <button>Cancel</button>'); u.lastChild.lastChild.onclick = () => cancel(o.id + %d) }))</script>`, offset))
	}
	serve(0, order{ID: 1, Number: "104"}, order{ID: 2, Number: "105"})
	r.Page("/cancel", "")
	r.learn(cancelFlow)
	serve(0, order{ID: 8, Number: "7"}, order{ID: 9, Number: "6"})
	r.replay(flow.Params{"n": "6"})
	serve(-1, order{ID: 8, Number: "7"}, order{ID: 9, Number: "6"})
	r.fails(flow.CodeUnapprovedWrite, `items[number="{{n}}"].id`)(r.tryReplay(flow.Params{"n": "6"}))
	if got := r.wantReceived("/cancel", 1)[0].Body; got != `{"id":9}` {
		t.Errorf("the site got %s", got)
	}
}

func TestAnotherRecordsFormKeepsItsOwnValues(t *testing.T) {
	r := newRig(t)
	for id, name := range map[int]string{31: "Acme", 47: "Birch"} {
		r.Page(fmt.Sprint("/customers/", id, "/update"), "Done")
		r.Page("/"+name, fmt.Sprintf(`<form method=post action=/customers/%[1]d/update><input type=hidden name=owner value=%[1]d0>
			<input name=city value="%[2]s Town"><label>Phone <input name=phone value=1></label><button>Save</button></form>`, id, name))
	}
	r.Page("/", "Home")
	r.learn(`params: {name: {example: Acme}, phone: {example: "555 0100"}}
steps: ['open /{{name}}', 'type {{phone}} into "Phone"', click "Save", confirm "Done"]`)
	r.replay(flow.Params{"name": "Birch", "phone": "555 0199"})
	if got := r.wantReceived("/customers/47/update", 1)[0].Body; got != "owner=470&city=Birch+Town&phone=555+0199" {
		t.Errorf("the site got %s", got)
	}
}

func TestAnEditorMayPostWhatItFetched(t *testing.T) {
	r := newRig(t)
	serve := func(document, tamper string) {
		r.Handle("/doc", func(w http.ResponseWriter, _ *http.Request) { _, _ = w.Write([]byte(document)) })
		r.Page("/", scripted(`doc.lines.push({text: a.value}); `+tamper+`; fetch('/save', {method: 'PUT', body: JSON.stringify(doc)}).then(saved)`)+
			`<script>let doc; fetch('/doc').then(r => r.json()).then(d => doc = d.data)</script>`)
	}
	serve(`{"data": {"title": "Plan", "rev": 1, "lines": [{"text": "one"}]}}`, "")
	r.Page("/save", "")
	learned := r.learn("params: {text: {example: Hello}}\nsteps: ['type {{text}} into \"Amount\"', click \"Save\", confirm \"Invoice saved\"]")
	if got := sources(learned.Writes[0]); got != "lines[1].text=parameter the rest=fetched" {
		t.Errorf("the write has %s", got)
	}
	const later = `{"data": {"title": "Other", "rev": 9.0, "owner": null, "lines": [{"text": "one"}, {"text": "two"}]}}`
	serve(later, "")
	r.replay(flow.Params{"text": "three"})
	serve(later, `doc.title = 'Mine'; delete doc.owner`)
	r.fails(flow.CodeUnapprovedWrite, `title: expected "Other", as fetched, got "Mine"`, "owner: expected")(r.tryReplay(flow.Params{"text": "three"}))
	r.wantReceived("/save", 1)
}

func TestAShortKeyInALongTable(t *testing.T) {
	r := newRig(t)
	var orders []order
	for n := 2500; n > 0; n-- {
		orders = append(orders, order{ID: 9000 + n, Number: fmt.Sprint(n), Items: "11"})
	}
	l := layout{`<table><tr><th>Order<th>Items<th>`, `<tr><td>NUMBER<td>ITEMS<td><a href="/cancel?id=ID">Cancel</a>`, `</table>`}
	r.Page("/", l.draw("", orders[:3]...))
	r.Page("/cancel", "Done")
	r.learn(strings.Replace(cancelFlow, "104", "2499", 1))
	r.Page("/", l.draw("", orders...))
	r.replay(flow.Params{"n": "1"})
	if got := r.wantReceived("/cancel", 1)[0].Query; got != "id=9001" {
		t.Errorf("the site got %s", got)
	}
}

func TestARowThatChangesUnderThePointerIsNotClicked(t *testing.T) {
	r := newRig(t)
	l := layouts["bare blocks"]
	page := l.draw("", order{11, "104", "1", false}, order{12, "105", "1", false})
	r.Page("/", page)
	r.learn(cancelFlow)
	// As a list that reuses its elements does.
	r.Page("/", page+`<script>onmousemove = () => document.querySelector('span').textContent = '106'</script>`)
	r.fails(flow.CodeRecordNotFound)(r.tryReplay(flow.Params{"n": "104"}))
	r.wantReceived("/cancel", 0)
}

func TestAFormThatShowsAnotherRecordIsNotSent(t *testing.T) {
	r := newRig(t)
	page := func(title, opens string) {
		l := layout{`<table><tr><th>Order<th>`, `<tr><td>NUMBER<td><button onclick="edit(ITEMS)">Edit</button>`, `</table><form method=post action=/cancel>
			<p id=t></p><input type=hidden name=id><button>Cancel</button></form><script>const all = [[11, 'SO-1'], [12, 'SO-2'], [13, 'SO-3']];
			const edit = row => { const [id, key] = all[` + opens + `]; document.forms[0].id.value = id; t.textContent = ` + title + ` }</script>`}
		r.Page("/", l.draw("", order{Number: "SO-1", Items: "0"}, order{Number: "SO-2", Items: "1"}, order{Number: "SO-3", Items: "2"}))
	}
	r.Page("/cancel", "Done")
	const file = `params: {n: {example: SO-2}}
steps: ['click "Edit" in the row {{n}}', click "Cancel", confirm "Done"]`
	page("key", "0")
	r.fails(flow.CodeRecordNotFound, `opened the form of "SO-1"`)(r.tryLearn(file))
	page("'Order'", "row")
	r.learn(file)
	if got := fmt.Sprint(r.version.Plan().Warnings); !strings.Contains(got, "Nothing ties the write of step 2") {
		t.Errorf("the warnings are %s", got)
	}
	page("key", "row")
	r.learn(file)
	r.replay(flow.Params{"n": "so-3"})
	page("key", "0")
	r.fails(flow.CodeRecordNotFound, "another record's")(r.tryReplay(flow.Params{"n": "SO-3"}))
	if got := r.wantReceived("/cancel", 1)[0].Body; got != "id=13" || len(r.version.Plan().Warnings) > 0 {
		t.Errorf("the site got %s, and the warnings are %v", got, r.version.Plan().Warnings)
	}
}

func TestARecordsOwnBoxesAndListsAreSentAsTheyAre(t *testing.T) {
	t.Parallel()
	const file = `params: {n: {example: Acme}, limit: {type: number, example: 4321}}
steps: ['click "Edit" in the row {{n}}', 'type {{limit}} into "Amount"', click "Save", confirm "Invoice saved"]
`
	l := layout{`<ul>`, `<li><span>NUMBER</span> <a href="ITEMS">Edit</a>`, `</ul>`}
	t.Run("form", func(t *testing.T) {
		r := newRig(t)
		r.Page("/save", "Invoice saved")
		r.Page("/", l.draw("", order{Number: "Acme", Items: "/a"}, order{Number: "Birch", Items: "/b"}, order{Number: "Cedar", Items: "/c"}, order{Number: "Elm", Items: "/e"}))
		for path, v := range map[string][]string{"/a": {"Acme", "cat=1"}, "/b": {"Birch", "cat=1"}, "/c": {"Cedar", "cat=2", "cat=3"}, "/e": {"Elm", "vip=1"}} {
			boxes := `<input name=name value=` + v[0] + `>`
			for _, box := range []string{"cat=1", "cat=2", "cat=3", "vip=1"} {
				boxes += `<input type=checkbox name=` + strings.Replace(box, "=", " value=", 1) + map[bool]string{true: " checked"}[slices.Contains(v, box)] + ">"
			}
			r.Page(path, strings.Replace(saveForm, "<label>", boxes+"<label>", 1))
		}
		r.learn(file)
		r.replay(flow.Params{"n": "cedar", "limit": 5})
		r.fails(flow.CodeUnapprovedWrite, "`varies: [vip]`")(r.tryReplay(flow.Params{"n": "Elm", "limit": 6}))
		r.adopt(r.watch(flow.Params{"n": "Elm", "limit": 6}, release))
		r.replay(flow.Params{"n": "Acme", "limit": 7})
		if got := fmt.Sprint(r.Unsafe()); got != "[{POST /save  name=Cedar&cat=2&cat=3&amount=5} {POST /save  name=Elm&vip=1&amount=6} {POST /save  name=Acme&cat=1&amount=7}]" {
			t.Errorf("the site got %s", got)
		}
	})
	t.Run("JSON", func(t *testing.T) {
		r := newRig(t)
		r.Page("/save", "")
		r.JSON("/all", func() string {
			return `[{"id": 1, "name": "Acme", "cats": [1], "limit": 0}, {"id": 2, "name": "Birch", "cats": [1], "limit": 0}, {"id": 3, "name": "Cedar", "cats": [2, 3], "limit": 0}]`
		})
		r.Page("/", l.draw("", order{Number: "Acme", Items: "#0"}, order{Number: "Birch", Items: "#1"}, order{Number: "Cedar", Items: "#2"})+strings.Replace(
			scripted(`fetch('/save', {method: 'PUT', body: JSON.stringify({...all[location.hash[1]], limit: +a.value})}).then(saved)`), "<p id=m></p>", "", 1)+
			`<script>let all; fetch('/all').then(r => r.json()).then(got => all = got)</script>`)
		r.learn(file)
		r.replay(flow.Params{"n": "Cedar", "limit": 5})
		if got := r.wantReceived("/save", 1)[0].Body; got != `{"id":3,"name":"Cedar","cats":[2,3],"limit":5}` {
			t.Errorf("the site got %s", got)
		}
	})
}
