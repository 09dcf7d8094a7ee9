package engine_test

import (
	"context"
	"errors"
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/rote/rote/engine"
	"github.com/rote/rote/flow"
	"github.com/rote/rote/internal/testkit"
)

// touches reports each control that is clicked or typed into, in any pass.
const touches = `<script>for (const kind of ['click', 'input']) addEventListener(kind, e => {
	const el = e.target.closest('[data-is]'); if (el) fetch('/touched?' + el.dataset.is, {keepalive: true}) }, true)</script>`

const (
	codeField = `<label>Code <input name=code id=code data-testid=code-input data-is=code></label>`
	qtyField  = `<label>Quantity <input name=qty id=qty data-is=qty></label>`
	saveOrder = `<button id=save data-is=save>Save</button>`
	orderFlow = `
params: {code: {type: string, example: A-100}, qty: {type: integer, example: 12}}
steps:
  - type {{code}} into "Code"
  - type {{qty}} into "Quantity"
  - click "Save"
  - confirm "Order saved"
`
)

var anOrder = flow.Params{"code": "B-277", "qty": 31}

func (r *rig) orderForm(controls ...string) {
	r.Page("/", touches+`<h1>New order</h1><form method=post action=/orders>`+strings.Join(controls, "")+`</form>`)
}

// orderRig has learned to enter an order.
func orderRig(t *testing.T, policy string) *rig {
	r := newRig(t)
	r.orderForm(codeField, qtyField, saveOrder)
	r.Page("/orders", `<p>Order saved.</p>`)
	r.learn("on_drift: " + policy + orderFlow)
	return r
}

// wantOrders checks that the site has received n orders, each of them right.
func (r *rig) wantOrders(n int) {
	r.t.Helper()
	for _, got := range r.wantReceived("/orders", n) {
		if got.Form().Get("code") != "B-277" || got.Form().Get("qty") != "31" || got.Form().Get("coupon") != "" {
			r.t.Errorf("the site received %s", got.Body)
		}
	}
}

func (r *rig) wantUntouched(control string) {
	r.t.Helper()
	if slices.ContainsFunc(r.Received("/touched"), func(got testkit.Request) bool { return got.Query == control }) {
		r.t.Errorf("%s was touched", control)
	}
}

// wantMends checks a repair's mends, each given as its kind and what it has become.
func (r *rig) wantMends(result engine.Result, want ...string) *flow.Repair {
	r.t.Helper()
	if result.Repair == nil {
		r.t.Fatalf("no repair was made: %+v", r.events[max(0, len(r.events)-3):])
	}
	var got []string
	for _, m := range result.Repair.Mends {
		got = append(got, string(m.Kind)+": "+m.After)
	}
	if !slices.Equal(got, want) {
		r.t.Fatalf("the mends are %q, want %q", got, want)
	}
	return result.Repair
}

// refused replays, and checks that the run failed with the code and made no repair.
func (r *rig) refused(params flow.Params, code flow.Code, texts ...string) {
	r.t.Helper()
	result, err := r.tryReplay(params)
	if r.fails(code, texts...)(result, err); result.Repair != nil {
		r.t.Fatalf("it made a repair: %+v", result.Repair.Mends)
	}
}

// proposes replays, and checks that the run failed with the code and made a repair.
func (r *rig) proposes(params flow.Params, code flow.Code, mends ...string) *flow.Repair {
	r.t.Helper()
	result, err := r.tryReplay(params)
	r.fails(code, "A repair was found")(result, err)
	return r.wantMends(result, mends...)
}

func TestCosmeticChangeNeedsNoRepair(t *testing.T) {
	r := orderRig(t, "repair")
	r.Page("/", `<div class=banner>We have a new look</div><h1>New order</h1><div><form method=post action=/orders><div class=x>
		<div><label for=f-q>Quantity</label><input name=qty id=f-q></div><div><label for=f-c>Code</label><input name=code id=f-c data-testid=other></div>
		</div><span><button class=primary>Save</button></span></form></div>`)
	r.events = nil
	if result := r.replay(anOrder); result.Repair != nil {
		t.Errorf("it made a repair: %+v", result.Repair.Mends)
	}
	r.wantOrders(1)
	i := slices.IndexFunc(r.events, func(e flow.Event) bool { return e.Step == 1 })
	if why := r.events[i].Why; !strings.Contains(why, `the same field name, "code"`) {
		t.Errorf("the log explains the choice as %q", why)
	}
}

