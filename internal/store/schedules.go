package store

import (
	"context"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/rote/rote/flow"
)

// Schedules lists a flow's schedules by name.
func (s *Store) Schedules(ctx context.Context, flowID int64) ([]flow.Schedule, error) {
	return all(ctx, s, pgx.RowToStructByPos[flow.Schedule], `
		SELECT name, cron, timezone, params, due_at FROM schedules WHERE flow_id = $1 ORDER BY name`, flowID)
}

// ReplaceSchedules sets a flow's schedules. One whose times are unchanged stays due when it was.
func (s *Store) ReplaceSchedules(ctx context.Context, flowID int64, schedules []flow.Schedule) error {
	names := []string{}
	for _, sched := range schedules {
		names = append(names, sched.Name)
		err := s.exec(ctx, `
			INSERT INTO schedules AS old (flow_id, name, cron, timezone, params, due_at) VALUES ($1, $2, $3, $4, $5, $6)
			ON CONFLICT (flow_id, name) DO UPDATE SET cron = $3, timezone = $4, params = $5,
				due_at = CASE WHEN (old.cron, old.timezone) = ($3, $4) THEN old.due_at ELSE $6 END`,
			flowID, sched.Name, sched.Cron, sched.Timezone, sched.Params, sched.NextRun)
		if err != nil {
			return err
		}
	}
	return s.exec(ctx, `DELETE FROM schedules WHERE flow_id = $1 AND name <> ALL ($2)`, flowID, names)
}

// FlowsDue returns the names of flows that have a schedule due, the longest overdue first.
func (s *Store) FlowsDue(ctx context.Context, now time.Time) ([]string, error) {
	return all(ctx, s, pgx.RowTo[string], `
		SELECT f.name FROM schedules JOIN flows f ON f.id = flow_id WHERE due_at <= $1 GROUP BY f.name ORDER BY min(due_at)`, now)
}

// SetDue sets when a schedule is next due.
func (s *Store) SetDue(ctx context.Context, flowID int64, name string, due time.Time) error {
	return s.change(ctx, `UPDATE schedules SET due_at = $3 WHERE flow_id = $1 AND name = $2`, flowID, name, due)
}
