package service

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/rote/rote/flow"
	"github.com/rote/rote/internal/store"
)

// keepRepair stores the repair that a run ended with, for fileRepair. It returns the run's failure, which it may set.
func (c *Claim) keepRepair(ctx context.Context, tx *store.Store, f store.Flow, r *store.Run, repair flow.Repair, failure *flow.Error) (*flow.Error, error) {
	digest := repair.Version.Digest()
	if failure == nil && digest != *cmp.Or(r.RepairedVersion, r.Version) {
		// The run used it without asking, so its data counts only if it would have been allowed to.
		err := c.adopt(ctx, tx, f, r, repair)
		if refusal, refused := errors.AsType[*flow.Error](err); refused {
			failure = flow.Errorf(flow.CodeDrift, "%s. The run may not use its repair: %s", clause(repair.Cause), refusal.Message)
		} else if err != nil {
			return nil, err
		}
	}
	if !isCurrent(f, r.Version) {
		return failure, nil
	}
	if digest == *r.Version {
		return failure, cmp.Or(tx.SupersedeLine(ctx, f.ID, c.Version.Digest()),
			note(ctx, tx, *r, "The approved version fits the site again, so repair "+flow.ShortDigest(c.Version.Digest())+" is no longer used."))
	}
	if same(r.Adopted, &digest) {
		// An approval may have closed it since, and storing it again would open it.
		if ended, err := useEnded(ctx, tx, f, *r); ended != nil || err != nil {
			return failure, err
		}
	}
	err := cmp.Or(abandon(ctx, tx, *r, &digest), tx.KeepRepair(ctx, *r, c.Version.Digest(), repair))
	r.Adopted = &digest
	return failure, err
}

// fileRepair puts the repair that an ending run found before the approvers, and in use if the run has proved it. It sets the run's ProposedVersion.
func (s *Service) fileRepair(ctx context.Context, tx *store.Store, f store.Flow, r *store.Run) error {
	digest := r.Adopted
	if digest == nil && r.Error == nil {
		digest = r.RepairedVersion
	}
	if digest == nil {
		return nil
	}
	found, err := tx.Repair(ctx, f.ID, *digest)
	if err == nil && r.Withheld {
		err = tx.ForgetRepairData(ctx, *r, found)
	}
	if err == nil && r.Adopted != nil && found.Open && found.State != flow.RepairRejected && found.State != flow.RepairInUse {
		found, err = s.place(ctx, tx, f, *r, found)
	}
	if err != nil {
		return err
	}
	var told, advice string
	switch short := flow.ShortDigest(found.Digest); found.State {
	case flow.RepairWaiting, flow.RepairInUse:
		r.ProposedVersion = cmp.Or(r.ProposedVersion, &found.Digest)
		told = fmt.Sprintf("Repair %s %swaits for review.", short, map[bool]string{true: "is in use, and "}[found.State == flow.RepairInUse])
		advice = fmt.Sprintf("See the repair with `rote inspect %s %s`.", f.Name, short)
	case flow.RepairRejected:
		told = rejected(found) + ", so it is not proposed again."
		advice = "Edit the flow and learn it, or approve that repair after all."
		if r.Error != nil && !strings.Contains(r.Error.Message, rejected(found)) {
			advice = "But " + told + " " + advice
		}
	}
	if told == "" || r.Adopted == nil {
		return nil
	}
	if r.Error != nil && r.Error.Code != flow.CodeNotApproved {
		failure := *r.Error
		failure.Message += " " + advice
		r.Error = &failure
	}
	return note(ctx, tx, *r, told)
}

// place gives a repair its state, and returns the one that stands for the run's drift.
func (s *Service) place(ctx context.Context, tx *store.Store, f store.Flow, r store.Run, found store.Repair) (store.Repair, error) {
	ended, err := useEnded(ctx, tx, f, r)
	if err != nil {
		return found, err
	}
	state := flow.RepairWaiting
	// Even a check that only warns speaks against a repair: it may be reading the wrong thing.
	if r.Error == nil && len(r.Violations) == 0 && same(r.RepairedVersion, &found.Digest) && ended == nil {
		state = flow.RepairInUse
	}
	if found.State == state {
		return found, nil
	}
	// Runs that meet one drift together cannot try each other's repairs, and theirs may differ in details. The first stands.
	switch first, err := tx.RepairFiledSince(ctx, f.ID, *r.StartedAt, found.Digest); {
	case errors.Is(err, store.ErrNotFound):
	case err != nil:
		return found, err
	case first.State == flow.RepairInUse || state == flow.RepairWaiting:
		return first, tx.SupersedeRepair(ctx, f.ID, found.Digest, flow.RepairTrying)
	}
	found.State = state
	if err := tx.FileRepair(ctx, f.ID, found.Digest, state); err != nil || found.Announced {
		return found, err
	}
	s.log.WarnContext(ctx, "repair filed", "flow", f.Name, "run", r.ID, "version", found.Digest, "state", state)
	return found, publish(ctx, tx, notice{flow.MessageRepair, f.Name, r.ID, f.Name}, func() (any, error) {
		return flow.RepairMessage{
			Flow: f.Name, Run: r.ID, Version: found.Base, ProposedVersion: found.Digest, State: state,
			Cause: found.Case.Cause, Mends: append([]flow.Mend{}, found.Case.Mends...),
		}, nil
	})
}

func note(ctx context.Context, tx *store.Store, r store.Run, message string) error {
	return tx.AppendEvent(ctx, r.ID, flow.Event{Time: time.Now(), Type: flow.EventNote, Message: message})
}

// clause makes a sentence fit into another.
func clause(sentence string) string { return strings.TrimSuffix(strings.TrimSpace(sentence), ".") }