func TestARenamedFieldIsToldFromALookAlike(t *testing.T) {
	r := orderRig(t, "repair")
	for n, labels := range [][2]string{{"Coupon code", "Reference"}, {"Code", "Product code"}} {
		r.orderForm(`<label>`+labels[0]+` <input data-is=coupon></label><label>`+labels[1]+` <input name=code></label>`, qtyField, saveOrder)
		r.wantMends(r.replay(anOrder), `control: type {{code}} into "`+labels[1]+`"`)
		r.wantOrders(n + 1)
	}
	r.orderForm(`<label>Coupon code <input name=coupon data-is=coupon></label>`, qtyField, saveOrder)
	r.refused(anOrder, flow.CodeDrift)
	r.orderForm(`<label>Quantity <input name=code data-is=coupon></label><label>Code <input name=qty data-is=coupon></label>`, saveOrder)
	r.refused(anOrder, flow.CodeDrift)
	r.wantUntouched("coupon")
	r.wantOrders(2)
}

func TestALookAlikeInTheTargetsPlaceIsNotClicked(t *testing.T) {
	r := orderRig(t, "repair")
	for _, button := range []string{`id=save>Save as draft`, `>Save and send`, `id=save>Delete`, `>Continue`} {
		r.orderForm(codeField, qtyField, `<button data-is=other `+button+`</button>`)
		r.refused(anOrder, flow.CodeDrift, `step 3, click "Save"`)
	}
	r.wantUntouched("other")
	r.wantOrders(0)
}

func TestAProposalIsTheSameForTheSameDriftAndEndsIt(t *testing.T) {
	r := orderRig(t, "propose")
	redesign := func(id string) {
		r.orderForm(codeField, `<label>Qty <input name=qty id=`+id+`></label><button>Submit order</button>`)
	}
	redesign("abc")
	r.events = nil
	repair := r.proposes(anOrder, flow.CodeDrift, `control: type {{qty}} into "Qty"`, `control: click "Submit order"`)
	if m := repair.Mends[1]; m.Step != 3 || m.Was != 3 || m.Before != `click "Save"` || repair.Waits != "" || len(repair.Writes) != 1 || repair.Writes[0].State != flow.WriteHeld {
		t.Errorf("the repair is %+v", repair)
	}
	if !slices.ContainsFunc(r.events, func(e flow.Event) bool { return e.Trial && e.Step == 3 && e.Outcome == "done" }) {
		t.Error("the log lacks the trial")
	}
	r.wantOrders(0)
	r.wantJournal("")

	redesign("xyz")
	in := r.input(anOrder)
	in.Known = []flow.Repair{*repair}
	if result, _ := r.engine.Canary(t.Context(), r.version, in); result.Repair == nil || result.Repair.Version.Digest() != repair.Version.Digest() {
		t.Errorf("the same drift gave %+v", result.Repair)
	}
	r.version = repair.Version
	if result, err := r.engine.Canary(t.Context(), r.version, r.input(nil)); err != nil || result.Repair != nil {
		t.Errorf("the canary found %+v, %v", result.Repair, err)
	}
	r.wantOrders(0)
	if result := r.replay(anOrder); result.Repair != nil {
		t.Error("the approved repair needed another")
	}
	r.wantOrders(1)
}

func TestARepairIsUsedOnlyWithLeave(t *testing.T) {
	r := orderRig(t, "repair")
	r.orderForm(codeField, `<label>Qty <input name=qty></label>`, saveOrder)
	in := r.input(anOrder)
	in.Adopt = func(context.Context, flow.Repair) error { return flow.Errorf(flow.CodeNotApproved, "it was rejected.") }
	r.fails(flow.CodeDrift, "it was rejected")(r.engine.Replay(t.Context(), r.version, in))

	r.orderForm(codeField, qtyField, saveOrder)
	r.learn("on_drift: refuse" + orderFlow)
	r.orderForm(codeField, `<label>Qty <input name=qty></label>`, saveOrder)
	r.refused(anOrder, flow.CodeDrift)
	r.wantOrders(0)
}

