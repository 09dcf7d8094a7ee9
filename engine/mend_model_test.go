package engine_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/rote/rote/engine"
	"github.com/rote/rote/flow"
)

func offer(n int) string { return fmt.Sprintf(`{"reason": "r", "offer": %d}`, n) }

// repairWith replays with models, and returns the repair.
func (r *rig) repairWith(models engine.Models, params flow.Params, code flow.Code) *flow.Repair {
	r.t.Helper()
	in := r.input(params)
	in.Models = models
	result, err := r.engine.Replay(r.t.Context(), r.version, in)
	if flow.CodeOf(err) != code {
		r.t.Fatalf("got %q (%v), want %q", flow.CodeOf(err), err, code)
	}
	return result.Repair
}

func (r *rig) wantChanges(repair *flow.Repair, want ...string) {
	r.t.Helper()
	if repair == nil {
		r.t.Fatalf("there is no repair: %+v", r.events[len(r.events)-1])
	}
	var got []string
	for _, m := range repair.Mends {
		got = append(got, fmt.Sprintf("%s: %s > %s", m.Kind, m.Before, m.After))
	}
	if strings.Join(got, "\n") != strings.Join(want, "\n") {
		r.t.Fatalf("the mends are\n%s", strings.Join(got, "\n"))
	}
}

func TestAModelGroundsOneStepUnderThePolicy(t *testing.T) {
	r := orderRig(t, "repair")
	r.Page("/", `<form method=post action=/orders onsubmit="code.value = this.querySelector('.a').value"><input type=hidden name=code>
		<label>Zork <input class=a></label>`+qtyField+saveOrder+`</form>`)
	if repair := r.repairWith(engine.Models{Fast: script(t), NoRepairs: true}, anOrder, flow.CodeDrift); repair != nil {
		t.Fatalf("no model was to be asked, and the repair is %+v", repair)
	}
	r.wantChanges(r.repairWith(engine.Models{Fast: script(t, offer(77), offer(0)), Strong: script(t, offer(1))}, anOrder, ""), `control: type {{code}} into "Code" > type {{code}} into "Zork"`)
	r.wantOrders(1)
}

func TestAModelPlansTheTailAnewAndThatWaitsForApproval(t *testing.T) {
	r := orderRig(t, "repair")
	r.Page("/", `<h1>Desk</h1><a href=/sales>Sales</a>`)
	r.Page("/sales", `<a href=/new>Begin</a>`)
	r.Page("/new", `<form method=post action=/orders>`+codeField+qtyField+`<button>Commit</button></form>`)
	m := script(t, offer(0), `click "Sales"`, `click "Begin"`, `type "Quantity" = 31`, `type "Code" = B-277`, `click "Commit"`, ruled("goal", "none", ""))
	repair := r.repairWith(engine.Models{Fast: m}, anOrder, flow.CodeDrift)
	r.wantChanges(repair, `replan:  > click "Sales"`, `replan:  > click "Begin"`, `replan: click "Save" > click "Commit"`)
	if r.wantOrders(0); repair.Waits == "" || len(repair.Writes) != 1 || len(repair.Writes[0].Differences) > 0 {
		t.Fatalf("the repair is %+v", repair)
	}
	in := r.input(anOrder)
	in.Known, in.Models.Fast = []flow.Repair{*repair}, m
	if again, _ := r.engine.Replay(t.Context(), r.version, in); again.Repair == nil || again.Repair.Version.Digest() != repair.Version.Digest() {
		t.Errorf("the same drift gave %+v", again.Repair)
	}
	r.version = repair.Version
	r.replay(anOrder)
	r.wantOrders(1)
}

func TestAModelLearnsAFlowAnewIfItsTailLeadsNowhere(t *testing.T) {
	r := shop(t)
	r.learn("on_drift: repair\ngoal: Get the total\nsteps: [click \"Orders\"]\nextract: {total: {ask: the total, label: Total, type: integer}}")
	r.Page("/orders", `<h1>This page has been retired</h1>`)
	r.Page("/totals", `<dl><dt>Zork<dd>57</dl>`)
	m := script(t, `abstain`, `click "Help"`, `click "Figures"`, `finish`, answerOf("value", "total:integer", "57"), `{"reason": "r", "source": "candidate", "candidate": 1}`)
	repair := r.repairWith(engine.Models{Fast: m}, nil, flow.CodeDrift)
	if repair == nil || repair.Waits == "" || string(repair.Data) != `{"total":57}` {
		t.Fatalf("the repair is %+v: %+v", repair, r.events[len(r.events)-1])
	}
	r.version = repair.Version
	r.wantData(r.replay(nil), `{"total":57}`)
}

func TestNoModelPlansAroundAGuardOrAMissingRecord(t *testing.T) {
	r := shop(t)
	r.learn("on_drift: propose\nparams: {page: {example: Orders}}\nsteps:\n- click {{page}}\n- click \"Help\"\n- expect \"Figures\"\n- click \"Figures\"\n" + totalOnPage)
	r.Page("/orders", `<h1>Orders</h1>`)
	if repair := r.repairWith(engine.Models{Fast: script(t)}, flow.Params{"page": "Orders"}, flow.CodeDrift); repair != nil || !strings.Contains(r.events[len(r.events)-1].Why, "guard") {
		t.Errorf("the repair is %+v: %+v", repair, r.events[len(r.events)-1])
	}
	if repair := r.repairWith(engine.Models{Fast: script(t)}, flow.Params{"page": "Returns"}, flow.CodeDrift); repair != nil {
		t.Errorf("the repair is %+v", repair)
	}
}
