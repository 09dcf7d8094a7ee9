package store

import (
	"context"

	"github.com/jackc/pgx/v5"

	"github.com/rote/rote/flow"
)

// today is by the database's clock, so that all servers agree on it.
const today = `(now() AT TIME ZONE 'UTC')::date`

const (
	tokenSums = `coalesce(sum(input_tokens), 0)::bigint, coalesce(sum(cached_tokens), 0)::bigint, coalesce(sum(output_tokens), 0)::bigint, coalesce(sum(cost), 0)::float8`
	daySums   = `coalesce(sum(calls), 0)::bigint, coalesce(sum(unpriced), 0)::bigint, ` + tokenSums
)

// Spent sums calls up. Dollars leaves out the Unpriced ones.
type Spent struct {
	Calls, Unpriced       int64
	Input, Cached, Output int64
	Dollars               float64
}

// SpentToday returns the date in UTC, and sums up its calls.
func (s *Store) SpentToday(ctx context.Context) (string, Spent, error) {
	type day struct {
		Date string
		Spent
	}
	d, err := one(ctx, s, pgx.RowToStructByPos[day], `SELECT to_char(`+today+`, 'YYYY-MM-DD'), `+daySums+` FROM model_days WHERE day = `+today)
	return d.Date, d.Spent, err
}

// ModelCount sums up the calls to one model for one purpose, of which Failed gave no whole reply.
type ModelCount struct {
	Model   string
	Purpose flow.Purpose
	Failed  int64
	Spent
}

// ModelCounts sums up the calls of a date, or with nil of all time.
func (s *Store) ModelCounts(ctx context.Context, date *string) ([]ModelCount, error) {
	return all(ctx, s, pgx.RowToStructByPos[ModelCount], `
		SELECT model, purpose, coalesce(sum(calls) FILTER (WHERE failed), 0)::bigint, `+daySums+`
		FROM model_days WHERE $1::text IS NULL OR day = $1::text::date GROUP BY 1, 2 ORDER BY 1, 2`, date)
}
