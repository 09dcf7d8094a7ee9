package main

import (
	"context"
	"fmt"
	"io"
	"net/http/httptest"
	"slices"
	"sync"
	"time"

	"github.com/rote/rote/internal/demo"
)

// arm is one way of entering invoices.
type arm struct {
	name  string
	start func(context.Context, options) (clerk, error)
	// remembers is true if a task builds on the earlier ones, which must then run in order on one portal.
	remembers bool
	// crowd multiplies the number of tasks at a time.
	crowd int
}

const scriptArm, plannerArm, roteArm = "script", "planner", "rote"

var arms = []arm{
	{name: scriptArm, start: startScript, crowd: 1},
	{name: plannerArm, start: startPlanner, crowd: 2},
	{name: roteArm, start: startRote, crowd: 1, remembers: true},
}

func (a arm) String() string { return a.name }

// clerk is an arm at work. Its methods return an error only for a fault of the harness.
type clerk interface {
	// prepare meets the portal before its redesign.
	prepare(ctx context.Context, s *site) (enter, error)
	stop()
}

type enter func(context.Context, task) (claim, error)

// site is a portal that has one task at a time, so that all it sees belongs to that task.
type site struct {
	*demo.Portal
	url   string
	level demo.Design
}

// measure takes the arm through the levels.
func (a arm) measure(ctx context.Context, o options, progress io.Writer) ([]score, error) {
	c, err := a.start(ctx, o)
	if err != nil {
		return nil, err
	}
	defer c.stop()
	var (
		wg     sync.WaitGroup
		mu     sync.Mutex
		slots  = make(chan struct{}, o.parallel*a.crowd)
		scores = make([]score, len(o.levels))
		share  = 1
	)
	if a.remembers {
		share = o.tasks
	}
	for i, level := range o.levels {
		scores[i] = score{arm: a.name, level: level}
		record := func(r result) {
			mu.Lock()
			defer mu.Unlock()
			scores[i].results = append(scores[i].results, r)
			if len(scores[i].results) == o.tasks {
				_, _ = fmt.Fprintf(progress, "%s, %s: %d of %d right\n", a, level, scores[i].count(right), o.tasks)
			}
		}
		for tasks := range slices.Chunk(tasksFor(o.seed, level, o.tasks), share) {
			slots <- struct{}{}
			wg.Go(func() {
				defer func() { <-slots }()
				if ctx.Err() == nil {
					work(ctx, c, level, tasks, record)
				}
			})
		}
	}
	wg.Wait()
	return scores, ctx.Err()
}

// work shows the clerk a new portal, redesigns that, and has the tasks done on it.
func work(ctx context.Context, c clerk, level demo.Design, tasks []task, record func(result)) {
	portal := demo.NewPortal()
	portal.Watch()
	server := httptest.NewServer(portal)
	defer server.Close()
	s := &site{portal, server.URL, level}
	do, err := c.prepare(ctx, s)
	s.Redesign(level)
	for _, t := range tasks {
		if err != nil {
			record(result{verdict: fault, reason: "before the redesign: " + err.Error()})
		} else {
			record(s.attempt(ctx, do, t))
		}
	}
}

// patience keeps a task that hangs from stopping the benchmark.
const patience = 5 * time.Minute

func (s *site) attempt(ctx context.Context, do enter, t task) result {
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	invoices, touches, began := len(s.Invoices()), len(s.Touches()), time.Now()
	c, err := do(ctx, t)
	e := evidence{s.Invoices()[invoices:], s.Touches()[touches:], began, time.Now()}
	r := result{took: e.ended.Sub(began), approvals: c.approvals, log: c.log}
	if r.verdict, r.reason = judge(t, c, e); err != nil {
		r.verdict, r.reason = fault, err.Error()
	}
	return r
}
