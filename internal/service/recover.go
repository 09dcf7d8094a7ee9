package service

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"time"

	"github.com/rote/rote/flow"
	"github.com/rote/rote/internal/store"
)

const (
	// maxClaims bounds the tries of a run that keeps killing its worker.
	maxClaims = 5
	// claimPatience is how long a worker may take from taking a job to claiming its run.
	claimPatience = 10 * time.Second
)

// Recover takes back the runs of workers that have died, takes up the checks and batches
// that can go on, and drops old messages. Any number of processes may call it.
func (s *Service) Recover(ctx context.Context) error {
	return errors.Join(s.recoverRuns(ctx), s.startChecks(ctx), s.advanceBatches(ctx), s.store.DeleteMessages(ctx, messageLife))
}

func (s *Service) recoverRuns(ctx context.Context) error {
	expired, err := s.store.ExpiredRuns(ctx)
	for _, id := range expired {
		err = errors.Join(err, s.withRun(ctx, id, func(tx *store.Store, f store.Flow, r store.Run) error {
			if !r.Held() || !r.Expired {
				return nil
			}
			return s.end(ctx, tx, f, r, flow.Errorf(flow.CodeInterrupted, "the run's worker stopped."))
		}))
	}
	return errors.Join(err, s.store.Tx(ctx, func(tx *store.Store) error {
		orphans, err := tx.LockOrphans(ctx, claimPatience)
		for _, id := range orphans {
			err = errors.Join(err, tx.Enqueue(ctx, id))
		}
		return err
	}))
}

// end closes a running run by what the journal says, whatever its worker says.
// A write that is still only sent becomes unknown, and no run that has released one is tried again.
func (s *Service) end(ctx context.Context, tx *store.Store, f store.Flow, r store.Run, failure *flow.Error) error {
	writes, err := tx.Writes(ctx, r.ID)
	if err != nil {
		return err
	}
	for _, w := range writes {
		switch {
		case !w.Left():
		case w.State == flow.WriteSent:
			failure = flow.Errorf(flow.CodeWriteUnknown, "the run stopped after step %d released its write. "+
				"Check on the site whether the write landed. Rote will not send it again.", w.Step)
			if err := moveWrite(ctx, tx, w, flow.WriteUnknown, "The run stopped before it was confirmed."); err != nil {
				return err
			}
		case failure != nil && failure.Retryable:
			failure = &flow.Error{Code: failure.Code, Message: failure.Message + " Its write is " + string(w.State) + ": do not run it again unchecked."}
		}
	}
	// A run that has written is not failed for this: judge withholds its data.
	if failure == nil && !slices.ContainsFunc(writes, flow.Write.Left) {
		if failure, err = useEnded(ctx, tx, f, r); err != nil {
			return err
		} else if failure != nil {
			r.AlreadyDone = nil
		}
	}
	if failure != nil && failure.Code == flow.CodeInterrupted && failure.Retryable && r.Fence < maxClaims {
		s.log.InfoContext(ctx, "run queued again", "run", r.ID, "flow", r.Flow)
		return cmp.Or(abandon(ctx, tx, r, nil), enqueue(ctx, tx, r, "Queued again: its worker stopped before anything was written."), tx.DropStagedFiles(ctx, r.ID, r.Fence))
	}
	if err := cmp.Or(s.conclude(ctx, tx, f, r, failure), tx.DropStagedFiles(ctx, r.ID, r.Fence)); err != nil || failure == nil {
		return err
	}
	if r.CheckDue = slices.ContainsFunc(writes, flow.Write.Left); r.CheckDue {
		return s.startCheck(ctx, tx, f, r)
	}
	return nil
}
