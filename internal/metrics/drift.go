package metrics

import (
	"context"
	"errors"

	"github.com/prometheus/client_golang/prometheus"

	"github.com/rote/rote/flow"
	"github.com/rote/rote/internal/service"
)

var (
	repairsTotal = prometheus.NewDesc("rote_repairs_total", "Repairs that have been filed for review.", []string{"flow"}, nil)
	repairs      = prometheus.NewDesc("rote_flow_repair", "1 if the flow has a repair in the state, which is waiting or in_use; else 0.", []string{"flow", "state"}, nil)
	canaryFailed = prometheus.NewDesc("rote_flow_canary_failed",
		"1 from a failed canary until a canary or replay succeeds, or a version is approved; else 0.", []string{"flow"}, nil)
)

// drift collects what is known of sites that have changed.
type drift struct{ svc *service.Service }

func (drift) Describe(ch chan<- *prometheus.Desc) {
	for _, desc := range []*prometheus.Desc{repairsTotal, repairs, canaryFailed} {
		ch <- desc
	}
}

func (d drift) Collect(ch chan<- prometheus.Metric) {
	ctx, cancel := context.WithTimeout(context.Background(), scrapeTimeout)
	defer cancel()
	flows, flowsErr := d.svc.Flows(ctx)
	counts, countsErr := d.svc.RepairCounts(ctx)
	if err := errors.Join(flowsErr, countsErr); err != nil {
		ch <- prometheus.NewInvalidMetric(repairs, d.svc.Public(ctx, err))
		return
	}
	for _, c := range counts {
		ch <- prometheus.MustNewConstMetric(repairsTotal, prometheus.CounterValue, float64(c.Count), c.Flow)
	}
	for _, s := range flows {
		if s.Health == flow.HealthArchived {
			continue
		}
		ch <- prometheus.MustNewConstMetric(repairs, prometheus.GaugeValue, oneIf(s.RepairWaiting != nil), s.Name, string(flow.RepairWaiting))
		ch <- prometheus.MustNewConstMetric(repairs, prometheus.GaugeValue, oneIf(s.RepairInUse != nil), s.Name, string(flow.RepairInUse))
		ch <- prometheus.MustNewConstMetric(canaryFailed, prometheus.GaugeValue, oneIf(s.FailedCanary != nil), s.Name)
	}
}
