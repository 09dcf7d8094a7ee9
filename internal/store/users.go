package store

import (
	"context"
	"time"

	"github.com/jackc/pgx/v5"
)

// User is a person who can sign in.
type User struct {
	ID           int64
	Name         string
	PasswordHash string
}

// User returns the user with the name.
func (s *Store) User(ctx context.Context, name string) (User, error) {
	return one(ctx, s, pgx.RowToStructByPos[User], `SELECT id, name, password_hash FROM users WHERE name = $1`, name)
}

// UserNames lists the users.
func (s *Store) UserNames(ctx context.Context) ([]string, error) {
	return all(ctx, s, pgx.RowTo[string], `SELECT name FROM users ORDER BY name`)
}

// InsertUser creates a user. It returns ErrDuplicate if the name is taken.
func (s *Store) InsertUser(ctx context.Context, name, passwordHash string) (int64, error) {
	return one(ctx, s, pgx.RowTo[int64], `INSERT INTO users (name, password_hash) VALUES ($1, $2) RETURNING id`, name, passwordHash)
}

// SetPassword changes a user's password, and ends their sessions.
func (s *Store) SetPassword(ctx context.Context, name, passwordHash string) (int64, error) {
	return one(ctx, s, pgx.RowTo[int64], `
		WITH saved AS (UPDATE users SET password_hash = $2 WHERE name = $1 RETURNING id),
		ended AS (DELETE FROM sessions WHERE user_id IN (SELECT id FROM saved))
		SELECT id FROM saved`, name, passwordHash)
}

// InsertSession starts a session, and clears away expired ones.
func (s *Store) InsertSession(ctx context.Context, hash []byte, userID int64, term time.Duration) error {
	return s.exec(ctx, `
		WITH expired AS (DELETE FROM sessions WHERE expires_at < now())
		INSERT INTO sessions VALUES ($1, $2, now() + $3::interval)`, hash, userID, term)
}

// SessionUser returns the name of a live session's user.
func (s *Store) SessionUser(ctx context.Context, hash []byte) (string, error) {
	return one(ctx, s, pgx.RowTo[string], `SELECT name FROM sessions JOIN users ON id = user_id WHERE hash = $1 AND expires_at > now()`, hash)
}

// DeleteSession ends a session.
func (s *Store) DeleteSession(ctx context.Context, hash []byte) error {
	return s.exec(ctx, `DELETE FROM sessions WHERE hash = $1`, hash)
}

// InsertInvitation stores an invitation: to a new account, or to reset the password of the user named by resets.
func (s *Store) InsertInvitation(ctx context.Context, hash []byte, firstUser bool, resets string, term time.Duration) error {
	return s.exec(ctx, `INSERT INTO invitations VALUES ($1, $2, now() + $3::interval, nullif($4, ''))`, hash, firstUser, term, resets)
}

const liveInvitation = `hash = $1 AND expires_at > now() AND NOT (first_user AND EXISTS (SELECT FROM users))`

// Invitation returns whose password an invitation resets, or "". It returns ErrNotFound if it cannot be used.
func (s *Store) Invitation(ctx context.Context, hash []byte) (string, error) {
	return one(ctx, s, pgx.RowTo[string], `SELECT coalesce(resets, '') FROM invitations WHERE `+liveInvitation, hash)
}

// SpendInvitation is Invitation, and uses it up.
func (s *Store) SpendInvitation(ctx context.Context, hash []byte) (string, error) {
	return one(ctx, s, pgx.RowTo[string], `DELETE FROM invitations WHERE `+liveInvitation+` RETURNING coalesce(resets, '')`, hash)
}
