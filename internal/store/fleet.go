package store

import (
	"context"
	"strings"
	"time"
	"unicode"

	"github.com/jackc/pgx/v5"

	"github.com/rote/rote/flow"
)

// Lateness says how long a slot may be due, a replay queued and a run silent before the flow is late.
type Lateness struct{ Overdue, Stuck, Silent time.Duration }

// FleetQuery chooses a page of the fleet.
type FleetQuery struct {
	Lateness
	// Flows, unless empty, are the only ones that count. Each of Words is in a flow's name, description or tags.
	Flows, Words []string
	Tag          string
	// Health narrows the page, and not the counts.
	Health flow.Health
	// The page starts after AfterName among those of AfterHealth. Limit is nil for all.
	AfterHealth flow.Health
	AfterName   string
	Limit       *int
}

// FleetIndex is a page of flows, with the counts of all that match.
type FleetIndex struct {
	Page   []RankedFlow
	Counts map[flow.Health]int
	// Unhealthy is what CountUnhealthy gives.
	Unhealthy map[flow.Health]int
}

// RankedFlow is a flow's place in the order of the fleet.
type RankedFlow struct {
	Health flow.Health
	Name   string
}

// unapprovedSchedules has the flow_id, name and changed_at of those that wait for approval and are not paused.
const unapprovedSchedules = `(SELECT flow_id, name, changed_at FROM ` + awaitingApproval + ` s WHERE NOT ` + paused + `)`

// fleetHealth is the service's summarise for the whole fleet at once, and a test holds the two together.
// It reads from partial indexes only the flows that may be other than healthy, and has those as unusual.
const fleetHealth = `
	WITH needy AS MATERIALIZED (
		SELECT flow_id FROM writes WHERE state = 'unknown'
		UNION ALL SELECT flow_id FROM runs WHERE status = 'waiting'
		UNION ALL SELECT flow_id FROM ` + unapprovedSchedules + ` s
	), halted AS MATERIALIZED (
		SELECT flow_id, since FROM (
			SELECT DISTINCT ON (s.flow_id) s.flow_id, p.since FROM schedules s
			LEFT JOIN pauses p ON p.flow_id = s.flow_id AND p.schedule IN ('', s.name) AND coalesce(p.until > now(), true)
			WHERE s.flow_id = ANY (ARRAY(SELECT flow_id FROM pauses)) ORDER BY s.flow_id, p.since IS NOT NULL, s.name, p.schedule DESC) first
		WHERE since IS NOT NULL
	), failing AS MATERIALIZED (
		SELECT flow_id FROM schedules s WHERE failed_run IS NOT NULL AND NOT ` + paused + `
	), late AS MATERIALIZED (
		SELECT flow_id FROM schedules s WHERE due_at < now() - $1::interval AND NOT ` + paused + `
		UNION ALL SELECT flow_id FROM runs WHERE finished_at IS NULL AND (status = 'running' AND logged_at < now() - $3::interval
			OR status = 'queued' AND kind = 'replay' AND (line IS NULL OR batch_id IS NULL) AND created_at < now() - $2::interval)
	), unusual AS MATERIALIZED (
		SELECT id, name, CASE
			WHEN archived_at IS NOT NULL THEN 'archived'
			WHEN id IN (TABLE needy) THEN 'needs_person'
			WHEN quarantined_by IS NOT NULL THEN 'quarantined'
			WHEN current_version IS NULL THEN CASE
				WHEN missed_run IS NULL OR (SELECT bool_or(kind = 'replay' AND NOT ` + paused + `) FROM schedules s WHERE flow_id = f.id) THEN 'unapproved' ELSE 'needs_person' END
			WHEN since IS NOT NULL AND (last_error IS NULL OR coalesce((SELECT finished_at FROM runs WHERE id = last_run_id) < since, true)) THEN CASE
				WHEN missed_run IS NULL THEN 'paused' ELSE 'needs_person' END
			WHEN last_error IS NOT NULL OR id IN (TABLE failing) THEN 'failing'
			WHEN id IN (TABLE late) THEN 'late'
			WHEN failed_canary IS NOT NULL THEN 'canary_failed'
			WHEN missed_run IS NOT NULL THEN 'needs_person'
			WHEN last_run_id IS NULL THEN 'never_run'
			ELSE 'healthy' END AS health
		FROM (
			SELECT flow_id, max(since) AS since FROM (
				TABLE halted
				UNION ALL SELECT flow_id, NULL FROM (TABLE needy UNION ALL TABLE failing UNION ALL TABLE late) troubled
				UNION ALL SELECT id, NULL FROM flows WHERE archived_at IS NOT NULL OR quarantined_by IS NOT NULL OR missed_run IS NOT NULL
					OR last_error IS NOT NULL OR failed_canary IS NOT NULL OR current_version IS NULL OR last_run_id IS NULL) signs
			GROUP BY flow_id) signs,
			LATERAL (SELECT * FROM flows WHERE id = flow_id LIMIT 1) f -- the limit keeps this a look-up
	) `

