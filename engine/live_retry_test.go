package engine_test

import (
	"strings"
	"testing"

	"github.com/rote/rote/flow"
	"github.com/rote/rote/internal/recipe"
	"github.com/rote/rote/internal/testkit"
)

const paying = `<script>const pay = () => fetch('/pay', {method: 'POST', body: new URLSearchParams({sum: sum.value})})</script>`

func TestAWriteThatWasTriedAgainIsNotSavedTwice(t *testing.T) {
	r := newRig(t)
	r.Page("/", `<label>Sum <input id=sum></label><button onclick="pay()">Pay</button>
		<button onclick="pay(); sum.previousSibling.data += ' more '">Next</button>`+paying)
	r.Page("/pay", "")
	l := r.openLive(flow.BrowserRequest{})
	draft := func() error {
		_, err := l.Draft(t.Context(), flow.DraftRequest{Name: "x"})
		return err
	}
	l.decide(l.act(`click "Pay"`), flow.DecisionBlock)
	first := l.act(`click "Pay"`)
	l.decide(first, flow.DecisionRelease)
	again := l.act(`click "Pay"`)
	if first.Held.Repeats || !again.Held.Repeats {
		t.Errorf("the requests are marked as repeats: %v, and then %v", first.Held.Repeats, again.Held.Repeats)
	}
	l.decide(again, flow.DecisionBlock)
	// The pages of a wizard all post to one address.
	l.decide(l.act(`click "Next"`), flow.DecisionRelease)
	l.act(`click "Next"`)
	l.act(`confirm "Paid"`)
	for _, id := range []int{1, 3} {
		if err := draft(); err == nil || !strings.Contains(err.Error(), "twice") {
			t.Fatalf("before step %d was deleted, the draft gave %v of\n%s", id, err, l.recorded())
		} else if err := l.EditStep(id, ""); err != nil {
			t.Fatal(err)
		}
	}
	if err := draft(); err != nil {
		t.Error(err)
	}
}

func TestADialogAfterAWriteDoesNotLeadToItsStepAgain(t *testing.T) {
	r := newRig(t)
	r.Page("/", `<input id=sum><button onclick="fetch('/check', {method: 'POST'}).then(() => confirm('Go on?'))">Check</button>
		<button onclick="pay().then(() => confirm('Print a receipt?'))">Pay</button>`+paying)
	r.Page("/pay", "")
	r.Page("/check", "")
	l := r.openLive(flow.BrowserRequest{})
	if _, err := l.Browser.Decide(t.Context(), l.act(`click "Check"`).Held.Digest, flow.DecisionRead); flow.CodeOf(err) != flow.CodeDrift {
		t.Fatalf("the dialog gave %v", err)
	}
	l.act(`accept`)
	l.decide(l.act(`click "Pay"`), flow.DecisionRelease)
	l.refuses(`accept`, flow.CodeInvalidRequest)
	l.wantRecorded(`click "Check"`, `accept "Go on?"`, `click "Pay"`, `dismiss "Print a receipt?"`)
	r.wantReceived("/pay", 1)
}

func TestAMistypedPasswordIsNoPartOfTheLogin(t *testing.T) {
	p := newPortal(t)
	clear(p.secrets)
	p.serve("/", "Desk", "")
	l := p.openLive(flow.BrowserRequest{})
	for _, typed := range []string{"mistyped", password} {
		l.act(`type "` + user + `" into "Username"`)
		l.act(`type ` + recipe.Quote(typed) + ` into "Password"`)
		l.act(`press Enter`)
	}
	l.act(`reload`)
	if err := l.EditStep(l.Recording().Steps[1].ID, `type "in the open" into "Password"`); flow.CodeOf(err) != flow.CodeInvalidRequest {
		t.Errorf("writing a password into its step gave %v", err)
	}
	d := testkit.Must(l.Draft(t.Context(), flow.DraftRequest{Name: "x"}))
	if file := d.Flow.Source(); strings.Count(file, "press Enter") != 1 || len(d.Secrets) != 1 || d.Secrets["x_password"].Value != password {
		t.Errorf("it keeps %d secrets for\n%s", len(d.Secrets), file)
	}
}
