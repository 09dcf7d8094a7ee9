package store

import (
	"context"
	"time"

	"github.com/jackc/pgx/v5"
)

// CheckAfter sets when the already_done check is next due for a run's unknown writes.
func (s *Store) CheckAfter(ctx context.Context, id string, wait time.Duration) error {
	return s.change(ctx, `UPDATE runs SET check_at = now() + $2::interval WHERE id = $1`, id, wait)
}

// CountCheck notes that a run's check is no longer due.
func (s *Store) CountCheck(ctx context.Context, id string) error {
	return s.change(ctx, `UPDATE runs SET check_at = NULL, checks = checks + 1 WHERE id = $1`, id)
}

// RunsToCheck returns the ids of runs whose check is due.
func (s *Store) RunsToCheck(ctx context.Context) ([]string, error) {
	return all(ctx, s, pgx.RowTo[string], `SELECT id FROM runs WHERE check_at <= now() LIMIT 100`)
}
