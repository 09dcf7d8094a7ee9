package metrics

import (
	"context"
	"errors"

	"github.com/prometheus/client_golang/prometheus"

	"github.com/rote/rote/internal/service"
)

var (
	modelCalls  = prometheus.NewDesc("rote_model_calls_total", "Calls to models, retries included. The outcome is succeeded or failed.", []string{"model", "purpose", "outcome"}, nil)
	modelTokens = prometheus.NewDesc("rote_model_tokens_total", "Their tokens. The kinds do not overlap: uncached_input, cached_input and output.", []string{"model", "kind"}, nil)
	modelCost   = prometheus.NewDesc("rote_model_cost_usd_total", "The cost of the calls whose price was known. A model that has had none is absent.", []string{"model"}, nil)
	unpriced    = prometheus.NewDesc("rote_model_unpriced_calls_total", "Calls whose price was unknown.", []string{"model"}, nil)
	budgetSpent = prometheus.NewDesc("rote_model_day_budget_spent", "1 while the day's budget allows no further call; else 0.", nil, nil)
	auditFlags  = prometheus.NewDesc("rote_audit_flags", "Runs whose data an audit has flagged, and no approver has cleared.", []string{"flow"}, nil)
)

// models collects what models have used, and what their audits have flagged.
type models struct{ svc *service.Service }

func (models) Describe(ch chan<- *prometheus.Desc) {
	for _, desc := range []*prometheus.Desc{modelCalls, modelTokens, modelCost, unpriced, budgetSpent, auditFlags} {
		ch <- desc
	}
}

func (m models) Collect(ch chan<- prometheus.Metric) {
	ctx, cancel := context.WithTimeout(context.Background(), scrapeTimeout)
	defer cancel()
	counts, countsErr := m.svc.ModelCounts(ctx)
	now, nowErr := m.svc.Models(ctx)
	flags, flagsErr := m.svc.AuditFlagCounts(ctx)
	if err := errors.Join(countsErr, nowErr, flagsErr); err != nil {
		ch <- prometheus.NewInvalidMetric(modelCalls, m.svc.Public(ctx, err))
		return
	}
	counter := func(desc *prometheus.Desc, value float64, labels ...string) {
		ch <- prometheus.MustNewConstMetric(desc, prometheus.CounterValue, value, labels...)
	}
	totals := map[string]service.ModelCount{}
	for _, c := range counts {
		counter(modelCalls, float64(c.Calls-c.Failed), c.Model, string(c.Purpose), "succeeded")
		counter(modelCalls, float64(c.Failed), c.Model, string(c.Purpose), "failed")
		t := totals[c.Model]
		t.Calls, t.Unpriced, t.Dollars = t.Calls+c.Calls, t.Unpriced+c.Unpriced, t.Dollars+c.Dollars
		t.Input, t.Cached, t.Output = t.Input+c.Input, t.Cached+c.Cached, t.Output+c.Output
		totals[c.Model] = t
	}
	for name, t := range totals {
		counter(modelTokens, float64(t.Input-t.Cached), name, "uncached_input")
		counter(modelTokens, float64(t.Cached), name, "cached_input")
		counter(modelTokens, float64(t.Output), name, "output")
		if counter(unpriced, float64(t.Unpriced), name); t.Unpriced < t.Calls {
			counter(modelCost, t.Dollars, name)
		}
	}
	ch <- prometheus.MustNewConstMetric(budgetSpent, prometheus.GaugeValue, oneIf(now.Today.Refusal != nil))
	for _, f := range flags {
		ch <- prometheus.MustNewConstMetric(auditFlags, prometheus.GaugeValue, float64(f.Count), f.Flow)
	}
}
