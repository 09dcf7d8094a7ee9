package store

import (
	"context"

	"github.com/jackc/pgx/v5"

	"github.com/rote/rote/flow"
)

// Secret is a stored secret, encrypted.
type Secret struct {
	flow.SecretInfo
	Sealed []byte
}

// PutSecret creates or replaces a secret.
func (s *Store) PutSecret(ctx context.Context, secret Secret) error {
	return s.exec(ctx, `
		INSERT INTO secrets (name, sealed, origins, flows, updated_at) VALUES ($1, $2, $3, $4, $5)
		ON CONFLICT (name) DO UPDATE SET sealed = $2, origins = $3, flows = $4, updated_at = $5`,
		secret.Name, secret.Sealed, secret.Origins, secret.Flows, secret.UpdatedAt)
}

// LockSecrets keeps others from changing any secret until the transaction ends.
func (s *Store) LockSecrets(ctx context.Context) error {
	return s.exec(ctx, `LOCK TABLE secrets IN SHARE ROW EXCLUSIVE MODE`)
}

// Secret returns the secret with the name.
func (s *Store) Secret(ctx context.Context, name string) (Secret, error) {
	return one(ctx, s, pgx.RowToStructByPos[Secret], `SELECT name, origins, flows, updated_at, false, sealed FROM secrets WHERE name = $1`, name)
}

// Secrets lists the secrets by name.
func (s *Store) Secrets(ctx context.Context) ([]flow.SecretInfo, error) {
	return all(ctx, s, pgx.RowToStructByPos[flow.SecretInfo], `SELECT name, origins, flows, updated_at, false FROM secrets ORDER BY name`)
}

// DeleteSecret removes a secret.
func (s *Store) DeleteSecret(ctx context.Context, name string) error {
	return s.change(ctx, `DELETE FROM secrets WHERE name = $1`, name)
}
