package service

import (
	"context"
	"strings"
	"time"

	"github.com/rote/rote/flow"
	"github.com/rote/rote/internal/access"
	"github.com/rote/rote/internal/cronspec"
	"github.com/rote/rote/internal/recipe"
	"github.com/rote/rote/internal/store"
	"github.com/rote/rote/internal/words"
)

// mayWrite returns what keeps a version's writes back, if anything does. The cap
// is asked only before a run's first write, and for the most that it can send, so that it never halves a run.
func mayWrite(ctx context.Context, tx *store.Store, f store.Flow, v *flow.Version, first bool) error {
	if !v.Writes() {
		return nil
	}
	r := recipeOf(v)
	if err := writesStopped(ctx, tx); err != nil {
		return err
	}
	if unknown, err := tx.UnknownWrites(ctx, f.ID); err != nil {
		return err
	} else if len(unknown) > 0 {
		advice := "Check on the site, then say"
		if r.AlreadyDone != nil {
			advice = "Its already_done check settles that if it can. If not, check on the site, then say"
		}
		return flow.Errorf(flow.CodeWriteUnknown, "it is not known whether a write of run %s landed, so the flow sends no more. "+
			"%s what you found on the flow's page or with `rote settle %s`.", unknown[0].Run, advice, unknown[0].ID)
	}
	if !first || r.MaxWritesPerDay == 0 {
		return nil
	}
	planned, limit := r.PlannedWrites(), words.Count(r.MaxWritesPerDay, "write")
	const raise = "raise max_writes_per_day, then learn and approve the flow."
	if planned > r.MaxWritesPerDay {
		return flow.Errorf(flow.CodeWriteLimit, "the flow may send %s a day, and one run can send %d. To let it run, %s", limit, planned, raise)
	}
	zone, err := cronspec.Zone(r.Browser.Timezone)
	if err != nil {
		return err
	}
	year, month, day := time.Now().In(zone).Date()
	sent, err := tx.WritesSince(ctx, f.ID, time.Date(year, month, day, 0, 0, 0, 0, zone), planned)
	if err == nil && sent+planned > r.MaxWritesPerDay {
		err = flow.Errorf(flow.CodeWriteLimit, "the flow may send %s a day and has sent %d, counting all that its runs under way can send. This run can send %d, "+
			"so it must wait. The count starts again at midnight (%s). To allow more, %s", limit, sent, planned, zone, raise)
	}
	return err
}

func writesStopped(ctx context.Context, tx *store.Store) error {
	if stop, err := tx.WriteStop(ctx); err != nil {
		return err
	} else if stop.Stopped {
		return flow.Errorf(flow.CodeWritesStopped, "%s has stopped all writes%s. An approver ends that with `rote writes resume`.", stop.By, because(stop.Reason))
	}
	return nil
}

func because(reason string) string {
	if reason == "" {
		return ""
	}
	return " (" + reason + ")"
}

// WriteStop returns the state of the switch that stops all writes.
func (s *Service) WriteStop(ctx context.Context) (flow.WriteStop, error) {
	return s.store.WriteStop(ctx)
}

// StopWrites keeps every run in the fleet from releasing a write, from the moment that it returns. Anyone may do that.
func (s *Service) StopWrites(ctx context.Context, actor access.Actor, reason string) (flow.WriteStop, error) {
	return s.setWriteStop(ctx, actor, "writes.stop", true, plainReason(reason))
}

// plainReason drops a reason that is not text, since nothing may stand in the way of stopping.
func plainReason(reason string) string {
	if _, err := recipe.Canonical(recipe.TypeString, reason); err != nil {
		return ""
	}
	return words.Clip(strings.TrimSpace(reason), 300)
}

// ResumeWrites undoes StopWrites.
func (s *Service) ResumeWrites(ctx context.Context, actor access.Actor) (flow.WriteStop, error) {
	if err := actor.MustApprove("resume writes"); err != nil {
		return flow.WriteStop{}, err
	}
	return s.setWriteStop(ctx, actor, "writes.resume", false, "")
}

func (s *Service) setWriteStop(ctx context.Context, actor access.Actor, action string, stopped bool, reason string) (flow.WriteStop, error) {
	err := s.store.Tx(ctx, func(tx *store.Store) error {
		by := ""
		if stopped {
			by = actor.Name
		}
		if err := tx.SetWriteStop(ctx, stopped, by, reason); err != nil {
			return err
		}
		return tx.Audit(ctx, actor.Name, action, "", reason)
	})
	if err != nil {
		return flow.WriteStop{}, err
	}
	s.log.WarnContext(ctx, action, "by", actor.Name, "reason", reason)
	return s.WriteStop(ctx)
}
