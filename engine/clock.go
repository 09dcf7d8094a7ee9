package engine

import (
	"context"
	"sync"
	"time"
)

// clock is a run's own time, which stands still while it waits for a person, a code or another run.
type clock struct {
	mu        sync.Mutex
	lost      time.Duration
	stoppedAt time.Time
	stops     int
}

func (c *clock) now() time.Time {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.stoppedAt.IsZero() {
		return time.Now().Add(-c.lost)
	}
	return c.stoppedAt.Add(-c.lost)
}

// stop holds the clock until resume is called.
func (c *clock) stop() (resume func()) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.stops++; c.stops == 1 {
		c.stoppedAt = time.Now()
	}
	return func() {
		c.mu.Lock()
		defer c.mu.Unlock()
		if c.stops--; c.stops == 0 {
			c.lost, c.stoppedAt = c.lost+time.Since(c.stoppedAt), time.Time{}
		}
	}
}

// limit is context.WithTimeoutCause on this clock.
func (c *clock) limit(ctx context.Context, d time.Duration, cause error) (context.Context, context.CancelFunc) {
	ctx, cancel := context.WithCancelCause(ctx)
	deadline := c.now().Add(d)
	go func() {
		for left := d; left > 0; left = deadline.Sub(c.now()) {
			if pause(ctx, max(left, pollEvery)) != nil {
				return
			}
		}
		cancel(cause)
	}()
	return ctx, func() { cancel(nil) }
}

// stepTime bounds one step.
func (p *pass) stepTime(ctx context.Context) (context.Context, context.CancelFunc) {
	return p.clock.limit(ctx, p.engine.opts.StepTimeout, errStepTimeout)
}

// runTime bounds the whole run.
func (p *pass) runTime(ctx context.Context) (context.Context, context.CancelFunc) {
	if p.engine.opts.RunTimeout == 0 {
		return context.WithCancel(ctx)
	}
	return p.clock.limit(ctx, p.engine.opts.RunTimeout, context.DeadlineExceeded)
}
