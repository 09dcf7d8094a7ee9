package service_test

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/rote/rote/flow"
	"github.com/rote/rote/internal/service"
	"github.com/rote/rote/internal/testkit"
)

const (
	doubts  = `{"flag":true,"path":"price","reason":"It is the old price."}`
	content = `{"flag":false,"path":"","reason":"All is well: clear each flag."}`
)

// auditor is a model that gives one reply, on a meter.
type auditor struct {
	meter  *service.Meter
	reply  string
	prompt *flow.Prompt
}

func (a auditor) Ask(ctx context.Context, prompt flow.Prompt) (string, error) {
	if err := a.meter.Allow(ctx); err != nil {
		return "", err
	}
	call := callCosting(new(0.01))
	*a.prompt, call.Purpose = prompt, prompt.Purpose
	a.meter.Record(ctx, call)
	return a.reply, nil
}

func auditing() flow.ModelSettings {
	return flow.ModelSettings{Fast: &flow.ModelInfo{Name: "p/m"}, Audit: true, PromptTokens: 8000}
}

// audit works off the queue with the reply, and returns the last prompt.
func (f *fleet) audit(reply string) (prompt flow.Prompt) {
	for {
		c := testkit.Must(f.ClaimAudit(f.t.Context()))
		if c == nil {
			return prompt
		}
		f.ok(c.Perform(f.t.Context(), auditor{c.Meter, reply, &prompt}))
	}
}

// audited sums a run up as the status and error of its audit, and the checks that flag it.
func (f *fleet) audited(id string) string {
	run := testkit.Must(f.Run(f.t.Context(), id))
	parts := []string{string(run.Audit.Status)}
	if run.Audit.Error != nil {
		parts = append(parts, string(run.Audit.Error.Code))
	}
	for _, v := range run.Violations {
		parts = append(parts, v.Check)
	}
	return strings.Join(parts, " ")
}

func groundsOf(r flow.Run) []flow.AuditGround {
	if r.Audit == nil {
		return nil
	}
	return r.Audit.Grounds
}

func TestOnlySuspiciousResultsAreAuditedAndOnlyWhenThatIsOn(t *testing.T) {
	f := newFleet(t)
	f.approved(reads + price + mending + "contracts: {price: {max: 500, warn: range, off: [band, creep]}}")
	off := f.replay(priced(100))
	f.want(groundsOf(off), "[]")
	f.want(errOf(f.AskAudit(t.Context(), author, off.ID)), "conflict")

	f.SetModels(auditing())
	var got [][]flow.AuditGround
	for _, n := range []int{100, 110, 490, 510, 495, 496} {
		got = append(got, groundsOf(f.replay(priced(n))))
	}
	f.want(got, "[[first_result] [] [changed] [flagged] [after_flagged] []]")
	for range 20 {
		f.replay(priced(510))
	}
	f.want(f.sql("SELECT count(*) FROM run_audits"), "10")
	c := f.claim(flow.KindReplay)
	f.want(groundsOf(f.use(c, renamed(c.Version, "Reports"), priced(490))), "[first_result repaired after_flagged]")

	f.sql("ALTER TABLE run_audits ADD CONSTRAINT broken CHECK (false) NOT VALID")
	f.sql("DELETE FROM run_audits")
	f.want(f.outcome(f.replay(priced(491)).ID), "succeeded")
}

