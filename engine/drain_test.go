package engine_test

import (
	"net/http"
	"testing"

	"github.com/rote/rote/engine"
	"github.com/rote/rote/flow"
	"github.com/rote/rote/internal/testkit"
)

func TestCloseLetsARunFinishItsWriteAndRefusesNewOnes(t *testing.T) {
	r := orderRig(t, "refuse")
	own := testkit.Must(engine.New(t.Context(), engine.Options{}))
	live := testkit.Must(own.Open(t.Context(), flow.BrowserRequest{URL: r.URL}, engine.Input{}))
	closed := make(chan struct{})
	r.Handle("/orders", func(w http.ResponseWriter, _ *http.Request) {
		go func() {
			own.Close()
			close(closed)
		}()
		<-live.Done()
		testkit.HTML(w, "Order saved")
	})
	if _, err := own.Replay(t.Context(), r.version, r.input(anOrder)); err != nil {
		t.Errorf("the run failed: %v", err)
	}
	<-closed
	r.fails(flow.CodeInterrupted, "closed")(own.Replay(t.Context(), r.version, r.input(anOrder)))
	r.wantJournal("sent confirmed")
	r.wantOrders(1)
}
