package store

import (
	"context"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"
)

// Blob is a picture of a run. Blobs are in Postgres so that machines need share no disk.
type Blob struct {
	MediaType string
	Content   []byte
}

// PutBlob stores a blob and returns its id.
func (s *Store) PutBlob(ctx context.Context, runID string, b Blob) (string, error) {
	id := uuid.NewString()
	return id, s.exec(ctx, `INSERT INTO blobs VALUES ($1, $2, $3, $4)`, id, runID, b.MediaType, b.Content)
}

// Blob returns a run's blob.
func (s *Store) Blob(ctx context.Context, runID, id string) (Blob, error) {
	return one(ctx, s, pgx.RowToStructByPos[Blob], `SELECT media_type, content FROM blobs WHERE run_id = $1 AND id = $2`, runID, id)
}