// fitsFilter is about a row of the catalogue, and takes its scope, tag and words from $4 to $6, and their capitals from $12 and $13.
// Most rows lack the first word, and are spared the subquery. LIKE ALL is slower, and would be tried before the tag.
const fitsFilter = `tag = $5 AND ($4::text[] IS NULL OR name = ANY ($4)) AND ($6::text[] IS NULL OR strpos(` + searched + `, $6[1]) > 0
	AND (cardinality($6) = 1 OR (SELECT bool_and(strpos(` + searched + `, word) > 0) FROM unnest($6) word)))`

const searched = `CASE $12::text WHEN '' THEN words ELSE translate(words, $12, $13) END`

// FleetIndex finds flows, the most urgent first and then by name.
func (s *Store) FleetIndex(ctx context.Context, q FleetQuery) (FleetIndex, error) {
	capitals, small := casedLetters(q.Words)
	return one(ctx, s, pgx.RowToStructByPos[FleetIndex], fleetHealth+`, fitting AS MATERIALIZED (
			SELECT health, name FROM unusual u
			WHERE ($4::text[], $5::text, $6::text[]) IS NOT DISTINCT FROM (NULL, '', NULL) OR EXISTS (SELECT FROM catalogue WHERE name = u.name AND `+fitsFilter+` OFFSET 0)
		), page AS (
			SELECT health, name, array_position($7::text[], health) AS rank FROM (
				TABLE fitting
				UNION ALL (SELECT 'healthy', name FROM (
						SELECT * FROM catalogue WHERE tag = $5 AND name > CASE $9 WHEN 'healthy' THEN $10 ELSE '' END
						ORDER BY name LIMIT (SELECT 1e9::bigint)) c -- an unknown limit has them read in order, until the page is full
					WHERE $8 IN ('', 'healthy') AND name NOT IN (SELECT name FROM fitting) AND `+fitsFilter+`
					ORDER BY name LIMIT $11)) found
			WHERE $8 IN ('', health) AND (array_position($7, health), name) > (coalesce(array_position($7, $9), 0), $10) ORDER BY rank, name LIMIT $11
		), counts AS (
			SELECT health, count(*) FROM fitting GROUP BY health
			UNION ALL SELECT 'healthy', count(*) - (SELECT count(*) FROM fitting) FROM catalogue WHERE `+fitsFilter+`
		)
		SELECT (SELECT json_agg(page ORDER BY rank, name) FROM page),
			(SELECT json_object_agg(health, sum) FROM (SELECT health, sum(count) FROM counts WHERE count > 0 GROUP BY health) sums),
			`+unhealthyCounts,
		q.Overdue, q.Stuck, q.Silent, orNull(q.Flows), q.Tag, lowered(q.Words), flow.Healths(), q.Health, q.AfterHealth, q.AfterName, q.Limit, capitals, small)
}

const unhealthyCounts = `(SELECT coalesce(json_object_agg(health, count), '{}') FROM (SELECT health, count(*) FROM unusual WHERE health <> 'healthy' GROUP BY health) counts)`

// CountUnhealthy counts the whole fleet's flows in each state but that one.
func (s *Store) CountUnhealthy(ctx context.Context, l Lateness) (map[flow.Health]int, error) {
	return one(ctx, s, pgx.RowTo[map[flow.Health]int], fleetHealth+`SELECT `+unhealthyCounts, l.Overdue, l.Stuck, l.Silent)
}

func lowered(words []string) (small []string) {
	for _, word := range words {
		small = append(small, strings.ToLower(word))
	}
	return small
}

// casedLetters pairs the words' letters beyond ASCII with their capitals, which Postgres does not lower in the C locale.
func casedLetters(words []string) (capitals, small string) {
	for _, letter := range strings.ToLower(strings.Join(words, "")) {
		if capital := unicode.ToUpper(letter); capital > unicode.MaxASCII && capital != letter && !strings.ContainsRune(capitals, capital) {
			capitals, small = capitals+string(capital), small+string(letter)
		}
	}
	return capitals, small
}

// StandingsOf returns those of the named flows, in no order.
func (s *Store) StandingsOf(ctx context.Context, names []string) ([]Standing, error) {
	return all(ctx, s, pgx.RowToStructByPos[Standing], standingColumns+`WHERE name = ANY ($1)`, names)
}

// Tags lists the first of the tags that flows have.
func (s *Store) Tags(ctx context.Context, limit int) ([]string, error) {
	// It leaps from each to the next, whatever the number of their flows.
	return all(ctx, s, pgx.RowTo[string], `
		WITH RECURSIVE found (tag) AS (SELECT '' UNION ALL SELECT (SELECT min(tag) FROM catalogue c WHERE c.tag > found.tag) FROM found WHERE tag IS NOT NULL)
		SELECT tag FROM found WHERE tag <> '' LIMIT $1`, limit)
}

// RecentRun is a replay in a few words.
type RecentRun struct {
	Flow, ID  string
	Status    flow.Status
	CreatedAt time.Time
}

// RecentRuns lists the latest replays of each of the named flows, the oldest first.
func (s *Store) RecentRuns(ctx context.Context, names []string, each int) ([]RecentRun, error) {
	return all(ctx, s, pgx.RowToStructByPos[RecentRun], `
		SELECT name, r.* FROM flows f, LATERAL (
			SELECT id, status, created_at FROM runs WHERE flow_id = f.id AND kind = 'replay' ORDER BY id DESC LIMIT $2) r
		WHERE name = ANY ($1) ORDER BY r.id`, names, each)
}
