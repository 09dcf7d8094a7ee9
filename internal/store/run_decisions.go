package store

import (
	"context"

	"github.com/jackc/pgx/v5"

	"github.com/rote/rote/flow"
)

// SetDecision records the answer to a run's open question, or with nil, that there is none yet.
func (s *Store) SetDecision(ctx context.Context, id, question string, decision *flow.Decision) error {
	return s.change(ctx, `
		UPDATE runs SET decision = $3, released = CASE WHEN $3 = 'release' THEN released || $2::uuid ELSE released END WHERE id = $1`, id, question, decision)
}

// Decision returns the answer to a run's latest question, or nil.
func (s *Store) Decision(ctx context.Context, id string) (*flow.Decision, error) {
	return one(ctx, s, pgx.RowTo[*flow.Decision], `SELECT decision FROM runs WHERE id = $1`, id)
}

// SetCode stores the sealed code that a run waits for, or with nil erases it. So does each change of the run's status.
func (s *Store) SetCode(ctx context.Context, id string, sealed []byte) error {
	return s.change(ctx, `UPDATE runs SET code = $2 WHERE id = $1`, id, sealed)
}

// Code returns the sealed code that has been supplied to a run, or nil.
func (s *Store) Code(ctx context.Context, id string) ([]byte, error) {
	return one(ctx, s, pgx.RowTo[[]byte], `SELECT code FROM runs WHERE id = $1`, id)
}
