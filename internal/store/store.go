// Package store has every query and transaction, a file for each table.
package store

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net"
	"slices"
	"strings"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/rote/rote/flow"
)

var (
	// ErrNotFound means that no row was there to read or change.
	ErrNotFound = errors.New("not found")
	// ErrDuplicate means that a row of the same identity exists.
	ErrDuplicate = errors.New("duplicate")
	// ErrBusy means that a transaction which gives way has waited too long for a lock.
	ErrBusy = errors.New("the database is busy; try again")
)

type conn interface {
	CopyFrom(context.Context, pgx.Identifier, []string, pgx.CopyFromSource) (int64, error)
	Exec(context.Context, string, ...any) (pgconn.CommandTag, error)
	Query(context.Context, string, ...any) (pgx.Rows, error)
}

// Store runs queries on the pool, or, inside Tx, in one transaction.
type Store struct {
	db   conn
	pool *pgxpool.Pool
	news *news
	// pipe is set in Tx, where it is also db. Plan is set only while ReadAhead collects its queries.
	pipe, plan *pipe
	// versions are those that the transaction has read, and nil outside of one. A version never changes.
	versions map[versionKey]*flow.Version
	log      *slog.Logger
}

// Open connects, and brings the schema up to date. It opens at least minConns connections as needed.
func Open(ctx context.Context, url string, minConns int, log *slog.Logger) (*Store, error) {
	s, err := Connect(ctx, url, minConns, log)
	if err != nil {
		return nil, err
	}
	if err := s.migrate(ctx); err != nil {
		s.Close()
		return nil, err
	}
	return s, nil
}

// Connect is Open for a backup or a restore: it leaves the schema as it is.
func Connect(ctx context.Context, url string, minConns int, log *slog.Logger) (*Store, error) {
	cfg, err := pgxpool.ParseConfig(url)
	if err != nil {
		return nil, fmt.Errorf("the database URL is not valid: %w", err) // pgx masks the password
	}
	cfg.MaxConns = max(cfg.MaxConns, int32(minConns))
	// Compiling takes far longer than any of these queries, yet Postgres does it for those about a large fleet.
	cfg.AfterConnect = func(ctx context.Context, c *pgx.Conn) error {
		_, err := c.Exec(ctx, "SET jit = off")
		return err
	}
	pool, err := pgxpool.NewWithConfig(ctx, cfg)
	if err != nil {
		return nil, err
	}
	return &Store{db: pool, pool: pool, news: newNews(cfg.ConnConfig, log), log: log}, nil
}

// Close ends the connections.
func (s *Store) Close() {
	s.news.close()
	s.pool.Close()
}

// Ping reports whether the database answers.
func (s *Store) Ping(ctx context.Context) error { return s.pool.Ping(ctx) }

func (s *Store) exec(ctx context.Context, sql string, args ...any) error {
	_, err := s.db.Exec(ctx, sql, args...)
	return translate(err)
}

// change is exec for a statement that must affect a row.
func (s *Store) change(ctx context.Context, sql string, args ...any) error {
	tag, err := s.db.Exec(ctx, sql, args...)
	if err == nil && tag.RowsAffected() == 0 {
		return ErrNotFound
	}
	return translate(err)
}

func all[T any](ctx context.Context, s *Store, scan pgx.RowToFunc[T], sql string, args ...any) ([]T, error) {
	if s.plan != nil {
		plan(s.plan, scan, sql, args)
		return nil, nil
	}
	if items, known := s.pipe.known(sql, args).([]T); known {
		return slices.Clone(items), nil
	}
	rows, err := s.db.Query(ctx, sql, args...)
	if err != nil {
		return nil, translate(err)
	}
	items, err := pgx.CollectRows(rows, scan)
	return items, translate(err)
}

// one is all for a query that has at most one row.
func one[T any](ctx context.Context, s *Store, scan pgx.RowToFunc[T], sql string, args ...any) (item T, _ error) {
	items, err := all(ctx, s, scan, sql, args...)
	if len(items) == 0 {
		return item, cmp.Or(err, ErrNotFound)
	}
	return items[0], err
}

// IsOutage reports whether an error says that Postgres could not be reached, and nothing about the statement. A timeout may be either's fault, and is none.
func IsOutage(err error) bool {
	if pgErr, ok := errors.AsType[*pgconn.PgError](err); ok {
		const connectionException, shutdown = "08", "57P"
		return strings.HasPrefix(pgErr.Code, connectionException) || strings.HasPrefix(pgErr.Code, shutdown)
	}
	_, refused := errors.AsType[*pgconn.ConnectError](err)
	broken, ok := errors.AsType[*net.OpError](err)
	return refused || ok && !broken.Timeout() || errors.Is(err, io.ErrUnexpectedEOF) || errors.Is(err, pgconn.ErrConnClosed)
}

func translate(err error) error {
	const uniqueViolation, lockNotAvailable, keyNotInUse = "23505", "55P03", "RK001"
	if pgErr, ok := errors.AsType[*pgconn.PgError](err); ok {
		switch pgErr.Code {
		case uniqueViolation:
			return ErrDuplicate
		case lockNotAvailable:
			return ErrBusy
		case keyNotInUse:
			return flow.Errorf(flow.CodeConflict, "the secret key has just been changed, so nothing was stored. Try again.")
		}
	}
	return err
}
