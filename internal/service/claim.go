package service

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"sync"
	"time"

	"github.com/rote/rote/flow"
	"github.com/rote/rote/internal/store"
)

// LeaseTerm is how long a worker keeps a run without renewing its claim.
const LeaseTerm = 15 * time.Second

// ErrClaimLost means that the run was taken from this worker, which must stop.
var ErrClaimLost = errors.New("the run is no longer this worker's")

// Claim is a worker's hold on a run. All that the worker records goes through
// it, and is refused once the run has been taken back.
type Claim struct {
	Work
	Run flow.Run
	// Account is nil unless the flow signs in.
	Account *SiteAccount
	// AsOf is the run's slot, or when its operation was first asked for, so that all of its runs have the same {{today}}.
	AsOf time.Time
	// Known are earlier repairs that could fit, should the run drift. Version is the repair that is in use, if one is.
	Known []flow.Repair
	// Meter is the account of the run's model calls.
	Meter *Meter

	svc   *Service
	fence int
	log   runLog

	mu sync.Mutex
	// numbering is nil until the run uses a repair.
	numbering numbering
}

// Consumer takes runs from the queue.
type Consumer = store.Consumer

// Consume calls work with a claim on each queued run, up to workers at a time.
func (s *Service) Consume(ctx context.Context, workers int, work func(context.Context, *Claim)) (*Consumer, error) {
	return s.store.Consume(ctx, workers, func(ctx context.Context, id string) error {
		claim, err := s.Claim(ctx, id)
		if claim != nil {
			work(ctx, claim)
		}
		return err
	})
}

// Claim takes a queued run. It returns nil if another worker has, if it is not the
// run's turn, which defers it, or if it is no longer permitted, which fails it.
func (s *Service) Claim(ctx context.Context, id string) (*Claim, error) {
	var claim *Claim
	err := s.withRun(ctx, id, func(tx *store.Store, f store.Flow, r store.Run) error {
		if r.Status != flow.StatusQueued || r.Early {
			return nil
		}
		req, source := flow.RunRequest{Kind: r.Kind, Params: r.Params, Watch: r.WatchAsked}, ""
		if r.Source != nil {
			source = *r.Source
		} else {
			req.Version = *r.Version
		}
		if err := readAheadOfClaim(ctx, tx, f, r); err != nil {
			return err
		}
		work, err := s.permit(ctx, tx, f, req, source)
		if err == nil && r.Schedule != nil && r.Kind == flow.KindReplay && work.Version.Writes() && time.Since(r.CreatedAt) > staleAfter {
			return s.missStale(ctx, tx, f, r)
		}
		if err == nil {
			err = s.readMapped(ctx, work.Secrets)
		}
		if err == nil {
			err = s.offerSecrets(ctx, tx, r, work)
		}
		if refusal, ok := errors.AsType[*flow.Error](err); ok {
			return s.conclude(ctx, tx, f, r, refusal)
		} else if err != nil {
			return err
		}
		if turn, err := takeTurn(ctx, tx, r); !turn {
			return err
		}
		r.Status = flow.StatusRunning
		claim = &Claim{Work: work, Run: r.Run, Meter: s.meter(id, false), svc: s}
		if claim.AsOf, err = tx.OperationBegan(ctx, f.ID, r.Operation); err != nil {
			return err
		}
		if slot, ok := slotOf(r.Operation); ok {
			claim.AsOf = slot
		}
		if err := claim.takeRepairs(ctx, tx, f, &r); err != nil {
			return err
		}
		if claim.Account, err = claim.joinSiteAccount(ctx, tx, claim.Flow); err != nil {
			return err
		}
		claim.fence, err = tx.Lease(ctx, r, LeaseTerm, "Started.")
		return cmp.Or(err, leaveLine(ctx, tx, r))
	})
	if err != nil {
		return nil, err
	}
	return claim, nil
}

// held runs do with the run and its flow locked, if the claim still stands. What has been logged is stored first.
func (c *Claim) held(ctx context.Context, do func(*store.Store, store.Flow, store.Run) error) error {
	c.flushLog()
	return c.svc.withRun(ctx, c.Run.ID, func(tx *store.Store, f store.Flow, r store.Run) error {
		if r.Fence != c.fence || !r.Held() {
			return ErrClaimLost
		}
		tx.HaveVersion(f.ID, c.Version)
		return do(tx, f, r)
	})
}

// Renew extends the claim by LeaseTerm. It does so too when it returns ErrCancelled.
func (c *Claim) Renew(ctx context.Context) error {
	stop, err := c.svc.store.Renew(ctx, c.Run.ID, c.fence, LeaseTerm)
	if stop {
		return ErrCancelled
	}
	return orClaimLost(err)
}

func (c *Claim) renew(ctx context.Context, tx *store.Store) error {
	_, err := tx.Renew(ctx, c.Run.ID, c.fence, LeaseTerm)
	return orClaimLost(err)
}

// Outcome is what came of a claimed run.
type Outcome struct {
	// Version is what a learn run made, or a watched run proposes.
	Version     *flow.Version
	Data        json.RawMessage
	Cut         []string
	Writes      []flow.Write
	Files       []File
	Coverage    *flow.Coverage
	AlreadyDone *bool
	// Written is the flow file that Version was learned from, if a model wrote any of it.
	Written string
	// Repair is what the run made of drift. Without a Failure, it used it.
	Repair  *flow.Repair
	Failure *flow.Error
}

// Finish records the outcome. A run that was interrupted before it released anything is queued
// again, and keeps no files. After an error other than ErrClaimLost, it may be called again.
func (c *Claim) Finish(ctx context.Context, o Outcome) error {
	c.Meter.close(ctx)
	if c.Run.Kind == flow.KindCanary {
		o.Files = nil
	}
	if err := c.closeLog(ctx); err != nil {
		return err
	}
	if err := c.stageFiles(ctx, o.Files); err != nil {
		return err
	}
	err := c.finish(ctx, o)
	if errors.Is(err, ErrClaimLost) {
		return errors.Join(err, c.svc.store.DropStagedFiles(ctx, c.Run.ID, c.fence))
	}
	return err
}

func (c *Claim) finish(ctx context.Context, o Outcome) error {
	return c.held(ctx, func(tx *store.Store, f store.Flow, r store.Run) error {
		err := cmp.Or(recordWrites(ctx, tx, r, o.Writes), tx.KeepFiles(ctx, r.ID, c.fence, len(o.Files)))
		if err == nil && o.Version != nil {
			err = c.keepVersion(ctx, tx, f, o.Version)
		}
		switch {
		case err != nil || o.Version == nil:
		case r.Kind == flow.KindLearn:
			r.Version, err = new(o.Version.Digest()), tx.SetLearned(ctx, f.ID, c.Flow.Fingerprint(), o.Version.Digest())
		default:
			r.ProposedVersion, err = new(o.Version.Digest()), tx.SetPending(ctx, f.ID, o.Version.Digest())
		}
		if err == nil && o.Version != nil {
			err = c.keepWritten(ctx, tx, f, o)
		}
		if err == nil && o.Repair != nil {
			o.Failure, err = c.keepRepair(ctx, tx, f, &r, *o.Repair, o.Failure)
		}
		if err != nil {
			return err
		}
		r.Data, r.Cut, r.Coverage, r.AlreadyDone = o.Data, o.Cut, o.Coverage, o.AlreadyDone
		return c.svc.end(ctx, tx, f, r, o.Failure)
	})
}
