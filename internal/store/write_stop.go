package store

import (
	"context"

	"github.com/jackc/pgx/v5"

	"github.com/rote/rote/flow"
)

// WriteStop returns the state of the switch.
func (s *Store) WriteStop(ctx context.Context) (flow.WriteStop, error) {
	return one(ctx, s, pgx.RowToStructByPos[flow.WriteStop], `SELECT since IS NOT NULL, stopped_by, reason, since FROM write_stop`)
}

// HoldWriteStop keeps the switch as it is until the transaction ends. Once it
// has been thrown, then, no release that saw it open is still to be committed.
func (s *Store) HoldWriteStop(ctx context.Context) error {
	return s.exec(ctx, `LOCK TABLE write_stop IN SHARE MODE`)
}

// SetWriteStop throws the switch, or puts it back.
func (s *Store) SetWriteStop(ctx context.Context, stopped bool, by, reason string) error {
	return s.change(ctx, `UPDATE write_stop SET stopped_by = $2, reason = $3, since = CASE WHEN $1 THEN coalesce(since, now()) END`, stopped, by, reason)
}
