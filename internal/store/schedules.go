package store

import (
	"context"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/rote/rote/flow"
)

// unapproved is true of a schedule s of a flow f that writes, if no approver has made or approved it.
const unapproved = `s.kind = 'replay' AND s.approved_by IS NULL AND EXISTS (SELECT FROM versions v WHERE v.flow_id = f.id AND v.digest = coalesce(f.current_version, f.pending_version) AND v.writes)`

// Schedules lists a flow's schedules by name.
func (s *Store) Schedules(ctx context.Context, flowID int64) ([]flow.Schedule, error) {
	return all(ctx, s, pgx.RowToStructByPos[flow.Schedule], `
		SELECT s.name, kind, cron, timezone, params, due_at,
			encode(sha256(convert_to(concat_ws(E'\n', s.name, cron, timezone, params, nullif(kind, 'replay')), 'UTF8')), 'hex'), `+unapproved+`
		FROM schedules s JOIN flows f ON f.id = flow_id WHERE flow_id = $1 ORDER BY s.name`, flowID)
}

// ApproveSchedule notes who approved a schedule as it is now.
func (s *Store) ApproveSchedule(ctx context.Context, flowID int64, name, by string) error {
	return s.change(ctx, `UPDATE schedules SET approved_by = $3 WHERE flow_id = $1 AND name = $2`, flowID, name, by)
}

// ReplaceSchedules sets a flow's schedules. One whose times are unchanged stays due when
// it was, and one that is new or changed is approved by approver, unless that is nil.
func (s *Store) ReplaceSchedules(ctx context.Context, flowID int64, schedules []flow.Schedule, approver *string) error {
	names := []string{}
	for _, sched := range schedules {
		names = append(names, sched.Name)
		err := s.exec(ctx, `
			INSERT INTO schedules AS old (flow_id, name, cron, timezone, params, due_at, approved_by, kind) VALUES ($1, $2, $3, $4, $5, $6, $7, $8)
			ON CONFLICT (flow_id, name) DO UPDATE SET cron = $3, timezone = $4, params = $5, kind = $8,
				due_at = CASE WHEN (old.cron, old.timezone) = ($3, $4) THEN old.due_at ELSE $6 END,
				approved_by = CASE WHEN (old.cron, old.timezone, old.params::text, old.kind) = ($3, $4, excluded.params::text, $8) THEN old.approved_by ELSE $7 END`,
			flowID, sched.Name, sched.Cron, sched.Timezone, sched.Params, sched.NextRun, approver, sched.Kind)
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
