package service

import (
	"cmp"
	"context"

	"github.com/rote/rote/flow"
	"github.com/rote/rote/internal/store"
)

// These name the queries that a use case is about to make, for store.ReadAhead. One that is missing or needless costs only time.

// ask takes the empty results of a query that is read ahead.
func ask(...any) {}

func askForPermit(ctx context.Context, tx *store.Store, f store.Flow, v *flow.Version) {
	if v.Writes() {
		ask(tx.WriteStop(ctx))
		ask(tx.UnknownWrites(ctx, f.ID))
	}
	for _, name := range v.Secrets() {
		ask(tx.Secret(ctx, name))
	}
}

func readAheadOfClaim(ctx context.Context, tx *store.Store, f store.Flow, r store.Run) error {
	if !isCurrent(f, r.Version) {
		return nil
	}
	v, err := version(ctx, tx, f, *r.Version)
	if err != nil {
		return nil //nolint:nilerr // permit meets it too, and knows whether it is a refusal
	}
	return tx.ReadAhead(ctx, func(tx *store.Store) {
		if askForPermit(ctx, tx, f, v); r.Schedule != nil {
			ask(tx.EarlierSlotBusy(ctx, r))
		}
		ask(tx.LimitOn(ctx, r.Site))
		ask(tx.OperationBegan(ctx, f.ID, r.Operation))
		ask(tx.RepairInUse(ctx, f.ID))
		ask(tx.RepairsOf(ctx, f.ID, *f.Current, maxKnown))
	})
}

func readAheadOfEnd(ctx context.Context, tx *store.Store, f store.Flow, r store.Run) error {
	return tx.ReadAhead(ctx, func(tx *store.Store) {
		if ask(tx.Writes(ctx, r.ID)); r.Data != nil {
			ask(tx.History(ctx, f.ID, seriesID(r.Params)))
		}
	})
}

// eachReadAhead has the flows fire in turn, with their guards' queries read ahead. Due has their schedules, by their ids.
// A skip or a refusal spoils the answers. So each reading is for twice as many flows as the last one served.
func eachReadAhead(ctx context.Context, tx *store.Store, flows []store.Flow, due map[int64][]flow.Schedule, fire func(store.Flow) error) error {
	if len(flows) == 1 {
		return fire(flows[0]) // it may be paused for a version that cannot be read
	}
	approved, err := tx.CurrentVersions(ctx, flows)
	// The next flow's guards have answers if it is before end. Those were read at start.
	for i, start, end := 0, 0, 0; i < len(flows) && err == nil; i++ {
		if i == end || !tx.HasReadAhead() {
			start, end = i, min(len(flows), i+cmp.Or(2*(i-start), len(flows)))
			err = tx.ReadAhead(ctx, func(tx *store.Store) {
				for _, f := range flows[start:end] {
					askForSlots(ctx, tx, f, approved[f.ID], due[f.ID])
				}
			})
		}
		if err == nil {
			err = fire(flows[i])
		}
	}
	return err
}

func askForSlots(ctx context.Context, tx *store.Store, f store.Flow, v *flow.Version, due []flow.Schedule) {
	for _, sched := range due {
		if v == nil || sched.Pause != nil || sched.Unapproved {
			continue
		}
		askForPermit(ctx, tx, f, v)
		if ask(tx.LatestReplay(ctx, f.ID, slotOperation(sched.Name, *sched.NextSlot))); skipsOverlap(sched, v) {
			ask(tx.ScheduleBusy(ctx, f.ID, sched.Name))
		}
	}
}
