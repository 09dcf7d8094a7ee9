package store

import (
	"context"

	"github.com/jackc/pgx/v5"
)

// PutUpload keeps a file that a run of the flow was given.
func (s *Store) PutUpload(ctx context.Context, flowID int64, sha256 string, content []byte) error {
	return s.exec(ctx, `INSERT INTO uploads VALUES ($1, $2, $3) ON CONFLICT DO NOTHING`, flowID, sha256, content)
}

// Upload returns the content of one of the flow's files.
func (s *Store) Upload(ctx context.Context, flowID int64, sha256 string) ([]byte, error) {
	return one(ctx, s, pgx.RowTo[[]byte], `SELECT content FROM uploads WHERE flow_id = $1 AND sha256 = $2`, flowID, sha256)
}
