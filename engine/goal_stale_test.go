package engine_test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/rote/rote/engine"
	"github.com/rote/rote/flow"
	"github.com/rote/rote/internal/testkit"
)

func TestADatedLinkIsFollowedByItsDateOrNotAtAll(t *testing.T) {
	r := newRig(t)
	r.Page("/", `<a href=/s/882>December 2026</a> <a href=/s/881>November 2026</a>`)
	r.Page("/s/881", `<dl><dt>Total<dd>41</dl>`)
	r.Page("/s/882", `<dl><dt>Total<dd>57</dl>`)
	if _, err := r.learnAsking(engine.Models{Fast: script(t, `click "November 2026"`, `finish`)}, "goal: Get last month's total\n"+totalOnPage); err != nil {
		t.Fatal(err)
	}
	next, _ := r.replayAsking(nil, askDay.AddDate(0, 1, 0), nil)
	r.wantData(next, `{"total":57}`)

	m := script(t, `click "December 2026"`, `abstain`)
	r.fails(flow.CodeGoalNotReached)(r.learnAsking(engine.Models{Fast: m}, "goal: Get the latest total\n"+totalOnPage))
	m.wantTold("Nothing that lasts")
}

func TestADateThatReadsBothWaysIsNotGuessedAndWhatAModelChoseIsPointedOut(t *testing.T) {
	r := newRig(t)
	r.Page("/", `<a href=/help>Open</a> <a href=/f/7>Open</a>`)
	r.Handle("/f/7", func(w http.ResponseWriter, req *http.Request) {
		testkit.HTML(w, `<form><label>Day <input name=day placeholder=DD/MM/YYYY></label><label>Shop <select name=shop><option>North<option>South</select></label><button>Show</button></form>
			<dl><dt>Total<dd>`+map[string]string{"03/03/2026": "41", "04/03/2026": "57", "03/04/2026": "9"}[req.FormValue("day")]+`</dl>`)
	})
	m := script(t, `click 2`, `select "Shop" = South`, `type "Day" = 03/03/2026`, `type "Day" = {{day as DD/MM/YYYY}}`, `click "Show"`, `finish`)
	r.pursue(m, "params: {day: {type: date, example: 2026-03-03}}\ngoal: Get the total of {{day}}\n"+totalOnPage,
		`click css=a[href$="/f/7"]`, `select "South" in "Shop"`, `type {{day as DD/MM/YYYY}} into "Day"`, `click "Show"`)
	if warned := r.warnings(); !strings.Contains(warned, "/f/7") || !strings.Contains(warned, "South") {
		t.Errorf("it warned:\n%s", warned)
	}
}

func TestAModelsOwnQuestionDoesNotVouchForTodaysRow(t *testing.T) {
	r := newRig(t)
	r.Page("/", `<table><tr><th>Vendor<th>Total<tr><td>Acme<td>41<tr><td>Birch<td>7</table>`)
	finish := func(question string) string {
		return fmt.Sprintf(`{"reason": "r", "action": "finish", "read": [{"name": "total", "question": %q}]}`, question)
	}
	m := script(t, finish("the total of INV-9"), finish("the total of Acme"), answerOf("value", "total:integer", "41"))
	if _, err := r.learnAsking(engine.Models{Fast: m}, "goal: Get the total of the latest invoice"); err != nil {
		t.Fatal(err)
	}
	if m.wantTold(`has "9", which the task does not`); !strings.Contains(r.warnings(), `the row "Acme"`) {
		t.Errorf("it warned:\n%s", r.warnings())
	}
}

func TestAGetIsKeptBackWhateverAStepCallsItsControl(t *testing.T) {
	r := newRig(t)
	r.Page("/", `<a href=/t?1>Approve 1042</a> <a href=/u>Delete 3 drafts</a>`)
	r.Page("/t", "Done")
	r.Page("/u", "Done")
	mistake := ruled("mistake", "none", "")
	m := script(t, `click "Approve 1042"`, mistake, `click "Delete 3 drafts"`, mistake, `abstain`)
	_, err := r.learnAsking(engine.Models{Fast: m}, "params: {number: {example: 1042}}\ngoal: Get the total of {{number}}\n"+totalOnPage)
	r.wantReceived("/t", 0)
	r.wantReceived("/u", 0)
	r.fails(flow.CodeGoalNotReached)(engine.Result{}, err)
}

func TestARepairAsksAQuestionAnewOnlyOnce(t *testing.T) {
	r := shop(t)
	r.learn("on_drift: propose\nsteps: [click \"Orders\"]\nextract: {total: {ask: the total, label: Total, type: integer}}")
	r.Page("/orders", `<h1>This page has been retired</h1>`)
	m := script(t, `finish`, `{"reason": "r", "found": false}`, `abstain`, `abstain`)
	if repair := r.repairWith(engine.Models{Fast: m}, nil, flow.CodeDrift); repair != nil {
		t.Errorf("the repair is %+v", repair)
	}
	m.wantTold("finish failed: extract total")
}
