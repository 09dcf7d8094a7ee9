package service_test

import (
	"fmt"
	"sync"
	"testing"

	"github.com/rote/rote/flow"
	"github.com/rote/rote/internal/service"
	"github.com/rote/rote/internal/testkit"
)

func TestAUniqueRequestIsRefusedWhileItsTwinStands(t *testing.T) {
	f := newFleet(t)
	ctx := t.Context()
	const params = "params: {to: {type: string, example: a}, amount: {type: number, example: 1}}\n"
	first := f.approved(params + writes)
	pay := func(to, amount string) flow.RunRequest {
		return flow.RunRequest{Params: flow.Params{"to": to, "amount": amount}, Unique: true}
	}
	var all sync.WaitGroup
	for i := range 6 {
		all.Go(func() { _, _ = f.admit(pay("Acme Ltd", "10.50"), fmt.Sprint("key ", i)) })
	}
	all.Wait()
	f.want(f.sql("SELECT count(*) FROM runs WHERE kind = 'replay'"), "1")

	// A run that ends with nothing sent is no twin.
	claim := testkit.Must(f.Claim(ctx, f.sql("SELECT id::text FROM runs WHERE kind = 'replay'")))
	f.ok(claim.Finish(ctx, service.Outcome{Failure: flow.Errorf(flow.CodeDrift, "gone")}))
	paid, write := testkit.Must(f.admit(pay("Acme Ltd", "10.50"), "paid")), newWrite()
	claim = testkit.Must(f.Claim(ctx, paid.ID))
	f.ok(claim.Release(ctx, write))
	write.State = flow.WriteConfirmed
	f.ok(claim.Settle(ctx, write))
	f.ok(claim.Finish(ctx, service.Outcome{}))

	// Neither another spelling nor another version makes it new, and its key still finds it.
	f.approved(params + writes + "locale: de-DE\n")
	f.refused(flow.CodeDuplicate, pay("ACME  ltd", "10.5"))
	preview := func(req flow.RunRequest, key string) flow.Admission {
		return testkit.Must(f.Preview(ctx, service.Request{RunRequest: req, Flow: "f", Actor: author, IdempotencyKey: key}))
	}
	f.want(preview(pay("Acme Ltd", "10.50"), "paid").Run.ID, paid.ID)
	f.want(preview(pay("Acme Ltd", "11"), "new").Params, "map[amount:11 to:Acme Ltd]")
	f.want(f.sql("SELECT count(*) FROM runs WHERE kind = 'replay'"), "2")

	old := pay("Birch", "1")
	old.Version, old.Watch, old.Approved = first, true, true
	f.refused(flow.CodeNotApproved, old)

	f.sql("UPDATE runs SET finished_at = now() - interval '8 days'")
	preview(pay("Acme Ltd", "10.50"), "")
	f.sql("UPDATE runs SET finished_at = now() - interval '6 days'")

	// Naming the twin allows one repeat.
	repeat := pay("Acme Ltd", "10.50")
	repeat.RepeatOf = paid.ID
	testkit.Must(f.admit(repeat, ""))
	f.refused(flow.CodeDuplicate, repeat)
	repeat.Params["amount"] = "12"
	f.refused(flow.CodeInvalidRequest, repeat)
}
