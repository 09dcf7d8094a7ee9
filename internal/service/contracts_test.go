package service_test

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/rote/rote/flow"
	"github.com/rote/rote/internal/service"
	"github.com/rote/rote/internal/testkit"
)

const (
	price    = "extract: {price: {label: Price, type: number}}\n"
	stock    = "extract: {stock: {table: true, columns: {sku: SKU, n: {header: N, type: integer}}}}\n"
	anyShop  = "params: {shop: {default: north}}\n"
	withheld = "failed contract_violated"
)

func priced(n any) service.Outcome {
	return service.Outcome{Data: json.RawMessage(fmt.Sprintf(`{"price":%v}`, n))}
}

func stocked(n int) service.Outcome {
	rows := make([]string, n)
	for i := range rows {
		rows[i] = fmt.Sprintf(`{"sku":"S%d","n":1}`, i)
	}
	return service.Outcome{Data: json.RawMessage(`{"stock":[` + strings.Join(rows, ",") + `]}`)}
}

// replay ends a replay with the outcome. Params are NAME=VALUE.
func (f *fleet) replay(o service.Outcome, params ...string) flow.Run {
	f.t.Helper()
	run := testkit.Must(f.admit(flow.RunRequest{Params: testkit.Must(flow.ParseParams(params))}, ""))
	f.ok(testkit.Must(f.Claim(f.t.Context(), run.ID)).Finish(f.t.Context(), o))
	return testkit.Must(f.Run(f.t.Context(), run.ID))
}

// latest sums the latest data up as itself and why it is stale, or as the code of its refusal.
func (f *fleet) latest(sel flow.Selection, fresh flow.Freshness) string {
	l, err := f.Latest(f.t.Context(), "f", sel, fresh)
	if err != nil {
		return string(flow.CodeOf(err))
	} else if l.Stale != nil {
		return string(l.Data) + " " + *l.Stale
	}
	return string(l.Data)
}

func (f *fleet) release(run string, verdict flow.Verdict) {
	f.t.Helper()
	testkit.Must(f.Release(f.t.Context(), admin, "f", run, verdict))
}

func errOf[T any](_ T, err error) flow.Code { return flow.CodeOf(err) }

func TestAPriceThatFallsToZeroIsWithheldAndQuarantines(t *testing.T) {
	f := newFleet(t)
	ctx := t.Context()
	f.approved(price + hourly)
	f.hook("all", flow.MessageDelivered, flow.MessageChanged, flow.MessageQuarantined)
	f.replay(priced(129))
	f.drain()
	underWay, queued := f.claim(flow.KindReplay), testkit.Must(f.admit(flow.RunRequest{}, ""))

	bad := f.replay(priced(0))
	f.want(fmt.Sprint(f.outcome(bad.ID), bad.Data == nil, bad.Withheld, bad.Error.Retryable), withheld+"true true false")
	f.want(bad.Violations, "[{price band price is 0, and earlier runs had about 129 false}]")
	f.want(f.health(), "quarantined true")
	f.want(f.latest(flow.Selection{}, flow.Freshness{}), `{"price":129} quarantined`)
	f.want(f.latest(flow.Selection{}, flow.Freshness{Strict: true}), "stale")
	f.want(errOf(f.ExportRun(ctx, bad.ID, flow.Export{Format: "csv"})), "quarantined")
	f.want(errOf(f.Withheld(ctx, author, bad.ID)), "forbidden")
	f.want(string(testkit.Must(f.Withheld(ctx, admin, bad.ID)).Data), `{"price":0}`)

	f.refused(flow.CodeQuarantined, flow.RunRequest{})
	f.refused(flow.CodeQuarantined, flow.RunRequest{Watch: true})
	f.want(errOf(f.Retry(ctx, admin, bad.ID)), "quarantined")
	f.want(testkit.Must(f.Claim(ctx, queued.ID)), "<nil>")
	f.ok(underWay.Finish(ctx, priced(129)))
	f.ok(f.FireDue(ctx, f.due()))
	f.want(f.outcome(queued.ID)+", "+f.outcome(underWay.Run.ID)+", "+f.sql(scheduled), "failed quarantined, failed quarantined, failed quarantined")
	f.want(f.drain(), "[flow.quarantined]")

	dry := f.claim(flow.KindDryRun)
	f.ok(dry.Finish(ctx, priced(0)))
	f.want(testkit.Must(f.Run(ctx, dry.Run.ID)).Warnings, "[A replay would withhold this data: price is 0, and earlier runs had about 129.]")

	f.want(errOf(f.Release(ctx, author, "f", bad.ID, "")), "forbidden")
	f.want(errOf(f.Release(ctx, admin, "f", queued.ID, "")), "conflict")
	f.want(errOf(f.Release(ctx, admin, "f", bad.ID, "ignore")), "invalid_request")
	f.want(errOf(f.SetBaseline(ctx, admin, bad.ID)), "conflict")
	f.release(bad.ID, flow.VerdictDiscard)
	f.want(f.latest(flow.Selection{}, flow.Freshness{}), `{"price":129} failed`)
	again := f.replay(priced(0))
	f.want(f.outcome(again.ID), withheld)
	f.release(again.ID, flow.VerdictDiscard)
	f.replay(priced(131))
	f.want(f.health()+f.latest(flow.Selection{}, flow.Freshness{Strict: true}), `healthy false{"price":131}`)
}