func TestAnAuditOnlyAddsAFlagWhichOnlyAnApproverClears(t *testing.T) {
	f := newFleet(t)
	ctx := t.Context()
	f.approved("description: The price of tea\n" + price + "contracts: {price: {max: 130, warn: range}}")
	f.hook("h", flow.MessageDelivered, flow.MessageAuditFlagged)
	f.replay(priced(129))
	settings := auditing()
	settings.Pictures = true
	f.SetModels(settings)
	c := f.claim(flow.KindReplay)
	f.ok(c.Record(ctx, flow.Event{}, []byte("first")))
	f.ok(c.Record(ctx, flow.Event{}, []byte("last")))
	id := f.finish(c, priced(131)).ID
	f.want(fmt.Sprint(f.audited(id), f.drain()), "queued range[data.delivered data.delivered]")

	p := f.audit(content)
	for _, want := range []string{"The price of tea", `labelled "Price"`, `{"price":131}`, `{"price":129}`, "Rules have flagged"} {
		if !strings.Contains(p.Task+p.Text, want) {
			t.Errorf("the prompt lacks %s:\n%s\n%s", want, p.Task, p.Text)
		}
	}
	f.want(string(p.Picture)+" "+f.audited(id)+testkit.Must(f.Audit(ctx, id, 0)).Reason, "last nothing_found range")

	f.SetModels(auditing())
	testkit.Must(f.AskAudit(ctx, author, id))
	f.want(f.audit(doubts).Picture, "[]")
	f.want(fmt.Sprint(f.audited(id), f.drain()), "flagged range audit[audit.flagged]")
	run := testkit.Must(f.Run(ctx, id))
	f.want(fmt.Sprintln(run.Status, string(run.Data), f.usage(id), run.Audit.ModelCalls, f.health()), "succeeded {\"price\":131} 0 2 healthy false\n")
	f.want(f.today(), "2 calls, 200 tokens in (80 cached), 20 out, cost $0.02")
	f.want(flow.BatchRow{Violations: run.Violations}.Remark(), "The data is flagged: a model's audit says “It is the old price”.")
	f.want(errOf(f.AskAudit(ctx, admin, id)), "conflict")
	f.want(errOf(f.ClearAudit(ctx, author, id)), "forbidden")
	f.want(*testkit.Must(f.ClearAudit(ctx, admin, id)).ClearedBy+" "+f.audited(id), "test cleared range")

	plain := f.replay(priced(128)).ID
	f.audit(doubts)
	f.want(f.latest(flow.Selection{}, flow.Freshness{})+f.latest(flow.Selection{}, flow.Freshness{Strict: true}), `{"price":128}stale`)
	testkit.Must(f.SetBaseline(ctx, admin, plain))
	f.want(f.audited(plain)+f.latest(flow.Selection{}, flow.Freshness{Strict: true}), `cleared{"price":128}`)

	bad := f.replay(priced(0))
	f.want(fmt.Sprint(bad.Withheld, bad.Audit, " ", errOf(f.AskAudit(ctx, admin, bad.ID))), "true <nil> quarantined")
}

func TestAnAuditThatFailsIsNotedAndFlagsNothing(t *testing.T) {
	f := newFleet(t)
	ctx := t.Context()
	f.approved(price)
	settings := auditing()
	settings.RunBudget.Calls, settings.DayBudget.Calls = 1, 2
	f.SetModels(settings)
	c := f.claim(flow.KindReplay)
	c.Meter.Record(ctx, callCosting(nil))
	id := f.finish(c, priced(129)).ID
	f.audit("I would flag this.")
	f.want(f.audited(id), "failed model_failed")
	testkit.Must(f.AskAudit(ctx, author, id))
	f.audit(doubts)
	f.want(f.audited(id), "failed model_budget")

	f.SetModels(auditing())
	testkit.Must(f.AskAudit(ctx, author, id))
	var dead []*service.AuditClaim
	for range 3 {
		dead = append(dead, testkit.Must(f.ClaimAudit(ctx)))
		f.want(testkit.Must(f.ClaimAudit(ctx)), "<nil>")
		f.sql("UPDATE run_audits SET lease_until = now() - interval '1 second'")
	}
	f.want(errors.Is(dead[0].Perform(ctx, auditor{dead[0].Meter, doubts, new(flow.Prompt)}), service.ErrClaimLost), "true")
	f.audit(doubts)
	f.want(f.audited(id), "failed interrupted")
}