func TestAChangedWriteWaitsForApproval(t *testing.T) {
	r := orderRig(t, "repair")
	r.orderForm(codeField, `<label>Qty <input name=qty></label><input type=hidden name=express value=yes>`, saveOrder)
	repair := r.proposes(anOrder, flow.CodeDrift, `control: type {{qty}} into "Qty"`, `write: click "Save"`)
	if d := repair.Writes[0].Differences; !strings.Contains(repair.Waits, "shape") || len(d) != 1 || d[0].Field != "express" {
		t.Errorf("it waits since %q, with the differences %v", repair.Waits, d)
	}
	r.wantOrders(0)
	approved := r.version
	r.version = repair.Version
	r.replay(anOrder)
	r.wantOrders(1)

	// A write that has lost a value is a wrong one, and no approver is asked to take it.
	r.version = approved
	r.orderForm(codeField, `<label>Quantity <input id=qty></label><input type=hidden name=qty value=1>`, saveOrder)
	r.refused(anOrder, flow.CodeUnapprovedWrite)
	r.wantOrders(1)
}

// reviewPage repeats an order, with a text and a button that sends it.
func (r *rig) reviewPage(text string) {
	r.Handle("/review", func(w http.ResponseWriter, req *http.Request) {
		code, qty := req.FormValue("code"), req.FormValue("qty")
		gift := ""
		if req.Form.Has("gift") {
			gift = `<input type=hidden name=gift value=no>`
		}
		testkit.HTML(w, `<h1>Your order</h1><p>`+text+`</p><p>`+code+`</p><form method=post action=/orders>`+gift+`<input type=hidden name=code value=`+code+`>
			<input type=hidden name=qty value=`+qty+`><a href=/>Back</a><button>Confirm</button></form>`)
	})
}

func TestAConfirmationPageIsAddedAsAStep(t *testing.T) {
	r := orderRig(t, "repair")
	r.Page("/", `<h1>New order</h1><form action=/review>`+codeField+qtyField+saveOrder+`</form>`)
	r.reviewPage("Please check it.")
	repair := r.wantMends(r.replay(anOrder), `pass: click "Confirm"`)
	if m := repair.Mends[0]; m.Step != 4 || m.Was != 0 {
		t.Errorf("the mend is %+v", m)
	}
	r.wantOrders(1)
	r.wantJournal("sent confirmed")

	r.reviewPage("This is a duplicate of an earlier order.")
	r.refused(anOrder, flow.CodeUnapprovedWrite)
	r.version = repair.Version
	r.refused(anOrder, flow.CodeCheckFailed, "duplicate")
	r.wantOrders(1)
}

func TestAReviewPageByPostWaitsForApproval(t *testing.T) {
	r := orderRig(t, "repair")
	r.Page("/", `<h1>New order</h1><form method=post action=/review>`+codeField+qtyField+saveOrder+`</form>`)
	r.reviewPage("Please check it.")
	r.version = r.proposes(anOrder, flow.CodeUnapprovedWrite, `rule: reads: POST /review`).Version
	r.wantReceived("/review", 0)
	r.wantMends(r.replay(anOrder), `pass: click "Confirm"`)
	r.wantOrders(1)

	// A write that has moved to a GET is not let through to see where it leads.
	r.Page("/", `<h1>New order</h1><form action=/orders/store>`+codeField+qtyField+saveOrder+`</form>`)
	r.refused(anOrder, flow.CodeUnapprovedWrite)
	r.wantReceived("/orders/store", 0)
	r.Page("/", `<h1>New order</h1><form action=/orders/confirm>`+codeField+qtyField+saveOrder+`</form>`)
	r.proposes(anOrder, flow.CodeUnapprovedWrite, `rule: reads: GET /orders/confirm`)
	r.wantReceived("/orders/confirm", 0)
}