func TestFiveHundredRowsThatBecomeThreeNeedAnApprover(t *testing.T) {
	f := newFleet(t)
	f.approved(anyShop + stock)
	f.replay(stocked(500))
	for _, n := range []int{3, 5} {
		f.want(f.outcome(f.replay(stocked(n), "shop=south").ID), "succeeded") // it has a history of its own
	}
	f.release(f.replay(stocked(3)).ID, flow.VerdictAccept)
	for _, n := range []int{500, 3, 480} {
		f.want(f.outcome(f.replay(stocked(n)).ID), "succeeded")
	}
	f.release(f.replay(stocked(5000)).ID, flow.VerdictBaseline)
	f.want(f.outcome(f.replay(stocked(5100)).ID), "succeeded")
	f.want(f.outcome(f.replay(stocked(500)).ID), withheld)
}

func TestAValueThatCreepsIsFlaggedUntilItHasANewBaseline(t *testing.T) {
	f := newFleet(t)
	f.approved(price)
	var run flow.Run
	for n := 100; n <= 180; n += 10 {
		run = f.replay(priced(n))
	}
	f.want(fmt.Sprint(run.Status, run.Warnings), "succeeded[The data is flagged: price is 180, and has crept there from 100.]")
	f.want(f.latest(flow.Selection{}, flow.Freshness{Strict: true}), "stale")
	f.want(testkit.Must(f.ExportRun(t.Context(), run.ID, flow.Export{Format: "csv"})).Header["Rote-Flagged"], "price:creep")
	f.want(errOf(f.SetBaseline(t.Context(), author, run.ID)), "forbidden")
	testkit.Must(f.SetBaseline(t.Context(), admin, run.ID))
	f.want(f.replay(priced(190)).Violations, "[]")
}

func TestAConfirmedWriteWhoseDataIsWithheldIsNeverRepeated(t *testing.T) {
	f := newFleet(t)
	ctx := t.Context()
	f.approved("params: {n: {type: integer, default: 0}}\n" + writes + price + "contracts: {price: {max: 10}}")
	send := func(id string, o service.Outcome) {
		claim, w := testkit.Must(f.Claim(ctx, id)), newWrite()
		f.ok(claim.Release(ctx, w))
		w.State = flow.WriteConfirmed
		o.Writes = []flow.Write{w}
		f.ok(claim.Finish(ctx, o))
	}
	run := testkit.Must(f.admit(flow.RunRequest{}, "k"))
	send(run.ID, priced(11))
	run = testkit.Must(f.admit(flow.RunRequest{}, "k"))
	f.want(fmt.Sprint(f.outcome(run.ID), run.Error.Retryable, strings.Contains(run.Error.Message, "do not run it again")), withheld+" confirmedfalse true")
	f.release(run.ID, flow.VerdictDiscard)
	f.want(errOf(f.Retry(ctx, admin, run.ID)), "conflict")

	b := testkit.Must(f.PlanBatch(ctx, admin, "f", flow.BatchFile{Name: "n.csv", Content: []byte("n\n1\n2\n")}))
	testkit.Must(f.CommitBatch(ctx, admin, b.ID, flow.BatchOptions{MaxRows: 2, Parallel: 1}))
	const queued, rows = "SELECT id::text FROM runs WHERE status = 'queued'", "SELECT status FROM batch_rows ORDER BY number"
	first := f.sql(queued)
	send(first, priced(11))
	f.want(fmt.Sprint(f.sql(rows), " ", testkit.Must(f.Batch(ctx, b.ID)).Status, f.sql(queued)), "succeeded\npending waiting")
	f.release(first, flow.VerdictDiscard)
	f.ok(f.Recover(ctx))
	cut := priced(9)
	cut.Cut = []string{"lines"}
	send(f.sql(queued), cut)
	var file strings.Builder
	f.ok(testkit.Must(f.BatchResults(ctx, b.ID))(&file))
	f.want(fmt.Sprint(strings.Count(file.String(), "Its data is withheld"), strings.Count(file.String(), "lines is cut"), strings.Count(file.String(), ",11\r")), "1 1 0")
	f.want(f.sql(rows)+f.sql("SELECT count(*) FROM writes"), "succeeded\nsucceeded3")
}

func TestAnEditedContractIsAVersionToApprove(t *testing.T) {
	f := newFleet(t)
	ctx := t.Context()
	digest := f.approved(price)
	for rules, want := range map[string]string{`{"max": "a lot"}`: "no grouping", `{"maximum": 1}`: `no key "maximum"`, `{"enforce": ["band"]}`: "changes nothing", `{"max": {}}`: "a text, a number"} {
		var parsed flow.Params
		f.ok(json.Unmarshal([]byte(rules), &parsed))
		if _, err := f.EditContract(ctx, author, "f", digest, "price", parsed); flow.CodeOf(err) != flow.CodeInvalidRequest || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %s", rules, err, want)
		}
	}
	review := testkit.Must(f.EditContract(ctx, author, "f", digest, "price", flow.Params{"max": json.Number("100.50"), "warn": []any{"band"}}))
	f.want(strings.Count(fmt.Sprint(review.Diff), "{+ "), "2")
	f.want(f.outcome(f.replay(priced(129)).ID), "succeeded")

	// A watched run of it is judged by it, and says nothing about the version that is at work.
	for value, want := range map[int]string{129: withheld, 99: "succeeded"} {
		watched := testkit.Must(f.admit(flow.RunRequest{Watch: true, Version: review.Digest}, ""))
		f.ok(testkit.Must(f.Claim(ctx, watched.ID)).Finish(ctx, priced(value)))
		f.want(f.outcome(watched.ID)+f.health()+f.latest(flow.Selection{}, flow.Freshness{}), want+`healthy false{"price":129}`)
	}
	testkit.Must(f.Approve(ctx, admin, "f", review.Digest))
	f.want(f.outcome(f.replay(priced(129)).ID), withheld)
	f.want(testkit.Must(f.EditContract(ctx, admin, "f", review.Digest, "price", flow.Params{"max": nil, "enforce": "band"})).Digest, digest)
}
