package service_test

import (
	"errors"
	"testing"

	"github.com/rote/rote/flow"
	"github.com/rote/rote/internal/service"
	"github.com/rote/rote/internal/testkit"
)

const signsIn = "login: {steps: ['type {{secret.pin}}'], check: Out}\n" + reads

var site = []string{"https://x.example"}

func TestOneRunSignsInAtATimeUntilItsWorkerDies(t *testing.T) {
	f := newFleet(t)
	ctx := t.Context()
	testkit.Must(f.PutSecret(ctx, admin, "pin", "1234", site, nil))
	f.approved(signsIn)
	first, second, third := f.claim(flow.KindReplay), f.claim(flow.KindReplay), f.claim(flow.KindReplay)
	unlockFirst := testkit.Must(first.Account.Lock(ctx))
	// However slow the machine, only the test ends a lease.
	f.sql("UPDATE runs SET lease_until = now() + interval '1 hour'")
	waits := func(c, holder *service.Claim) <-chan func() {
		locked := make(chan func(), 1)
		go func() {
			unlock, _ := c.Account.Lock(ctx)
			locked <- unlock
		}()
		testkit.Eventually(t, "the run to wait", func() bool {
			return len(locked) > 0 || f.sql("SELECT count(*) FROM events WHERE run_id = '"+c.Run.ID+"' AND body::text LIKE '%Waiting for run "+holder.Run.ID+"%'") == "1"
		})
		if len(locked) > 0 {
			t.Fatal("two runs have the lock")
		}
		return locked
	}

	locked := waits(second, first)
	f.sql("UPDATE runs SET lease_until = now() - interval '1 second' WHERE id = '" + first.Run.ID + "'")
	unlockSecond := <-locked
	f.sql("UPDATE runs SET lease_until = now() + interval '1 hour' WHERE id <> '" + first.Run.ID + "'")
	f.ok(f.Recover(ctx))

	// The first worker wakes. It neither frees the lock nor saves.
	unlockFirst()
	if _, err := first.Account.Save(ctx, flow.SavedAccount{}); !errors.Is(err, service.ErrClaimLost) {
		t.Errorf("a lost claim saved: %v", err)
	}
	locked = waits(third, second)
	unlockSecond()
	<-locked
}

func TestSavedStateIsSealedAndGoesWithItsSecret(t *testing.T) {
	f := newFleet(t)
	ctx := t.Context()
	testkit.Must(f.PutSecret(ctx, admin, "pin", "1234", site, nil))
	f.approved(signsIn)
	account := f.claim(flow.KindReplay).Account
	state := func() string { return string(testkit.Must(account.Load(ctx)).State) }
	save := func(text string, revision int64) bool {
		return testkit.Must(account.Save(ctx, flow.SavedAccount{State: []byte(text), Refusal: "no", Revision: revision}))
	}
	f.want([]any{save("cookie", 0), save("older", 0), state()}, "[true false cookie]")
	f.want(f.sql("SELECT position('cookie' IN sealed) FROM site_accounts"), "0")

	id := testkit.Must(f.Flow(ctx, "f")).SiteAccounts[0].ID
	f.want(flow.CodeOf(f.ClearSiteAccount(ctx, author, id)), "forbidden")
	f.ok(f.ClearSiteAccount(ctx, admin, id))
	f.want([]any{state(), save("from before", 1), save("new", 2)}, "[ false true]")

	// A flow that names other secrets has another account.
	testkit.Must(f.PutSecret(ctx, admin, "other", "1234", site, nil))
	f.approved("login: {steps: ['type {{secret.other}}'], check: Out}\n" + reads)
	f.want([]any{len(testkit.Must(f.claim(flow.KindReplay).Account.Load(ctx)).State), state()}, "[0 new]")

	testkit.Must(f.PutSecret(ctx, admin, "pin", "5678", site, nil))
	f.want([]any{state(), len(testkit.Must(f.SiteAccounts(ctx)))}, "[ 0]")
}

func TestAMappedSecretIsReadWhenARunStarts(t *testing.T) {
	f := newFleet(t)
	ctx := t.Context()
	value, readErr := "first", error(nil)
	read := func() (string, error) { return value, readErr }
	f.MapSecrets(map[string]service.MappedSecret{"pin": {Origins: site, Read: read}})
	f.approved(signsIn)
	queued := testkit.Must(f.admit(flow.RunRequest{}, ""))
	value = "second"
	f.want(testkit.Must(f.Claim(ctx, queued.ID)).Secrets, "map[pin:{second [https://x.example]}]")
	_, err := f.PutSecret(ctx, admin, "pin", "1234", []string{"https://elsewhere.example"}, nil)
	f.want(flow.CodeOf(err), "conflict")

	readErr = errors.New("no such file")
	f.want(f.claim(flow.KindReplay), "<nil>")
	f.want(testkit.Must(f.Flow(ctx, "f")).LastError.Code, "secret_unavailable")
	f.MapSecrets(map[string]service.MappedSecret{"pin": {Origins: site, Flows: []string{"other"}, Read: read}})
	f.refused(flow.CodeSecretUnavailable, flow.RunRequest{})
}

func TestACodeIsStoredOnlySealedAndAnswersOneQuestion(t *testing.T) {
	f := newFleet(t)
	ctx := t.Context()
	f.approved(reads)
	claim := f.claim(flow.KindReplay)
	// No worker is asking, so the code stays in its row.
	const question = "0b0e5f3c-3d0c-4a57-8f43-0d1f2a3b4c5d"
	f.sql(`UPDATE runs SET status = 'waiting', lease_until = now() + interval '1 hour',
		waiting_for = '{"id": "` + question + `", "kind": "code", "expires_at": "2999-01-01T00:00:00Z"}' WHERE id = '` + claim.Run.ID + `'`)
	supply := func(question, code string) flow.Code {
		_, err := f.SupplyCode(ctx, author, claim.Run.ID, question, code)
		return flow.CodeOf(err)
	}
	_, err := f.Decide(ctx, admin, claim.Run.ID, question, flow.DecisionRelease)
	f.want([]any{flow.CodeOf(err), supply("another", "481516"), supply(question, " "), supply(question, "481516"), supply(question, "481516")},
		"[invalid_request conflict invalid_request  conflict]")
	f.want(f.sql("SELECT position('481516' IN code) FROM runs WHERE code IS NOT NULL"), "0")
	f.ok(claim.Finish(ctx, service.Outcome{}))
	f.want(f.sql("SELECT count(code) FROM runs"), "0")
}
