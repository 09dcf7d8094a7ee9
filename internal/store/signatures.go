package store

import (
	"context"

	"github.com/jackc/pgx/v5"
)

// ApprovedVersion is a flow with the bytes of its approved version.
type ApprovedVersion struct {
	Flow, Description string
	Body              []byte
}

// ApprovedVersions lists those of the flows that are not archived.
func (s *Store) ApprovedVersions(ctx context.Context) ([]ApprovedVersion, error) {
	return all(ctx, s, pgx.RowToStructByPos[ApprovedVersion], `
		SELECT f.name, f.description, v.body FROM flows f JOIN versions v ON (v.flow_id, v.digest) = (f.id, f.current_version) WHERE f.archived_at IS NULL`)
}