func TestOneApprovalCoversAReviewPageAndItsNewField(t *testing.T) {
	r := orderRig(t, "repair")
	r.reviewPage("Please check it.")
	r.Page("/", `<h1>New order</h1><form method=post action=/review>`+codeField+qtyField+`<input type=hidden name=gift value=no><button>Review order</button></form>`)
	r.version = r.proposes(anOrder, flow.CodeDrift, `control: click "Review order"`, `rule: reads: POST /review`, `write: click "Review order"`).Version
	r.wantMends(r.replay(anOrder), `pass: click "Confirm"`)
	r.wantOrders(1)
}

func TestAQuestionIsAnsweredOnlyWithAnApproval(t *testing.T) {
	r := orderRig(t, "repair")
	r.orderForm(codeField, qtyField, `<button type=button onclick="ask.showModal()">Save</button><dialog id=ask>Are you sure? <button>Yes</button></dialog>`)
	if repair := r.proposes(anOrder, flow.CodeDrift, `pass: click "Yes"`); repair.Waits == "" {
		t.Error("the repair does not wait")
	}
	r.orderForm(codeField, qtyField, `<button onclick="return confirm('Order ' + code.value + ' now?')">Save</button>`)
	r.version = r.proposes(anOrder, flow.CodeDrift, `pass: accept "Order * now?"`).Version
	r.wantOrders(0)
	r.replay(anOrder)
	r.wantOrders(1)
}

func TestAHiddenControlIsRevealed(t *testing.T) {
	r := orderRig(t, "repair")
	lazy := `<button type=button aria-expanded=false onclick="this.ariaExpanded=true;this.insertAdjacentHTML('afterend','<label>Quantity <input name=qty></label>')">Stock</button>`
	for n, design := range [][2]string{
		{`<details><summary data-is=other>Help</summary>Call us</details><details><summary>Amounts</summary>` + qtyField + `</details>`, `reveal: click "Amounts"`},
		{`<style>li div{display:none}li:hover div,li div:focus-within{display:block}</style><li><a href=/stock data-is=other>Stock</a><div>` + qtyField + `</div></li>`, `reveal: hover over "Stock"`},
		{lazy, `reveal: click "Stock"`},
	} {
		r.orderForm(codeField, saveOrder, design[0])
		r.wantMends(r.replay(anOrder), design[1])
		r.wantOrders(n + 1)
	}
	r.wantUntouched("other")
}

func TestAWrapperWithoutABoxHidesNothing(t *testing.T) {
	r := orderRig(t, "repair")
	r.orderForm(codeField, qtyField, `<a href=# data-is=import>Import</a><div style="display: contents"><a href=# onclick="this.closest('form').submit()">Save changes</a><i title=Save></i></div>`)
	r.replay(anOrder)
	r.wantOrders(1)
	r.wantUntouched("import")
}

func TestANoticeIsPassedWhenItIsThere(t *testing.T) {
	r := orderRig(t, "repair")
	form := `<h1>New order</h1><form method=post action=/orders>` + codeField + qtyField + saveOrder + `</form>`
	r.Page("/form", form)
	r.Page("/", `<h1>What is new</h1><p>Orders are faster now.</p><a href=/form>Continue to the portal</a>`)
	approved := r.version
	r.version = r.wantMends(r.replay(anOrder), `pass: click "Continue to the portal"`).Version
	r.Page("/", form)
	if result := r.replay(anOrder); result.Repair != nil {
		t.Error("the repair needed another once the notice had gone")
	}
	r.wantOrders(2)

	r.version = approved
	r.Page("/", form+`<dialog id=d><h2>Maintenance on Sunday</h2><a href=/more>Read more</a><button onclick=d.close()>Continue</button></dialog><script>d.showModal()</script>`)
	r.wantMends(r.replay(anOrder), `pass: click "Continue"`)
	r.Page("/", touches+`<h1>Discard the open order?</h1><p>Are you sure?</p><a href=/form data-is=other>Continue</a>`)
	r.refused(anOrder, flow.CodeDrift)
	r.Page("/", touches+`<h1>Customer not found</h1><a href=/form data-is=other>Go to the start page</a>`)
	r.refused(anOrder, flow.CodeDrift)
	r.Page("/", touches+form+`<dialog id=d>Replace the record <button data-is=other>Continue</button></dialog><script>d.showModal()</script>`)
	r.refused(anOrder, flow.CodeDrift)
	r.wantUntouched("other")
	r.wantOrders(3)
}

