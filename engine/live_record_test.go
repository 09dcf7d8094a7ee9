package engine_test

import (
	"testing"
	"time"

	"github.com/rote/rote/flow"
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
	l.wantRecorded(`click "Pay"`)
	l.decide(held, flow.DecisionRelease)
	l.wantRecorded(`click "Pay"`, `type {{secret.password}} into "Password"`)
	if steps := l.Recording().Steps; !steps[0].Write || steps[1].Write {
		t.Errorf("it recorded %+v", steps)
	}
}
