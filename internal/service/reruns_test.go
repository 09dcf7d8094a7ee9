package service_test

import (
	"fmt"
	"testing"

	"github.com/rote/rote/flow"
	"github.com/rote/rote/internal/service"
	"github.com/rote/rote/internal/testkit"
)

func (f *fleet) drifted(digest string) (ids []string) {
	for _, d := range testkit.Must(f.Drifted(f.t.Context(), "f", digest)) {
		ids = append(ids, d.Run)
	}
	return ids
}

func TestWhatFailedFromDriftIsRunAgainAsTheSameOperations(t *testing.T) {
	f := newFleet(t)
	ctx := t.Context()
	f.approved(payments + "schedules: [{cron: '0 * * * *', params: {to: S, amount: 1}}]")
	fail := func(c *service.Claim) flow.Run { return f.propose(c, renamed(c.Version, "Send")) }
	keyed := func(key string) *service.Claim {
		testkit.Must(f.admit(flow.RunRequest{Params: flow.Params{"to": key, "amount": 1}}, key))
		return f.next()
	}
	f.ok(f.FireDue(ctx, f.due()))
	slot, byKey, unwanted := fail(f.next()), fail(keyed("k")), fail(keyed("old"))
	batch := f.start(flow.BatchOptions{}, "A", "B")
	row := fail(f.next())
	f.finish(keyed("down"), service.Outcome{Failure: flow.Errorf(flow.CodeSiteUnavailable, "down")})
	wrote, w := keyed("wrote"), newWrite()
	f.ok(wrote.Release(ctx, w))
	w.State = flow.WriteConfirmed
	f.ok(wrote.Settle(ctx, w))
	fail(wrote)

	child := *slot.ProposedVersion
	f.want(f.drifted(child), fmt.Sprint([]string{slot.ID, byKey.ID, unwanted.ID, row.ID}))
	f.want(testkit.Must(f.Drifted(ctx, "f", child))[3].Remaining, "1")
	wanted := []string{slot.ID, byKey.ID, row.ID, wrote.Run.ID, slot.ID}
	f.want(code(f.Rerun(ctx, admin, "f", child, wanted)), "not_approved")
	testkit.Must(f.Approve(ctx, admin, "f", child))
	for _, want := range []string{"[true true true false]", "[false false false false]"} {
		var started []bool
		for _, r := range testkit.Must(f.Rerun(ctx, admin, "f", child, wanted)) {
			started = append(started, r.Error == nil)
		}
		f.want(started, want)
	}
	for _, was := range []flow.Run{slot, byKey, row} {
		c := f.next()
		f.want(fmt.Sprint(c.Run.Operation, c.Params, c.Version.Digest()), fmt.Sprint(was.Operation, was.Params, child))
		f.send(c, flow.WriteConfirmed)
	}
	f.send(f.next(), flow.WriteConfirmed)
	f.want(f.batch(batch), "finished: succeeded succeeded")
	f.want(f.drifted(child), "["+unwanted.ID+"]")
}

func TestOnlyTheLastReadOfEachSetOfParametersIsOfferedAgain(t *testing.T) {
	f := newFleet(t)
	f.approved(anyShop + price)
	f.replay(priced(1), "shop=north")
	var failed []string
	for _, shop := range []string{"north", "north", "south", "south", "east"} {
		failed = append(failed, f.replay(service.Outcome{Failure: drift}, "shop="+shop).ID)
	}
	next := f.approved(anyShop + price + reads)
	f.replay(priced(1), "shop=east")
	f.want(f.drifted(next), fmt.Sprint([]string{failed[1], failed[3]}))
}
