package store

import (
	"context"

	"github.com/jackc/pgx/v5"

	"github.com/rote/rote/flow"
)

// usageOf sums up rows of model_calls as a flow.ModelUsage, which is null if there are none.
const usageOf = `CASE WHEN count(*) > 0 THEN json_build_object('input_tokens', sum(input_tokens), 'cached_tokens', sum(cached_tokens),
	'output_tokens', sum(output_tokens), 'cost_usd', CASE WHEN count(cost) = count(*) THEN sum(cost) END) END`

// ownCalls are those that the run r made itself.
const ownCalls = ` FROM model_calls c WHERE c.run_id = r.id AND purpose <> 'audit'`

const runUsageColumns = `(SELECT count(*)` + ownCalls + `), (SELECT ` + usageOf + ownCalls + `)`

// InsertModelCall stores a call, and counts it towards today. Storing the same id again changes nothing.
func (s *Store) InsertModelCall(ctx context.Context, id, runID string, c flow.ModelCall) error {
	return s.exec(ctx, `
		WITH call AS (INSERT INTO model_calls VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11::float8) ON CONFLICT DO NOTHING RETURNING *)
		INSERT INTO model_days AS d
		SELECT `+today+`, model, purpose, failure <> '', 1, (cost IS NULL)::int, input_tokens, cached_tokens, output_tokens, coalesce(cost, 0) FROM call
		ON CONFLICT (day, model, purpose, failed) DO UPDATE SET calls = d.calls + 1, unpriced = d.unpriced + excluded.unpriced,
			input_tokens = d.input_tokens + excluded.input_tokens, cached_tokens = d.cached_tokens + excluded.cached_tokens,
			output_tokens = d.output_tokens + excluded.output_tokens, cost = d.cost + excluded.cost`,
		id, runID, c.Time, c.Model, c.Purpose, c.Failure, c.Milliseconds, c.InputTokens, c.CachedTokens, c.OutputTokens, c.Cost)
}

// ModelCalls lists the calls of a run and of its audits, in their order.
func (s *Store) ModelCalls(ctx context.Context, runID string) ([]flow.ModelCall, error) {
	return all(ctx, s, pgx.RowToStructByPos[flow.ModelCall], `
		SELECT at, model, purpose, failure, milliseconds, input_tokens, cached_tokens, output_tokens, cost::float8
		FROM model_calls WHERE run_id = $1 ORDER BY at, id`, runID)
}

// SpentByRun sums up the calls that a run has made, under all of its claims.
func (s *Store) SpentByRun(ctx context.Context, runID string) (Spent, error) {
	return one(ctx, s, pgx.RowToStructByPos[Spent], `
		SELECT count(*), count(*) - count(cost), `+tokenSums+` FROM model_calls WHERE run_id = $1 AND purpose <> 'audit'`, runID)
}
