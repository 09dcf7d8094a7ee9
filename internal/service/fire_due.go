package service

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"sync"
	"time"

	"github.com/rote/rote/internal/store"
)

const (
	// flowsPerFiring share a transaction, and stay locked for some tens of milliseconds.
	flowsPerFiring = 100
	// firers work at once, so that neither this process nor Postgres waits for the other.
	firers = 3
)

// Now returns the time by which schedules fire. It is the database's, so a server whose clock is wrong fires nothing early.
func (s *Service) Now(ctx context.Context) (time.Time, error) { return s.store.Now(ctx) }

// FireDue turns the slots that are due at now into runs, or records why not. That and the
// schedule's next slot are committed together, so each slot fires once however many schedulers call this.
func (s *Service) FireDue(ctx context.Context, now time.Time) error {
	return s.fireDue(ctx, now, firers)
}

func (s *Service) fireDue(ctx context.Context, now time.Time, atOnce int) error {
	names, err := s.store.FlowsDue(ctx, now)
	if err != nil || len(names) == 0 {
		return err
	}
	fired := s.fireTogether(ctx, names, now, atOnce)
	if len(fired) == len(names) {
		return nil
	}
	// The rest were locked or cannot fire. They come last, so that they stop no other.
	names, err = s.store.FlowsDue(ctx, now)
	for _, name := range names {
		if !fired[name] && ctx.Err() == nil {
			err = errors.Join(err, s.withFlow(ctx, name, func(tx *store.Store, f store.Flow) error { return s.fireFlows(ctx, tx, []store.Flow{f}, now) }))
		}
	}
	return errors.Join(err, ctx.Err())
}

// fireTogether returns the names of the flows that it has seen to.
func (s *Service) fireTogether(ctx context.Context, names []string, now time.Time, atOnce int) map[string]bool {
	var mu sync.Mutex
	var working sync.WaitGroup
	fired, turns := map[string]bool{}, make(chan struct{}, atOnce)
	for some := range slices.Chunk(names, flowsPerFiring) {
		turns <- struct{}{}
		working.Go(func() {
			defer func() { <-turns }()
			flows := s.fireFree(ctx, some, now)
			mu.Lock()
			defer mu.Unlock()
			for _, f := range flows {
				fired[f.Name] = true
			}
		})
	}
	working.Wait()
	return fired
}

// fireFree fires those of the flows that are not locked, in one transaction or else singly, and returns them.
func (s *Service) fireFree(ctx context.Context, names []string, now time.Time) (flows []store.Flow) {
	err := s.store.Tx(ctx, func(tx *store.Store) (err error) {
		if flows, err = tx.LockFreeFlows(ctx, names); err != nil {
			return err
		}
		return s.fireFlows(ctx, tx, flows, now)
	})
	if err == nil {
		return flows
	} else if len(names) == 1 || ctx.Err() != nil || store.IsOutage(err) {
		return nil
	}
	s.log.WarnContext(ctx, "slots that fired together were rolled back with their runs, and fire again singly", "flows", len(names), "cause", err)
	flows = nil
	for one := range slices.Chunk(names, 1) {
		flows = append(flows, s.fireFree(ctx, one, now)...)
	}
	return flows
}

// fireFlows needs the flows locked. Each slot meets the guards by itself, and only their runs are stored together.
func (s *Service) fireFlows(ctx context.Context, tx *store.Store, flows []store.Flow, now time.Time) error {
	schedules, err := tx.SchedulesDue(ctx, flows, now)
	if err != nil {
		return err
	}
	flows = slices.DeleteFunc(slices.Clone(flows), func(f store.Flow) bool { return len(schedules[f.ID]) == 0 })
	var dues []store.Due
	var runs []store.Run
	err = eachReadAhead(ctx, tx, flows, schedules, func(f store.Flow) error {
		for _, sched := range schedules[f.ID] {
			due, allowed, err := s.fire(ctx, tx, f, sched, now)
			if err != nil {
				return err
			}
			dues, runs = append(dues, due), append(runs, allowed...)
		}
		return nil
	})
	if err != nil {
		return err
	}
	return cmp.Or(tx.QueueRuns(ctx, runs...), tx.SetDue(ctx, dues))
}
