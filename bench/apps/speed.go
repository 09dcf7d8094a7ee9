package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"time"

	"github.com/rote/rote/bench/internal/procs"
	"github.com/rote/rote/flow"
)

// race sets Rote against hand-written scripts.
type race struct {
	*benchmark
	office    office
	startPeer func() (*peer, error)
	warm      *peer

	laps []*laps
	// firstVisits are the times from an API request to the site's first.
	firstVisits []time.Duration
	load        *load
	memory      []footprint
}

// laps are one task's times.
type laps struct {
	file             string
	local            bool
	rote, warm, cold []time.Duration
}

// warmUps are the rounds that are judged and not timed.
const warmUps = 2

func benchSpeed(ctx context.Context, o options) (err error) {
	r := &race{}
	if r.startPeer, err = peerStarter(ctx); err != nil {
		return err
	}
	if r.benchmark, err = newBenchmark(ctx, o); err != nil {
		return err
	}
	defer r.close()
	if r.warm, err = r.startPeer(); err != nil {
		return err
	}
	defer r.warm.stop()
	// What has been measured is reported even if a later part fails.
	defer func() {
		if err == nil || r.measured() {
			err = errors.Join(err, r.report(os.Stdout))
		}
	}()

	if err := r.on(ctx, r.office.app(), r.locally); err != nil {
		return err
	}
	others := apps()
	for i := range others {
		others[i].tasks = others[i].raced
	}
	for _, a := range o.choose(others) {
		if err := r.on(ctx, a, func(ctx context.Context, a app) error {
			_, err := r.compare(ctx, a)
			return err
		}); err != nil {
			return err
		}
	}
	return nil
}

// locally takes the office's tasks one at a time, and then many at once.
func (r *race) locally(ctx context.Context, a app) error {
	if !r.only.MatchString("saturation") && !r.only.MatchString("memory") {
		a.tasks = slices.DeleteFunc(a.tasks, func(t task) bool { return !r.only.MatchString(t.file) })
	}
	trials, err := r.compare(ctx, a)
	if err == nil && r.only.MatchString("saturation") {
		err = r.saturate(ctx, trials)
	}
	if err == nil && r.only.MatchString("memory") {
		err = r.soak(ctx, trials)
	}
	return err
}

// compare has each task approved, and times those that -only matches.
func (r *race) compare(ctx context.Context, a app) (trials []*trial, err error) {
	for _, task := range a.tasks {
		t := &trial{task: task, site: a.site, rote: r.rote(), keep: r.keep, skipDryRun: true}
		if approved, err := t.approve(ctx); !approved {
			return nil, errors.Join(fmt.Errorf("%s was not approved: %s", t.file, t.score.cause()), err)
		}
		if trials = append(trials, t); !r.only.MatchString(t.file) {
			continue
		}
		if err := r.time(ctx, t, a.handler != nil); err != nil {
			return nil, fmt.Errorf("%s: %w", t.file, err)
		}
	}
	return trials, nil
}

// attempt is one way of doing a task.
type attempt func(context.Context, *trial, flow.Params) (flow.Run, error)

func (r *race) byRote(ctx context.Context, t *trial, params flow.Params) (flow.Run, error) {
	run, err := t.rote.Start(ctx, t.name, flow.RunRequest{Params: params}, "")
	if err != nil {
		return run, err
	}
	return t.finish(ctx, run)
}

// time has the three take turns, and the next go first in each round.
func (r *race) time(ctx context.Context, t *trial, local bool) error {
	script, signIn := scriptOf(t), scriptOf(t)
	signIn.Entry, signIn.Params = "signIn", flow.Params{"user": adminUser, "password": adminPassword}
	session, err := r.warm.run(signIn)
	if err != nil {
		return err
	}
	script.State = session.Data
	var cold *peer
	l := &laps{file: t.file, local: local}
	ways := []struct {
		times *[]time.Duration
		do    attempt
	}{
		{&l.rote, r.byRote},
		{&l.warm, func(_ context.Context, _ *trial, params flow.Params) (flow.Run, error) {
			script.Params = params
			return r.warm.run(script)
		}},
		{&l.cold, func(_ context.Context, _ *trial, params flow.Params) (_ flow.Run, err error) {
			if cold, err = r.startPeer(); err != nil {
				return flow.Run{}, err
			}
			script.Params = params
			return cold.run(script)
		}},
	}
	rounds := r.rounds
	if !local {
		rounds = max(1, rounds/2)
	}
	for round := range warmUps + rounds {
		for i := range ways {
			way := turn(round+i, ways...)
			began, took, err := r.lap(ctx, t, way.do)
			if cold != nil {
				cold.stop()
				cold = nil
			}
			if err != nil {
				return err
			} else if round < warmUps {
				continue
			}
			if *way.times = append(*way.times, took); local && way.times == &l.rote {
				r.firstVisits = append(r.firstVisits, r.office.takeVisit().Sub(began))
			}
		}
	}
	r.laps = append(r.laps, l)
	fmt.Fprintf(os.Stderr, "%s: Rote %s, warm script %s, cold script %s\n", t.file, spread(l.rote), spread(l.warm), spread(l.cold))
	return nil
}

// lap times one attempt, on the task's next round, and fails unless it was right.
func (r *race) lap(ctx context.Context, t *trial, do attempt) (began time.Time, took time.Duration, err error) {
	want, err := t.next(ctx)
	var o outcome
	if err == nil {
		o.before, err = t.stored(ctx)
	}
	if err != nil {
		return began, 0, err
	}
	awaitCalm()
	r.office.takeVisit()
	began = time.Now()
	o.run, err = do(ctx, t, want.params)
	if took = time.Since(began); err == nil {
		o.after, err = t.stored(ctx)
	}
	if err == nil {
		err = want.demand(o)
	}
	return began, took, err
}

// demand returns an error unless the run was right.
func (e expectation) demand(o outcome) error {
	if v, cause := e.judge(o); v != right {
		return fmt.Errorf("a run was %s: %s", v, cause)
	}
	return nil
}

// awaitCalm keeps what one side does after its result, such as closing a context, out of the other's time.
func awaitCalm() {
	for before, tries := cpuOfOthers(), 0; tries < 30; tries++ {
		time.Sleep(100 * time.Millisecond)
		now := cpuOfOthers()
		if (now - before).Abs() <= 10*time.Millisecond {
			return
		}
		before = now
	}
}

func cpuOfOthers() (sum time.Duration) {
	for _, p := range procs.Family(os.Getpid()) {
		if p.Depth > 0 {
			sum += p.CPU()
		}
	}
	return sum
}
