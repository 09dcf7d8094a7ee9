package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"sync"
	"sync/atomic"
	"time"

	"github.com/rote/rote/bench/internal/stats"
	"github.com/rote/rote/flow"
	"github.com/rote/rote/internal/service"
)

const workers, callers = 16, 4

func benchQueue(ctx context.Context, r *rig, runs int) error {
	d, err := r.scratch(ctx, freeAll)
	if err != nil {
		return err
	}
	svc, closeIt, err := d.open(ctx, workers)
	if err != nil {
		return err
	}
	defer closeIt()
	if err := oneAtATime(ctx, d, svc, min(runs, 300)); err != nil {
		return err
	}
	heading("What runs store", "Runs", "Runs a second", "CPU of Rote for a run", "CPU of Postgres for a run", "WAL for a run")
	if _, err := full.saturate(ctx, r, d, svc, runs); err != nil {
		return err
	}
	if _, err := slow.saturate(ctx, r, d, svc, (runs+1)/2); err != nil {
		return err
	}
	rate, err := plain.saturate(ctx, r, d, svc, runs)
	return cmp.Or(err, target(rate >= 300, "%.0f runs a second", rate))
}

// oneAtATime starts each run as soon as the one before has ended. Its caller is at another service than its worker.
func oneAtATime(ctx context.Context, d database, svc *service.Service, runs int) error {
	caller, closeIt, err := d.open(ctx, 0)
	if err != nil {
		return err
	}
	defer closeIt()
	type turn struct {
		claimed, ending time.Time
		err             error
	}
	turns := make(chan turn, runs)
	consumer, err := svc.Consume(ctx, workers, func(ctx context.Context, c *service.Claim) {
		claimed := time.Now()
		o, err := full.pretend(ctx, c)
		time.Sleep(10 * time.Millisecond) // the caller is waiting by now
		ending := time.Now()
		turns <- turn{claimed, ending, errors.Join(err, full.finish(ctx, c, o))}
	})
	if err != nil {
		return err
	}
	defer func() { _ = consumer.Stop(ctx) }() // no run is under way, or one has failed
	var starts, ends []time.Duration
	for n := 1; n <= runs; n++ {
		asked := time.Now()
		run, err := caller.Admit(ctx, request(n))
		if err == nil {
			run, err = caller.Wait(ctx, run.ID, time.Minute)
		}
		told := time.Now()
		if err != nil || run.Status != flow.StatusSucceeded {
			return errors.Join(err, fmt.Errorf("run %s has not succeeded, and is %q", run.ID, run.Status))
		}
		t := <-turns
		if starts, ends = append(starts, t.claimed.Sub(asked)), append(ends, told.Sub(t.ending)); t.err != nil {
			return t.err
		}
	}
	heading("One run at a time", "Median", "95th percentile")
	row("From the call to admit until a worker has the run", ms(stats.Median(starts)), ms(stats.Percentile(starts, 95)))
	row("From its last event until the caller has the result", ms(stats.Median(ends)), ms(stats.Percentile(ends, 95)))
	return nil
}

// saturate keeps twice as many runs unfinished as there are workers, and goes through the flows in turn.
func (l load) saturate(ctx context.Context, r *rig, d database, svc *service.Service, runs int) (rate float64, _ error) {
	working, fail := context.WithCancelCause(ctx)
	defer fail(nil)
	unfinished := make(chan struct{}, 2*workers)
	var admitted, ended, writes atomic.Int64
	consumer, err := svc.Consume(ctx, workers, func(ctx context.Context, c *service.Claim) {
		o, err := l.pretend(ctx, c)
		if err = errors.Join(err, l.finish(ctx, c, o)); err != nil || ended.Add(1) == int64(runs) {
			fail(err)
		}
		<-unfinished
	})
	var walBefore, walAfter float64
	const wal = `SELECT pg_current_wal_lsn() - '0/0'`
	if err = errors.Join(err, d.query(ctx, wal, &walBefore)); err != nil {
		return 0, err
	}
	began, cpu := time.Now(), r.cpuFromNow(os.Getpid())
	var loops sync.WaitGroup
	for range callers {
		loops.Go(func() {
			for n := int(admitted.Add(1)); n <= runs; n = int(admitted.Add(1)) {
				select {
				case <-working.Done():
					return
				case unfinished <- struct{}{}:
				}
				if !l.full && flowWrites(n) {
					n = 1 + (n+large.flows/2+2)%large.flows // one that reads
				}
				if _, err := svc.Admit(ctx, request(n)); err != nil {
					fail(err)
				} else if flowWrites(n) {
					writes.Add(1)
				}
			}
		})
	}
	loops.Go(func() { keepHouse(working, svc, fail) })
	<-working.Done()
	took := time.Since(began)
	own, postgres := cpu()
	loops.Wait()
	if err := errors.Join(consumer.Stop(ctx), d.query(ctx, wal, &walAfter)); err != nil || ended.Load() != int64(runs) {
		return 0, errors.Join(err, context.Cause(working))
	}
	rate = float64(runs) / took.Seconds()
	row(l.name, runs, fmt.Sprintf("%.0f", rate),
		ms(own/time.Duration(runs)), ms(postgres/time.Duration(runs)), fmt.Sprintf("%.0f KiB", (walAfter-walBefore)/float64(runs)/1024))
	return rate, l.audit(ctx, d, began, runs, int(writes.Load()))
}

// keepHouse does what a server does meanwhile, and as often.
func keepHouse(ctx context.Context, svc *service.Service, fail func(error)) {
	for turn := 0; ; turn++ {
		select {
		case <-ctx.Done():
			return
		case <-time.After(time.Second):
		}
		err := svc.Recover(ctx)
		if err == nil && turn%2 == 0 {
			err = svc.WatchAlerts(ctx, time.Now())
		}
		if err != nil {
			fail(err)
		}
	}
}