func TestReorderedPagesAreFollowed(t *testing.T) {
	r := newRig(t)
	size := `<label>Size <select name=size><option value=s>Small<option value=l>Large</select></label>`
	wizard := func(first, second string) {
		r.orderForm(`<div id=one>`+first+`<button type=button onclick="one.hidden=true;two.hidden=false">Next</button></div><div id=two hidden>`, second, saveOrder, `</div>`)
	}
	wizard(codeField, qtyField+size)
	r.Page("/orders", `Order saved`)
	r.learn(`on_drift: repair
params: {code: {type: string, example: A-100}, qty: {type: integer, example: 12}, size: {type: string, example: Small, default: Large}}
steps: ['type {{code}} into "Code"', 'click "Next"', 'type {{qty}} into "Quantity"', 'select {{size}} in "Size"', 'click "Save"', 'confirm "Order saved"']`)
	wizard(qtyField+size, codeField)
	r.wantMends(r.replay(anOrder), `order: type {{qty}} into "Quantity"`, `order: select {{size}} in "Size"`, `order: click "Next"`)
	wizard(codeField+size, qtyField)
	r.wantMends(r.replay(anOrder), `order: select {{size}} in "Size"`)
	r.wantOrders(2)
	for _, got := range r.Received("/orders") {
		if got.Form().Get("size") != "l" {
			t.Errorf("the site received %s", got.Body)
		}
	}
}

func TestWhatFollowsAWriteIsMendedWithoutSendingItAgain(t *testing.T) {
	r := newRig(t)
	r.impatient()
	r.orderForm(codeField, qtyField, saveOrder)
	r.learn("on_drift: repair" + orderFlow + "extract: {reference: {label: Reference}}")
	r.Page("/orders", `<p>Your order 4411 has been recorded.</p><dl><dt>Ref. no.<dd>R-7</dl>`)
	result := r.replay(anOrder)
	r.wantData(result, `{"reference":"R-7"}`)
	r.wantMends(result, `anchor: confirm "Your order * has been recorded"`, `anchor: reference: the string labelled "Ref. no." (definition)`)
	r.wantJournal("sent confirmed")

	r.Page("/orders", `<h1>Saved orders</h1><p>Your order will be recorded.</p><p>0 orders stored.</p><button>Save order</button>`)
	r.refused(anOrder, flow.CodeWriteUnconfirmed)
	r.wantOrders(2)
}

type planner func(engine.Task) (int, string, error)

func (p planner) Pick(_ context.Context, task engine.Task) (int, string, error) { return p(task) }

func TestAPlannerIsTheLastRung(t *testing.T) {
	r := orderRig(t, "repair")
	r.orderForm(codeField, qtyField, `<button type=button>Delete</button><button>Speichern</button>`)
	in := r.input(anOrder)
	in.Planner = planner(func(task engine.Task) (int, string, error) {
		if slices.ContainsFunc(task.Offers, func(o engine.Offer) bool { return !o.Detour && strings.Contains(o.Control, "Delete") }) {
			return -1, "", errors.New("a control with a veto was offered")
		}
		return slices.IndexFunc(task.Offers, func(o engine.Offer) bool { return strings.Contains(o.Control, "Speichern") }), "It is German for save.", nil
	})
	result, err := r.engine.Replay(t.Context(), r.version, in)
	if m := r.wantMends(result, `control: click "Speichern"`).Mends[0]; err != nil || !strings.Contains(m.Evidence, "German") {
		t.Errorf("got %v, with the evidence %q", err, m.Evidence)
	}
	r.wantOrders(1)
}
