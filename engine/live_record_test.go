package engine_test

import (
	"strings"
	"testing"
	"time"

	"github.com/rote/rote/flow"
	"github.com/rote/rote/internal/testkit"
)

// The page is busy after its request, so the step goes on while the recording is read. The race detector judges that.
func TestARecordingIsReadWhileItsStepGoesOn(t *testing.T) {
	r := newRig(t)
	r.Page("/", `<input id=sum><button onclick="pay(); for (const end = Date.now() + 700; Date.now() < end;);">Pay</button>`+paying)
	r.Page("/pay", "")
	l := r.openLive(flow.BrowserRequest{})
	held := l.act(`click "Pay"`)
	if steps := l.Recording().Steps; len(steps) != 1 || !steps[0].Write {
		t.Fatalf("it recorded %+v", steps)
	}
	time.Sleep(1500 * time.Millisecond) // any other wait would order the two, and hide a race
	l.decide(held, flow.DecisionRelease)
	l.wantRecorded(`click "Pay"`)
	r.wantReceived("/pay", 1)
}

func TestALateWriteIsNotLaidToAStepThatHasHadNoInput(t *testing.T) {
	r := newRig(t)
	r.Page("/", `<input id=sum><label id=late hidden>Password <input type=password></label>
		<button onclick="setTimeout(() => pay().then(() => late.hidden = false), 4000)">Pay</button>`+paying)
	r.Page("/pay", "")
	l := r.openLive(flow.BrowserRequest{Writes: []string{"POST /pay"}})
	l.act(`click "Pay"`)
	held := l.act(`type "not for the file" into "Password"`)
	if strings.Contains(held.Step, "not for the file") {
		t.Errorf("the step that waits is %s", held.Step)
	}
	l.wantRecorded(`click "Pay"`)
	l.decide(held, flow.DecisionRelease)
	l.wantRecorded(`click "Pay"`, `type {{secret.password}} into "Password"`)
	if steps := l.Recording().Steps; !steps[0].Write || steps[1].Write {
		t.Errorf("it recorded %+v", steps)
	}
}

func TestAFieldThatBecomesAPasswordsIsRecordedWithASecret(t *testing.T) {
	for name, page := range map[string]string{
		"Password": `<input aria-label=Password onfocus="this.type = 'password'">`,
		"PIN":      `<input aria-label=PIN onfocus="this.hidden = true; real.hidden = false; real.focus()"><input aria-label=PIN id=real type=password hidden>`,
	} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t)
			r.Page("/", `<input aria-label=User>`+page)
			l := r.openLive(flow.BrowserRequest{})
			l.act(`type "operator" into "User"`)
			l.act(`type "operator" into "` + name + `"`)
			l.wantRecorded(`type "operator" into "User"`, `type {{secret.password}} into "`+name+`"`)
		})
	}
}

func TestTheWriteThatClosingATabSetsOffIsThatSteps(t *testing.T) {
	r := newRig(t)
	r.Page("/", `<input id=sum><button onclick="const w = window.open('/edit'), i = setInterval(() => { if (w.closed) { clearInterval(i); pay() } }, 10)">Edit</button>`+paying)
	r.Page("/edit", `<button onclick="this.textContent = 'Marked'">Mark</button>`)
	r.Page("/pay", "")
	l := r.openLive(flow.BrowserRequest{Writes: []string{"POST /pay"}})
	l.act(`click "Edit"`)
	l.act(`switch to the new tab`)
	l.act(`click "Mark"`)
	l.act(`close the tab`)
	testkit.Eventually(t, "the write to be held", func() bool { return l.Recording().Held != nil })
	if steps := l.Recording().Steps; len(steps) != 4 || steps[2].Write || !steps[3].Write {
		t.Errorf("it recorded %+v", steps)
	}
}
