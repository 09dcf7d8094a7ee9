package service

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"time"

	"github.com/rote/rote/flow"
	"github.com/rote/rote/internal/access"
	"github.com/rote/rote/internal/recipe"
	"github.com/rote/rote/internal/store"
)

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
func (s *Service) SettleWrite(ctx context.Context, actor access.Actor, id string, landed bool) (flow.Write, error) {
	if err := cmp.Or(actor.MustApprove("say whether a write landed"), checkID("write", id)); err != nil {
		return flow.Write{}, err
	}
	w, err := s.store.Write(ctx, id)
	if err != nil {
		return w, orNotFound(err, "write", id)
	}
	err = s.withRun(ctx, w.Run, func(tx *store.Store, f store.Flow, r store.Run) error {
		if w, err = tx.Write(ctx, id); err != nil {
			return err
		}
		if w.State != flow.WriteUnknown {
			return flow.Errorf(flow.CodeConflict, "the write is %s. Only an unknown write can be settled.", w.State)
		}
		return s.settle(ctx, tx, f, r, actor.Name, landed, w)
	})
	if err != nil {
		return w, err
	}
	return s.store.Write(ctx, id)
}

// settle gives unknown writes of a run their final state.
func (s *Service) settle(ctx context.Context, tx *store.Store, f store.Flow, r store.Run, by string, landed bool, writes ...flow.Write) error {
	state, why := flow.WriteRejected, by+" found that it did not land."
	if landed {
		state, why = flow.WriteConfirmed, by+" found that it landed."
	}
	for _, w := range writes {
		if err := moveWrite(ctx, tx, w, state, why); err != nil {
			return err
		}
		if err := tx.Audit(ctx, by, "write.settle", w.ID, string(state)); err != nil {
			return err
		}
	}
	if !r.Status.Finished() {
		return nil // its row is closed when it ends
	}
	return s.closeRow(ctx, tx, f, r)
}

var checker = access.Actor{Name: "the already_done check"}

// maxChecks bounds the tries of a check that fails.
const maxChecks = 6

func unknownWrites(ctx context.Context, tx *store.Store, runID string) ([]flow.Write, error) {
	writes, err := tx.Writes(ctx, runID)
	return slices.DeleteFunc(writes, func(w flow.Write) bool { return w.State != flow.WriteUnknown }), err
}

// startChecks queues the already_done check for each run whose unknown writes are due for it.
func (s *Service) startChecks(ctx context.Context) error {
	ids, err := s.store.RunsToCheck(ctx)
	for _, id := range ids {
		err = errors.Join(err, s.withRun(ctx, id, func(tx *store.Store, f store.Flow, r store.Run) error { return s.startCheck(ctx, tx, f, r) }))
	}
	return err
}

func (s *Service) startCheck(ctx context.Context, tx *store.Store, f store.Flow, r store.Run) error {
	if !r.CheckDue {
		return nil
	}
	unknown, err := unknownWrites(ctx, tx, r.ID)
	if err = cmp.Or(err, tx.CountCheck(ctx, r.ID)); err != nil || len(unknown) == 0 {
		return err
	}
	_, err = s.admit(ctx, tx, f, Request{RunRequest: flow.RunRequest{Kind: flow.KindCheck, Params: r.Params}, Flow: f.Name, Actor: checker, operation: r.Operation})
	if _, refused := errors.AsType[*flow.Error](err); refused {
		return nil // no approved check fits, so the write is a person's to settle
	}
	return err
}

// checkAgain makes the check due for all of a flow's unknown writes.
func checkAgain(ctx context.Context, tx *store.Store, f store.Flow) error {
	unknown, err := tx.UnknownWrites(ctx, f.ID)
	for _, w := range unknown {
		err = cmp.Or(err, tx.CheckAfter(ctx, w.Run, 0))
	}
	return err
}

// heedCheck settles the unknown writes of a finished check's operation, if its answer does.
func (s *Service) heedCheck(ctx context.Context, tx *store.Store, f store.Flow, check store.Run) error {
	replays, err := tx.Replays(ctx, f.ID, check.Operation)
	if err != nil || len(replays) == 0 || !replays[0].Status.Finished() {
		return err
	}
	r := replays[0]
	unknown, err := unknownWrites(ctx, tx, r.ID)
	switch {
	case err != nil || len(unknown) == 0:
		return err
	case check.Error != nil && check.Error.Retryable && r.Checks < maxChecks:
		return tx.CheckAfter(ctx, r.ID, time.Second<<(2*r.Checks))
	case check.AlreadyDone == nil:
		return nil // it failed, so the write is a person's to settle
	}
	writes, writesErr := tx.Writes(ctx, r.ID)
	checked, checkedErr := version(ctx, tx, f, *check.Version)
	taken, err := ran(ctx, tx, f, r)
	if err = cmp.Or(writesErr, checkedErr, err); err != nil {
		return err
	}
	sent := slices.DeleteFunc(writes, func(w flow.Write) bool { return !w.Left() })
	if !speaksOf(recipeOf(taken), sent, unknown, *check.AlreadyDone) {
		return nil
	} else if *check.AlreadyDone {
		return s.settle(ctx, tx, f, r, checker.Name, true, unknown...)
	}
	// A site may still be working on a request that it never answered.
	lag := time.Duration(recipeOf(checked).AlreadyDone.LagSeconds) * time.Second
	if early := r.FinishedAt.Add(lag).Sub(*check.StartedAt); early > 0 {
		return tx.CheckAfter(ctx, r.ID, early)
	}
	return s.settle(ctx, tx, f, r, checker.Name, false, unknown...)
}

// speaksOf reports whether the check's answer says what became of the unknown ones among a
// run's sent writes. The check looks for the flow's whole result, and knows nothing of turns or branches.
func speaksOf(r *recipe.Recipe, sent, unknown []flow.Write, done bool) bool {
	earlierTurn := func(w flow.Write) bool { return w.State != flow.WriteUnknown && w.Step >= unknown[0].Step }
	sentAll := len(sent) >= r.PlannedWrites()
	switch {
	case slices.ContainsFunc(sent, earlierTurn):
		return false // the answer may be about any turn of the loop
	case done:
		// It was not done when the run began. Unless these writes complete the flow, an earlier one may have changed that.
		return sentAll || len(sent) == len(unknown)
	}
	// "Not done" speaks only of the last write that the flow can send: one before it, or beside it, may have landed.
	last := slices.Max(append(r.WriteSteps(), 0))
	return sentAll && len(unknown) == 1 && unknown[0].Step == last && recipe.CountOf(r.Steps[last-1].Writes) == 1
}
