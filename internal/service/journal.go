package service

import (
	"cmp"
	"context"
	"errors"
	"time"

	"github.com/rote/rote/flow"
	"github.com/rote/rote/internal/store"
)

// errInDoubt means that another run has sent a write, and its worker may have died.
var errInDoubt = errors.New("another run's write is in doubt")

// Release journals a write that is about to be sent. It refuses if the claim
// is lost, the approval is gone, or the operation has released this write before.
//
// It first waits for the flow's other sent writes to be settled, or for their
// workers to show life. Otherwise a caller who tried again just after a crash
// would get past the write that is about to be found unknown.
func (c *Claim) Release(ctx context.Context, w flow.Write) error {
	for start := time.Now(); ; {
		if err := c.release(ctx, w, time.Since(start)); !errors.Is(err, errInDoubt) {
			return err
		}
		if time.Since(start) > LeaseTerm+5*time.Second {
			return flow.Errorf(flow.CodeTimeout, "%v, so this one was not sent.", errInDoubt)
		}
		time.Sleep(50 * time.Millisecond)
	}
}

func (c *Claim) release(ctx context.Context, w flow.Write, waited time.Duration) error {
	return c.held(ctx, func(tx *store.Store, f store.Flow, r store.Run) error {
		if r.Kind != flow.KindReplay {
			return flow.Errorf(flow.CodeNotApproved, "only a replay sends writes.")
		}
		if _, err := runnable(ctx, tx, f, r.Kind, *r.Version); err != nil {
			return err
		}
		if doubt, err := tx.SentWithLeaseBelow(ctx, f.ID, r.ID, LeaseTerm-waited); err != nil || doubt {
			return cmp.Or(err, errInDoubt)
		}
		w.State = flow.WriteSent
		err := tx.InsertWrite(ctx, r, w)
		if errors.Is(err, store.ErrDuplicate) {
			return flow.Errorf(flow.CodeConflict, "the operation %s has already sent this write, so it was not sent again.", r.Operation)
		}
		return err
	})
}

// Settle records the final state of a released write.
func (c *Claim) Settle(ctx context.Context, w flow.Write) error {
	return c.held(ctx, func(tx *store.Store, _ store.Flow, _ store.Run) error {
		return tx.MoveWrite(ctx, w.ID, flow.WriteSent, w.State)
	})
}

// recordWrites stores the writes that never left, and any final state that Settle could not.
func recordWrites(ctx context.Context, tx *store.Store, r store.Run, writes []flow.Write) error {
	for _, w := range writes {
		var err error
		if w.State == flow.WriteHeld || w.State == flow.WriteBlocked {
			err = tx.InsertWrite(ctx, r, w)
		} else if err = tx.MoveWrite(ctx, w.ID, flow.WriteSent, w.State); errors.Is(err, store.ErrNotFound) {
			err = nil
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// moveWrite changes a write's state outside its run's worker, and logs that with the run.
func moveWrite(ctx context.Context, tx *store.Store, w flow.Write, to flow.WriteState, why string) error {
	if err := tx.MoveWrite(ctx, w.ID, w.State, to); err != nil {
		return err
	}
	return tx.AppendEvent(ctx, w.Run, flow.Event{
		Time: time.Now(), Type: flow.EventWrite, Phase: flow.PhaseSteps, Step: w.Step, Message: w.Method + " " + w.URL, Outcome: string(to), Detail: why,
	})
}

// SettleWrite records what a person found on the site for a write whose outcome was unknown.
func (s *Service) SettleWrite(ctx context.Context, actor, id string, landed bool) (flow.Write, error) {
	if err := checkID("write", id); err != nil {
		return flow.Write{}, err
	}
	w, err := s.store.Write(ctx, id)
	if err != nil {
		return w, orNotFound(err, "write", id)
	}
	state, why := flow.WriteRejected, actor+" found that it did not land."
	if landed {
		state, why = flow.WriteConfirmed, actor+" found that it landed."
	}
	err = s.withRun(ctx, w.Run, func(tx *store.Store, _ store.Flow, _ store.Run) error {
		if w, err = tx.Write(ctx, id); err != nil {
			return err
		}
		if w.State != flow.WriteUnknown {
			return flow.Errorf(flow.CodeConflict, "the write is %s. Only an unknown write can be settled.", w.State)
		}
		if err := moveWrite(ctx, tx, w, state, why); err != nil {
			return err
		}
		return tx.Audit(ctx, actor, "write.settle", id, string(state))
	})
	w.State = state
	return w, err
}
