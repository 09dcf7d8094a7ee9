package store

import (
	"context"

	"github.com/jackc/pgx/v5"

	"github.com/rote/rote/flow"
)

// SetWritten keeps a written file with the version that was just learned from it, in place of any that an earlier run wrote.
func (s *Store) SetWritten(ctx context.Context, flowID int64, w flow.Written, fingerprint string) error {
	return s.change(ctx, `
		WITH kept AS (UPDATE versions SET written = $3 WHERE flow_id = $1 AND digest = $2)
		UPDATE flows SET written_fingerprint = $4 WHERE id = $1`, flowID, w.Version, w, fingerprint)
}

// InheritWritten gives a version the written file of the one that it was made of, unless it has its own.
func (s *Store) InheritWritten(ctx context.Context, flowID int64, digest, parent string) error {
	return s.exec(ctx, `
		UPDATE versions SET written = (SELECT written FROM versions WHERE flow_id = $1 AND digest = $3)
		WHERE flow_id = $1 AND digest = $2 AND written IS NULL`, flowID, digest, parent)
}

// Written returns a version's written file, or nil if no model wrote any of it.
func (s *Store) Written(ctx context.Context, flowID int64, digest string) (*flow.Written, error) {
	return one(ctx, s, pgx.RowTo[*flow.Written], `SELECT written FROM versions WHERE flow_id = $1 AND digest = $2`, flowID, digest)
}
