package store

import (
	"context"

	"github.com/jackc/pgx/v5"
)

// PutTraffic stores the record of a run's requests, unless the run has been claimed again since that fence.
func (s *Store) PutTraffic(ctx context.Context, runID string, fence int, content []byte) error {
	return s.exec(ctx, `
		INSERT INTO run_traffic SELECT id, $3 FROM runs WHERE id = $1 AND fence = $2 AND finished_at IS NOT NULL
		ON CONFLICT DO NOTHING`, runID, fence, content)
}

// Traffic returns what PutTraffic stored.
func (s *Store) Traffic(ctx context.Context, runID string) ([]byte, error) {
	return one(ctx, s, pgx.RowTo[[]byte], `SELECT content FROM run_traffic WHERE run_id = $1`, runID)
}
