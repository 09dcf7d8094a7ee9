package main

import (
	"context"
	"fmt"
	"os"
	"slices"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/rote/rote/bench/internal/procs"
	"github.com/rote/rote/flow"
)

// load is what each side does when it is never short of work.
type load struct {
	// concurrency is the script's best.
	concurrency  int
	rote, script []burst
}

type burst struct {
	perMinute float64
	// cpu is that of each run, in all processes but the site's.
	cpu time.Duration
}

const (
	burstRuns, bursts = 60, 3
	// callers keep a queue behind the server's workers.
	callers = 8
)

// saturate finds the script's best concurrency, and then has the two take turns.
func (r *race) saturate(ctx context.Context, trials []*trial) error {
	byScript := func(_ context.Context, t *trial, params flow.Params) (flow.Run, error) {
		script := scriptOf(t)
		script.Params = params
		return r.warm.run(script)
	}
	l := &load{}
	best := 0.0
	for _, concurrency := range []int{2, 4, 6, 8, 12} {
		b, err := r.burst(ctx, trials, burstRuns/2, concurrency, byScript)
		if err != nil {
			return err
		} else if b.perMinute > best {
			best, l.concurrency = b.perMinute, concurrency
		}
	}
	for range bursts {
		ours, err := r.burst(ctx, trials, burstRuns, callers, r.byRote)
		if err != nil {
			return err
		}
		theirs, err := r.burst(ctx, trials, burstRuns, l.concurrency, byScript)
		if err != nil {
			return err
		}
		l.rote, l.script = append(l.rote, ours), append(l.script, theirs)
	}
	r.load = l
	fmt.Fprintf(os.Stderr, "Runs a minute: Rote %.0f, script %.0f\n", typical(l.rote).perMinute, typical(l.script).perMinute)
	return nil
}

// burst takes the office's tasks in turn, and fails unless every run was right and the site stored each write once.
func (r *race) burst(ctx context.Context, trials []*trial, runs, concurrency int, do attempt) (burst, error) {
	before, err := r.office.stored(ctx)
	if err != nil {
		return burst{}, err
	}
	awaitCalm()
	began, cpu := time.Now(), cpuOfOthers()
	var mu sync.Mutex
	var all expectation
	group, groupCtx := errgroup.WithContext(ctx)
	group.SetLimit(concurrency)
	for n := 0; n < runs && groupCtx.Err() == nil; n++ {
		t := turn(n, trials...)
		group.Go(func() error {
			mu.Lock()
			want, err := t.next(groupCtx)
			all.adds = append(all.adds, want.adds...)
			mu.Unlock()
			var o outcome
			if err == nil {
				o.run, err = do(groupCtx, t, want.params)
			}
			if err != nil {
				return err
			}
			return expectation{data: want.data}.demand(o)
		})
	}
	if err := group.Wait(); err != nil {
		return burst{}, err
	}
	took := time.Since(began)
	awaitCalm()
	after, err := r.office.stored(ctx)
	if err == nil && !slices.Equal(after, all.applied(before)) {
		err = fmt.Errorf("the site stored %d records, and they are not the %d that were asked for", len(after)-len(before), len(all.adds))
	}
	return burst{float64(runs) / took.Minutes(), (cpuOfOthers() - cpu) / time.Duration(runs)}, err
}

// footprint is an idle server's memory in MiB, after some runs. Browser has the driver's too.
type footprint struct {
	runs            int
	server, browser float64
}

// soak takes a new server through 2,000 runs.
func (r *race) soak(ctx context.Context, trials []*trial) error {
	if err := r.relaunch(ctx); err != nil {
		return err
	}
	for _, t := range trials {
		t.rote = r.rote()
	}
	var readings []footprint
	for done := 0; ; done += soakStep {
		time.Sleep(2 * time.Second) // for the processes of the last pages to end
		f := footprint{runs: done}
		for _, p := range procs.Family(r.server.Pid()) {
			if p.Depth == 0 {
				f.server = p.Mebibytes()
			} else if p.Comm != "postgres" {
				f.browser += p.Mebibytes()
			}
		}
		fmt.Fprintf(os.Stderr, "After %d runs: %.0f MiB\n", done, f.server+f.browser)
		if readings = append(readings, f); done >= soakRuns {
			r.memory = readings
			return nil
		}
		if _, err := r.burst(ctx, trials, soakStep, callers, r.byRote); err != nil {
			return err
		}
	}
}

const soakRuns, soakStep = 2000, 200
