package service_test

import (
	"context"
	"fmt"
	"sync"
	"testing"
	"time"

	"github.com/rote/rote/flow"
	"github.com/rote/rote/internal/service"
	"github.com/rote/rote/internal/testkit"
)

// callCosting returns a call of 110 tokens.
func callCosting(cost *float64) flow.ModelCall {
	return flow.ModelCall{Time: time.Now(), Model: "p/m", Purpose: flow.PurposeStep, ModelUsage: flow.ModelUsage{InputTokens: 100, CachedTokens: 40, OutputTokens: 10, Cost: cost}}
}

func (f *fleet) usage(id string) string {
	run := testkit.Must(f.Run(f.t.Context(), id))
	if run.ModelUsage == nil {
		return fmt.Sprint(run.ModelCalls)
	}
	return run.ModelUsage.Describe(run.ModelCalls)
}

func (f *fleet) today() string {
	day := testkit.Must(f.Models(f.t.Context())).Today
	return day.Describe(int(day.Calls))
}

// spend makes calls until it is refused, and returns the refusal.
func (f *fleet) spend(m *service.Meter, cost *float64) error {
	for range 50 {
		if err := m.Allow(f.t.Context()); err != nil {
			return err
		}
		m.Record(f.t.Context(), callCosting(cost))
	}
	return nil
}

func TestCallsOutliveAClaimAndAnUnknownPriceStaysUnknown(t *testing.T) {
	f := newFleet(t)
	f.approved(reads)
	c := f.claim(flow.KindReplay)
	f.want(f.usage(c.Run.ID), "0")
	c.Meter.Record(t.Context(), callCosting(new(0.1)))
	f.killWorkers()
	cancelled, cancel := context.WithCancel(t.Context())
	cancel()
	c.Meter.Record(cancelled, callCosting(new(0.2)))
	f.want(f.usage(c.Run.ID), "2 calls, 200 tokens in (80 cached), 20 out, cost $0.30")

	again := testkit.Must(f.Claim(t.Context(), c.Run.ID))
	odd := callCosting(nil)
	odd.Failure, odd.OutputTokens = "bad \x00\xff bytes", -500
	again.Meter.Record(t.Context(), odd)
	f.ok(again.Finish(t.Context(), service.Outcome{Failure: flow.Errorf(flow.CodeModelFailed, "no.")}))
	const all = "3 calls, 300 tokens in (120 cached), 20 out, cost unknown"
	f.want(f.usage(c.Run.ID), all)
	f.want(f.today(), all)
	f.want(testkit.Must(f.ModelCalls(t.Context(), c.Run.ID))[2].Failure, "bad \uFFFD\uFFFD bytes")
	f.want(testkit.Must(f.ModelCounts(t.Context())), "[{p/m step 1 {3 1 300 120 20 0.3}}]")
}

func TestEachLimitOfARunsBudgetEndsItsCalls(t *testing.T) {
	f := newFleet(t)
	f.approved(reads)
	for budget, want := range map[flow.ModelBudget]string{
		{Calls: 2}:                "2 calls on models, and ROTE_MODEL_RUN_BUDGET allows 2 calls",
		{Calls: 9, Tokens: 300}:   "330 tokens on models, and ROTE_MODEL_RUN_BUDGET allows 300 tokens",
		{Calls: 20, Dollars: 0.8}: "$0.80 on models, and ROTE_MODEL_RUN_BUDGET allows $0.80",
	} {
		f.SetModels(flow.ModelSettings{RunBudget: budget})
		err := f.spend(f.claim(flow.KindReplay).Meter, new(0.1))
		f.want(fmt.Sprint(flow.CodeOf(err), ": ", err), "model_budget: the run has used "+want+". Raise that, or give the flow a narrower goal.")
	}
}

func TestServersShareTheDaysBudgetAndOvershootOnlyByCallsInFlight(t *testing.T) {
	f := newFleet(t)
	f.approved(reads)
	other := testkit.Must(service.New(t.Context(), f.store, key, quiet))
	const limit, inFlight = 10, 4
	var wg sync.WaitGroup
	for _, svc := range []*service.Service{f.Service, other} {
		svc.SetModels(flow.ModelSettings{DayBudget: flow.ModelBudget{Calls: limit}})
		c := testkit.Must(svc.Claim(t.Context(), testkit.Must(f.admit(flow.RunRequest{}, "")).ID))
		for range inFlight / 2 {
			wg.Go(func() { f.want(flow.CodeOf(f.spend(c.Meter, nil)), "model_budget") })
		}
	}
	wg.Wait()
	day := testkit.Must(f.Models(t.Context())).Today
	if day.Calls < limit || day.Calls >= limit+inFlight || day.Refusal == nil {
		t.Errorf("the day has %d calls, and the refusal %v", day.Calls, day.Refusal)
	}
	f.sql("UPDATE model_days SET day = day - 1")
	f.ok(f.claim(flow.KindReplay).Meter.Allow(t.Context()))
}

func TestNoCallIsAllowedWhileAnEarlierOneIsNotStored(t *testing.T) {
	f := newFleet(t)
	f.approved(reads)
	c := f.claim(flow.KindReplay)
	f.sql("ALTER TABLE model_calls ADD CONSTRAINT down CHECK (false)")
	c.Meter.Record(t.Context(), callCosting(nil))
	f.want(flow.CodeOf(c.Meter.Allow(t.Context())), "internal")
	f.sql("ALTER TABLE model_calls DROP CONSTRAINT down")
	f.ok(c.Finish(t.Context(), service.Outcome{}))
	f.want(f.today(), "1 call, 100 tokens in (40 cached), 10 out, cost unknown")
}
