package store

import "context"

// Audit records who did what. Nothing changes or removes these entries.
func (s *Store) Audit(ctx context.Context, actor, action, subject, detail string) error {
	return s.exec(ctx, `INSERT INTO audit_log (actor, action, subject, detail) VALUES ($1, $2, $3, $4)`, actor, action, subject, detail)
}
