package service

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/rote/rote/flow"
	"github.com/rote/rote/internal/access"
	"github.com/rote/rote/internal/contract"
	"github.com/rote/rote/internal/store"
	"github.com/rote/rote/internal/words"
)

func quarantined(f store.Flow) error {
	if f.QuarantinedBy == nil {
		return nil
	}
	return flow.Errorf(flow.CodeQuarantined, "the flow %q is quarantined, since the data of run %s violated a contract. "+
		"An approver ends that on the run's page, or with `rote release %s`.", f.Name, *f.QuarantinedBy, f.Name)
}

// Release ends a flow's quarantine. Run ties that to the data that the approver saw. That data stays withheld.
func (s *Service) Release(ctx context.Context, actor access.Actor, name, run string, verdict flow.Verdict) (flow.Detail, error) {
	if err := actor.MustApprove("release a flow from quarantine"); err != nil {
		return flow.Detail{}, err
	}
	if verdict = cmp.Or(verdict, flow.VerdictDiscard); !slices.Contains([]flow.Verdict{flow.VerdictDiscard, flow.VerdictAccept, flow.VerdictBaseline}, verdict) {
		return flow.Detail{}, flow.Errorf(flow.CodeInvalidRequest, "%q is not a verdict: use discard, accept or baseline.", words.Clip(string(verdict), 40))
	}
	err := s.withFlow(ctx, name, func(tx *store.Store, f store.Flow) error {
		switch {
		case f.QuarantinedBy == nil:
			return flow.Errorf(flow.CodeConflict, "the flow %q is not quarantined.", name)
		case *f.QuarantinedBy != run:
			return flow.Errorf(flow.CodeConflict, "the flow is quarantined by run %s, not %q. Look at that run's data first.", *f.QuarantinedBy, words.Clip(run, 40))
		}
		if verdict != flow.VerdictDiscard {
			if err := heed(ctx, tx, f, run, verdict); err != nil {
				return err
			}
		}
		return cmp.Or(tx.SetQuarantine(ctx, f.ID, nil), tx.Audit(ctx, actor.Name, "flow.release", name, run+" "+string(verdict)))
	})
	if err != nil {
		return flow.Detail{}, err
	}
	s.log.InfoContext(ctx, "flow.release", "flow", name, "verdict", verdict, "by", actor.Name)
	return s.Flow(ctx, name)
}

// SetBaseline starts the history of a run's parameters again from its data. It is for data that was only flagged.
func (s *Service) SetBaseline(ctx context.Context, actor access.Actor, id string) (flow.Run, error) {
	if err := cmp.Or(actor.MustApprove("set a baseline"), checkID("run", id)); err != nil {
		return flow.Run{}, err
	}
	err := s.withRun(ctx, id, func(tx *store.Store, f store.Flow, r store.Run) error {
		if _, err := tx.RunBefore(ctx, id); errors.Is(err, store.ErrNotFound) {
			return flow.Errorf(flow.CodeConflict, "only data that was delivered can be made the baseline here. For the data that quarantined a flow, use `rote release %s --baseline`.", f.Name)
		} else if err != nil {
			return err
		}
		return cmp.Or(heed(ctx, tx, f, id, flow.VerdictBaseline), clearAudit(ctx, tx, actor, r), tx.Audit(ctx, actor.Name, "flow.baseline", f.Name, id))
	})
	if err != nil {
		return flow.Run{}, err
	}
	return s.Run(ctx, id)
}

// heed changes the history of a run's parameters, for an approver who has found its data right.
func heed(ctx context.Context, tx *store.Store, f store.Flow, id string, verdict flow.Verdict) error {
	r, err := tx.Run(ctx, id)
	if err == nil && r.Withheld {
		r.Data, err = tx.Withheld(ctx, id)
	}
	if err != nil {
		return err
	}
	rd, err := read(ctx, tx, f, r, r.Data)
	if err != nil {
		return err
	}
	if verdict == flow.VerdictBaseline {
		rd.history = contract.History{}
	}
	return rd.save(ctx, tx, r, rd.history.Accept(rd.recipe, rd.data))
}

// Withheld returns the data that a run withheld, for an approver to decide on.
func (s *Service) Withheld(ctx context.Context, actor access.Actor, id string) (flow.Result, error) {
	if err := cmp.Or(actor.MustApprove("see withheld data"), checkID("run", id)); err != nil {
		return flow.Result{}, err
	}
	r, err := s.store.Run(ctx, id)
	if err != nil {
		return flow.Result{}, orNotFound(err, "run", id)
	}
	if !r.Withheld {
		return flow.Result{}, flow.Errorf(flow.CodeNotFound, "run %s has withheld no data.", id)
	}
	r.Data, err = s.store.Withheld(ctx, id)
	return resultOf(r.Run), err
}
