package engine_test

import (
	"testing"

	"github.com/rote/rote/flow"
)

// Each page would let a careless step succeed, and then send the wrong thing to /done.
func TestAStepThatOnlySeemsToWorkFails(t *testing.T) {
	t.Parallel()
	const list = `<div role=combobox aria-label=Vendor id=box onclick="menu.hidden=false">None</div>
		<ul id=menu role=listbox hidden onclick="box.textContent = event.target.closest('li').textContent; hidden=true">`
	const cards = `<ul><li id=a onpointerdown="className='held'">Card</ul><p onpointerup="a.className=''">Done</p>`
	for name, c := range map[string]struct {
		page, steps string
		code        flow.Code
		says        string
	}{
		"a section with a number":   {`<h2>Store 12</h2><a href=/done>Close</a>`, `click "Close" in "Store"`, flow.CodeDrift, `in "Store 12"`},
		"a record with a number":    {`<a href=/done>Acme (2)</a>`, `'click {{v}}'`, flow.CodeDrift, "Acme (2)"},
		"an option with a suffix":   {list + `<li role=option>Acme <span style="color:gray">Canada</span></ul>`, `'select {{v}} in "Vendor"'`, flow.CodeDrift, `only "Acme Canada"`},
		"thousands in German":       {`<html lang=de><label>Sum <input></label>`, `'type {{n}} into "Sum"'`, flow.CodeAmbiguous, "decimal comma"},
		"a list that is reset":      {`<label>State <select id=s><option>All<option>Open</select></label><label><input type=checkbox onchange="s.value='All'">Late</label>`, `select "Open" in "State", check "Late"`, flow.CodeDrift, "has undone step 1"},
		"a box that is reset":       {`<label>State <select onchange="b.checked=false"><option>All<option>Open</select></label><label><input type=checkbox id=b>Late</label>`, `check "Late", select "Open" in "State"`, flow.CodeDrift, "has undone step 1"},
		"a text area that is cut":   {`<label>Ids <textarea onblur="value=value.slice(0,2)"></textarea></label>`, `'type {{v}} into "Ids"'`, flow.CodeDrift, "did not keep"},
		"a condition's control":     {``, `{if the control "Drafts" is checked: [uncheck "Drafts"]}`, flow.CodeDrift, "no such control"},
		"a selector that has gone":  {`<ul id=todo><li class=task>One</ul>`, `{"for each t in css=#todo .item, at most 5": ['click {{t}}']}`, flow.CodeDrift, "matches nothing"},
		"a loop with a second page": {`<table><tr><th>Id<tr><td>1</table><button>Next</button>`, `{'for each id in the column "Id", at most 5': [screenshot]}`, flow.CodeIncomplete, "on this page"},
		"a drag that is refused":    {cards, `drag "Card" to "Done"`, flow.CodeDrift, "moved nothing"},
		"a page sent as the file":   {`<a href="data:text/csv,<!-- x --><html>Sign in" download=a.csv>Export</a>`, `download "Export"`, flow.CodeDrift, "web page"},
		"text that nobody sees": {
			`<div hidden=until-found>Paid</div><div style="position:fixed;right:0;transform:translateX(100%)">Paid</div>
			<div style="display:flex;width:99px;overflow:hidden"><p style="min-width:99px">Open<p style="min-width:99px">Paid</div>`,
			`expect "Open", expect "Paid"`, flow.CodeCheckFailed, "step 2",
		},
	} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t)
			r.Page("/", c.page+`<p><a href=/done>Go</a>`)
			r.fails(c.code, c.says)(r.tryLearn("params: {v: {example: Acme}, n: {type: number, example: 1.125}}\nsteps: [" + c.steps + `, click "Go"]`))
			r.wantReceived("/done", 0)
		})
	}
}

func TestWhatOnlySeemsWrongIsTaken(t *testing.T) {
	r := newRig(t)
	r.Page("/", `<html lang=de><form action=/done><h2>Open <span class=badge>3</span></h2><ul id=todo></ul>
		<label>Net <input name=net onblur="value=Number(value.replace(',', '.')).toLocaleString('de', {style: 'currency', currency: 'EUR'})"></label>
		<label><input type=checkbox id=all onchange="one.checked=checked">All</label><label><input type=checkbox id=one name=one onchange="all.checked=false">One</label>
		<table><tr><th>Id<tr><td>1</table><button type=button>Next</button><button>Go</button></form>`)
	r.Page("/done", "Done")
	r.learn(`params: {n: {type: number, example: 1500.5}}
steps:
  - for each t in css=#todo li, at most 5:
      - click {{t}}
  - for each id in the column "Id" on this page, at most 5:
      - expect {{id}}
  - type {{n as decimal comma}} into "Net"
  - check "All"
  - uncheck "One"
  - click "Go" in "Open"`)
	r.wantLast("/done", "net=1.500%2C50%C2%A0%E2%82%AC")
}

func TestThePageAroundAListIsNoRecord(t *testing.T) {
	r := newRig(t)
	r.Page("/", `<div><div><input type=checkbox></div><ul><li><input type=checkbox> Ninth<li><input type=checkbox> Tenth</ul><p><a href=/>First</a> <a href=/>Last</a></div>`)
	r.fails(flow.CodeRecordNotFound)(r.tryLearn(`steps: [check the row "First"]`))
}
