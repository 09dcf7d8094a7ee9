package service_test

import (
	"context"
	"errors"
	"strings"
	"testing"
	"time"

	"github.com/rote/rote/flow"
	"github.com/rote/rote/internal/service"
	"github.com/rote/rote/internal/store"
	"github.com/rote/rote/internal/testkit"
)

// logOf lists the messages after "Started.", each with its picture.
func (f *fleet) logOf(c *service.Claim) (log []string) {
	for _, e := range testkit.Must(f.Events(f.t.Context(), c.Run.ID, 2)) {
		picture, _, _ := f.Picture(f.t.Context(), c.Run.ID, e.Picture)
		log = append(log, e.Message+string(picture))
	}
	return log
}

func TestTheLogIsStoredInOrderBeforeAWriteAndTheEnd(t *testing.T) {
	f := newFleet(t)
	ctx := t.Context()
	f.approved(writes)
	c, write := f.claim(flow.KindReplay), newWrite()
	c.Log(flow.Event{Message: "a"}, []byte("1"))
	c.Log(flow.Event{Message: "b", Outcome: flow.OutcomeWarning, Detail: "nul \x00"}, nil)
	c.Log(flow.Event{Message: "c"}, []byte("2"))
	f.want(f.logOf(c), "[]")
	f.ok(c.Release(ctx, write))
	f.want(f.logOf(c), "[a1 b c2]")

	c.Log(flow.Event{Message: "d"}, nil)
	f.ok(c.Record(ctx, flow.Event{Message: "e"}, nil))
	c.Log(flow.Event{Message: "f"}, []byte("3"))
	write.State = flow.WriteConfirmed
	f.ok(c.Finish(ctx, service.Outcome{Writes: []flow.Write{write}}))
	f.want(f.logOf(c), "[a1 b c2 d e f3 Succeeded.]")
	f.want(testkit.Must(f.Run(ctx, c.Run.ID)).Warnings, "[b: nul \uFFFD.]")
}

func TestTheLogIsBoundedAndFenced(t *testing.T) {
	f := newFleet(t)
	f.approved(reads)
	c := f.claim(flow.KindReplay)
	for range 300 {
		c.Log(flow.Event{}, nil)
	}
	f.want(len(f.logOf(c)), "256")
	c.Log(flow.Event{}, make([]byte, 4<<20))
	f.want(len(f.logOf(c)), "301")

	c.Log(flow.Event{Message: "late"}, []byte("late"))
	f.killWorkers()
	testkit.Must(f.Claim(t.Context(), c.Run.ID))
	f.want(errors.Is(c.Record(t.Context(), flow.Event{Message: "late"}, nil), service.ErrClaimLost), "true")
	f.want(f.sql("SELECT count(*), (SELECT count(*) FROM blobs) FROM events WHERE body->>'message' = 'late'"), "0 1")
}

func TestTheLogOutlastsADroppedConnectionAndItsCallersContext(t *testing.T) {
	f := newFleet(t)
	f.approved(reads)
	c := f.claim(flow.KindReplay)
	c.Log(flow.Event{Message: "a"}, []byte("1"))
	ended, end := context.WithCancel(t.Context())
	end()
	f.ok(c.Record(ended, flow.Event{Message: "b"}, nil))
	c.Log(flow.Event{Message: "c", Outcome: flow.OutcomeWarning, Detail: "odd"}, []byte("2"))
	f.sql("SELECT pg_terminate_backend(pid, 5000) FROM pg_stat_activity WHERE datname = current_database() AND pid <> pg_backend_pid()")
	testkit.Eventually(t, "the run to end", func() bool { return c.Finish(t.Context(), service.Outcome{}) == nil })
	f.want(f.logOf(c), "[a1 b c2 Succeeded.]")
	f.want(testkit.Must(f.Run(t.Context(), c.Run.ID)).Warnings, "[c: odd.]")
}

func TestAFullLogThatMeetsADroppedConnectionKeepsItsWarningsAndItsEnd(t *testing.T) {
	f := newFleet(t)
	f.approved(reads)
	c := f.claim(flow.KindReplay)
	c.Log(flow.Event{Message: "a", Outcome: flow.OutcomeWarning, Detail: "odd"}, []byte("1"))
	for range 254 {
		c.Log(flow.Event{Message: "b"}, nil)
	}
	f.sql("SELECT pg_terminate_backend(pid, 5000) FROM pg_stat_activity WHERE datname = current_database() AND pid <> pg_backend_pid()")
	c.Log(flow.Event{Message: "c"}, nil)
	testkit.Eventually(t, "the run to end", func() bool { return c.Finish(t.Context(), service.Outcome{}) == nil })
	f.want(strings.Join(f.logOf(c), ""), "a"+strings.Repeat("b", 126)+"cSucceeded.")
	f.want(testkit.Must(f.Run(t.Context(), c.Run.ID)).Warnings, "[a: odd.]")
}

func TestAWaiterAtAnotherServerIsWoken(t *testing.T) {
	f := newFleet(t)
	ctx, cancel := context.WithTimeout(t.Context(), 30*time.Second)
	defer cancel()
	f.approved(reads)
	other := testkit.Must(store.Open(ctx, f.url, 2, quiet))
	defer other.Close()
	c := f.claim(flow.KindReplay)
	news, stop := other.Follow(c.Run.ID)
	defer stop()
	hear := func(what string) {
		select {
		case <-news:
		case <-ctx.Done():
			t.Fatal("nothing was heard of ", what)
		}
	}
	hear("the first connection")
	f.sql("SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE datname = current_database() AND query LIKE 'LISTEN%'")
	hear("the second connection")

	ended := make(chan flow.Run)
	svc := testkit.Must(service.New(ctx, other, key, quiet))
	go func() {
		r, _ := svc.Wait(ctx, strings.ToUpper(c.Run.ID), time.Hour)
		ended <- r
	}()
	f.ok(c.Finish(ctx, service.Outcome{}))
	hear("the end")
	f.want((<-ended).Status, "succeeded")
}
