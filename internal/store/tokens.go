package store

import (
	"context"

	"github.com/jackc/pgx/v5"

	"github.com/rote/rote/flow"
)

// InsertToken stores an API token's hash. It returns ErrDuplicate if the name is taken.
func (s *Store) InsertToken(ctx context.Context, info flow.TokenInfo, hash []byte) error {
	return s.exec(ctx, `INSERT INTO tokens VALUES ($1, $2, $3, $4, $5)`, info.Name, hash, info.CreatedBy, info.CreatedAt, info.Role)
}

const tokenColumns = `SELECT name, '', role, created_by, created_at FROM tokens `

// Token returns the token with the hash.
func (s *Store) Token(ctx context.Context, hash []byte) (flow.TokenInfo, error) {
	return one(ctx, s, pgx.RowToStructByPos[flow.TokenInfo], tokenColumns+`WHERE hash = $1`, hash)
}

// Tokens lists the API tokens by name.
func (s *Store) Tokens(ctx context.Context) ([]flow.TokenInfo, error) {
	return all(ctx, s, pgx.RowToStructByPos[flow.TokenInfo], tokenColumns+`ORDER BY name`)
}

// DeleteToken revokes an API token.
func (s *Store) DeleteToken(ctx context.Context, name string) error {
	return s.change(ctx, `DELETE FROM tokens WHERE name = $1`, name)
}
