package store

import (
	"context"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/rote/rote/flow"
)

// StandingReplay is a replay that has written, or may have, or may yet.
type StandingReplay struct {
	ID        string
	Status    flow.Status
	Params    flow.Params
	CreatedAt time.Time
}

// StandingReplays lists those of a flow that had not ended by since, newest first.
func (s *Store) StandingReplays(ctx context.Context, flowID int64, since time.Time) ([]StandingReplay, error) {
	return all(ctx, s, pgx.RowToStructByPos[StandingReplay], `
		SELECT id, status, params, created_at FROM runs r
		WHERE flow_id = $1 AND kind = 'replay' AND (finished_at IS NULL OR finished_at >= $2
			AND EXISTS (SELECT FROM writes WHERE run_id = r.id AND state NOT IN ('held', 'blocked', 'rejected')))
		ORDER BY id DESC`, flowID, since)
}
