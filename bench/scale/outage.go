package main

import (
	"context"
	"errors"
	"fmt"
	"syscall"
	"time"

	"github.com/rote/rote/bench/internal/stats"
)

var outagePages = []page{
	{name: "Fleet", at: func(f fleet, _ int) (string, texts) { return "/", texts{flowRow: 50, counted("Failing", f.flows): 1} }},
	{name: "Inbox", at: func(f fleet, _ int) (string, texts) {
		return "/inbox", texts{fmt.Sprint(f.flows, " flows are failing"): 1}
	}},
	{name: "`/metrics`", scrape: true, at: func(f fleet, _ int) (string, texts) { return "/metrics", texts{`,state="failing"} 1`: f.flows} }},
}

// benchOutage has no targets. It shows what the pages cost when no flow is healthy.
func benchOutage(ctx context.Context, r *rig) error {
	d, err := r.scratch(ctx, freeAll)
	if err != nil {
		return err
	}
	svc, closeIt, err := d.open(ctx, 0)
	if err != nil {
		return err
	}
	err = errors.Join(d.exec(ctx, `
		UPDATE flows SET last_error = '{"code":"timeout","message":"the site did not answer."}';
		UPDATE schedules SET failed_run = last_run_id, failure = last_error FROM flows WHERE id = flow_id`, `VACUUM ANALYZE flows, schedules`),
		svc.WatchAlerts(ctx, time.Now()))
	if closeIt(); err != nil {
		return err
	}
	server, err := r.launch(ctx, "outage", d, "ROTE_ROLES=web")
	if err != nil {
		return err
	}
	defer server.Stop(syscall.SIGTERM)
	heading("When all 10,000 flows fail", "Median", "95th percentile")
	s := &served{fleet: large, Process: server}
	for _, p := range outagePages {
		times, err := p.measure(ctx, p.rounds()/2, s)
		if err != nil {
			return fmt.Errorf("%s: %w", p.name, err)
		}
		row(p.name, ms(stats.Median(times[0])), ms(stats.Percentile(times[0], 95)))
	}
	return nil
}
