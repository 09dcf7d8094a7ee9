package service

import (
	"context"
	"sync"
	"time"

	"github.com/rote/rote/flow"
	"github.com/rote/rote/internal/store"
)

// logDelay is how long an event waits for others to be stored with.
var logDelay = 50 * time.Millisecond

// Beyond these the run waits for its log, which bounds its memory when Postgres is slow.
const (
	maxUnstoredEvents   = 256
	maxUnstoredPictures = 4 << 20
)

// runLog holds the events of a claim that are not stored yet.
type runLog struct {
	// storing is held from taking entries until they are stored, which keeps them in order.
	storing sync.Mutex
	// heldUpEnd is set once the run's end has been put off for its log.
	heldUpEnd bool

	mu      sync.Mutex
	entries []store.Entry
	timer   *time.Timer
}

// Log appends an event, and its picture if it has one, to the run's log, and does not wait for Postgres. It is stored
// within logDelay, and before the run's next write, question or end. The caller must not change the picture afterwards.
func (c *Claim) Log(event flow.Event, picture []byte) {
	l := &c.log
	l.mu.Lock()
	l.entries = append(l.entries, store.Entry{Event: event, Picture: picture})
	if l.timer == nil {
		l.timer = time.AfterFunc(logDelay, c.flushLog)
	}
	full := tooMany(l.entries)
	l.mu.Unlock()
	if full {
		c.flushLog()
	}
}

func tooMany(entries []store.Entry) bool {
	size := 0
	for _, e := range entries {
		size += len(e.Picture)
	}
	return len(entries) >= maxUnstoredEvents || size >= maxUnstoredPictures
}

// thinned makes room in a log that is full and cannot be stored. Its pictures go, and then the oldest events, warnings last.
func thinned(entries []store.Entry) []store.Entry {
	if !tooMany(entries) {
		return entries
	}
	var kept []store.Entry
	excess := len(entries) - maxUnstoredEvents/2
	for _, e := range entries {
		if excess > 0 && e.Event.Outcome != flow.OutcomeWarning {
			excess--
		} else {
			kept = append(kept, store.Entry{Event: e.Event})
		}
	}
	return kept[max(0, excess):]
}

// Record is Log, and waits until the event is stored.
func (c *Claim) Record(ctx context.Context, event flow.Event, picture []byte) error {
	return c.storeLog(ctx, store.Entry{Event: event, Picture: picture})
}

// flushLog only warns, since no run fails for its log.
func (c *Claim) flushLog() { c.warnOfLog(c.storeLog(context.Background())) }

func (c *Claim) warnOfLog(err error) {
	if err != nil {
		c.svc.log.Warn("events were not recorded", "run", c.Run.ID, "flow", c.Run.Flow, "cause", err)
	}
}

// closeLog has the run's end tried again, once, if Postgres could not be reached. The end itself might get through on another connection.
func (c *Claim) closeLog(ctx context.Context) error {
	err := c.storeLog(ctx)
	if store.IsOutage(err) && !c.log.heldUpEnd {
		c.log.heldUpEnd = true
		return err
	}
	c.warnOfLog(err)
	return nil
}

// storeLog outlasts the run's context, since the log says why a run was stopped. What meets an outage is kept for the
// next try, within the bounds. If only the answer was lost, it is then stored twice, which is better than a gap.
func (c *Claim) storeLog(ctx context.Context, more ...store.Entry) error {
	c.log.storing.Lock()
	defer c.log.storing.Unlock()
	entries := append(c.log.take(), more...)
	if len(entries) == 0 {
		return nil
	}
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), recordTimeout)
	defer cancel()
	err := c.svc.store.AppendEntries(ctx, c.Run.ID, c.fence, LeaseTerm, entries)
	if store.IsOutage(err) {
		c.log.mu.Lock()
		defer c.log.mu.Unlock()
		c.log.entries = append(thinned(entries), c.log.entries...)
	}
	return orClaimLost(err)
}

func (l *runLog) take() []store.Entry {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.timer != nil {
		l.timer.Stop()
	}
	entries := l.entries
	l.entries, l.timer = nil, nil
	return entries
}
