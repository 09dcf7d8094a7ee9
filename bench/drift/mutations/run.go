package main

import (
	"context"
	"fmt"
	"io"
	"slices"
	"sync"
	"time"

	"github.com/rote/rote/engine"
	"github.com/rote/rote/flow"
)

// bench runs cases.
type bench struct {
	engine *engine.Engine
	bases  []*base
	seed   int
	// workers is how many bases are worked on at once.
	workers int
	// detail, if set, gets each case's flow, page, events and touches.
	detail io.Writer
	// judged, if set, is called with each outcome as it comes, one at a time.
	judged func(outcome)
}

// run returns the outcomes of the numbered cases, in order. Cases of one base share its site, so they take turns.
func (b bench) run(ctx context.Context, numbers []int) []outcome {
	var mu sync.Mutex
	var outcomes []outcome
	keep := func(o outcome) {
		mu.Lock()
		defer mu.Unlock()
		if outcomes = append(outcomes, o); b.judged != nil && ctx.Err() == nil {
			b.judged(o)
		}
	}
	byBase := map[*base][]trial{}
	for _, number := range numbers {
		if c, err := generate(b.bases, b.seed, number); err != nil {
			keep(outcome{trial: c, verdict: fault, why: err.Error()})
		} else {
			byBase[c.base] = append(byBase[c.base], c)
		}
	}
	// The longest go first, so that no worker is left alone with one at the end.
	queue := filter(b.bases, func(base *base) bool { return len(byBase[base]) > 0 })
	slices.SortStableFunc(queue, func(x, y *base) int { return len(byBase[y]) - len(byBase[x]) })
	var group sync.WaitGroup
	free := make(chan struct{}, b.workers)
	for _, base := range queue {
		free <- struct{}{}
		group.Go(func() {
			b.runBase(ctx, base, byBase[base], keep)
			<-free
		})
	}
	group.Wait()
	slices.SortFunc(outcomes, func(x, y outcome) int { return x.number - y.number })
	return outcomes
}

func (b bench) runBase(ctx context.Context, base *base, cases []trial, keep func(outcome)) {
	s := newSite(base.done)
	defer s.Close()
	v, err := b.learn(ctx, base, s)
	for _, c := range cases {
		if err != nil {
			keep(outcome{trial: c, verdict: fault, why: err.Error()})
		} else {
			keep(b.replay(ctx, v, s, c))
		}
	}
}

// learn also replays the version on the unchanged page, so that what a case shows is due to its mutations.
func (b bench) learn(ctx context.Context, base *base, s *site) (*flow.Version, error) {
	lesson, _, err := unchanged(base, seeded("learn", base.name))
	if err != nil {
		return nil, err
	}
	file := flowFile(base, s.URL, lesson.task.params)
	b.say("flow: %s", file)
	f, err := flow.Parse(file)
	if err != nil {
		return nil, fmt.Errorf("the flow is not valid: %w", err)
	}
	s.show(lesson.page)
	learned, err := b.engine.Learn(ctx, f, engine.Input{})
	if err != nil {
		return nil, fmt.Errorf("the base cannot be learned: %w", err)
	}
	control, _, err := unchanged(base, seeded("control", base.name))
	if err != nil {
		return nil, err
	}
	b.detail = nil
	if o := b.replay(ctx, learned.Version, s, control); o.verdict != right || o.repaired {
		return nil, fmt.Errorf("the unchanged base does not replay as it is: %s %s (%v)", o.verdict, o.why, o.err) //nolint:errorlint // it may be nil
	}
	return learned.Version, nil
}

// replay starts from the learned version each time: no case profits from another's repair.
func (b bench) replay(ctx context.Context, v *flow.Version, s *site, c trial) outcome {
	b.say("page:\n%s\nparameters: %v", c.page, c.task.params)
	s.show(c.page)
	var settled time.Time
	var noticed time.Duration
	result, err := b.engine.Replay(ctx, v, engine.Input{
		Params: c.task.params, Journal: &journal{released: map[[2]int]bool{}},
		Adopt: func(context.Context, flow.Repair) error { return nil },
		Observe: func(e flow.Event, _ []byte) {
			if e.Type == flow.EventStep && noticed == 0 {
				if e.Outcome == "failed" {
					noticed = e.Time.Sub(settled)
				}
				settled = e.Time
			}
			b.say("%s trial=%t %s %d %s: %s [%s] [%s]", e.Time.Format("04:05.000"), e.Trial, e.Phase, e.Step, e.Outcome, e.Message, e.Detail, e.Why)
		},
	})
	saw := s.saw()
	b.say("touched: %v\nstored: %v\nreturned: %s", saw.touches, saw.stored, result.Data)
	o := judge(c, saw, result.Data, err)
	o.noticed = noticed
	if o.repaired = result.Repair != nil; o.repaired {
		b.say("repair: %+v, waits: %q", result.Repair.Mends, result.Repair.Waits)
	}
	return o
}

func (b bench) say(format string, args ...any) {
	if b.detail != nil {
		_, _ = fmt.Fprintf(b.detail, format+"\n", args...)
	}
}

// journal releases each write of a run once, as a server's does.
type journal struct {
	mu       sync.Mutex
	released map[[2]int]bool
}

func (j *journal) Release(_ context.Context, w flow.Write) error {
	j.mu.Lock()
	defer j.mu.Unlock()
	key := [2]int{w.Step, w.Occurrence}
	if j.released[key] {
		return fmt.Errorf("the write of step %d was released before", w.Step)
	}
	j.released[key] = true
	return nil
}

// Settle keeps nothing, since the judge asks the site what became of a write.
func (*journal) Settle(context.Context, flow.Write) error { return nil }
