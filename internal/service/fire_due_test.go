package service_test

import (
	"sync"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/rote/rote/internal/testkit"
)

// withCopies adds the flows g1 and so on, which are as f is, and makes all schedules due.
func (f *fleet) withCopies(n string) (due time.Time) {
	f.sql(`DO $$ BEGIN
		INSERT INTO flows (name, description, source, fingerprint, gauges) SELECT 'g' || n, '', source, '', gauges FROM flows, generate_series(1, ` + n + `) n;
		INSERT INTO versions (flow_id, digest, body, writes, approved_at) SELECT id, digest, body, writes, now() FROM versions, flows WHERE name <> 'f';
		UPDATE flows SET current_version = digest FROM versions WHERE flow_id = id;
		INSERT INTO schedules (flow_id, name, cron, timezone, params, due_at, slot_at, jitter, excepted, overlap, retries, approved_by)
		SELECT id, s.name, cron, timezone, params, due_at, slot_at, jitter, excepted, overlap, retries, approved_by FROM schedules s, flows f WHERE f.name <> 'f';
	END $$`)
	return *testkit.Must(f.Flow(f.t.Context(), "f")).Schedules[0].NextRun
}

func TestSlotsThatFireTogetherEachMeetTheirOwnGuardsOnce(t *testing.T) {
	f := newFleet(t)
	f.approved(writes + hourly)
	due := f.withCopies("250")
	f.sql(`UPDATE runs SET violations = '[{"message":"it is odd"}]'`)
	f.sql(`UPDATE flows SET quarantined_by = (SELECT id FROM runs) WHERE name = 'g7'`)
	f.sql(`INSERT INTO writes (id, flow_id, run_id, operation, step, occurrence, state, body)
		SELECT gen_random_uuid(), id, gen_random_uuid(), '', 1, 1, 'unknown', '{}' FROM flows WHERE name = 'g120'`)
	f.sql(`UPDATE schedules SET approved_by = NULL WHERE flow_id = (SELECT id FROM flows WHERE name = 'g240')`)
	var schedulers sync.WaitGroup
	for range 2 {
		schedulers.Go(func() { f.want(f.FireDue(t.Context(), due), "<nil>") })
	}
	schedulers.Wait()
	f.want(f.sql(`SELECT name, error->>'code' FROM runs JOIN flows f ON f.id = flow_id WHERE status = 'failed' ORDER BY f.id`), "g7 quarantined\ng120 write_unknown")
	f.want(f.sql(`SELECT name, reason FROM skipped_slots JOIN flows ON id = flow_id`), "g240 unapproved")
	f.want(f.sql(`SELECT count(*), count(DISTINCT flow_id), count(*) FILTER (WHERE args->>'run_id' = r.id::text AND events = 1)
		FROM runs r LEFT JOIN river_job j ON j.id = job_id WHERE status = 'queued'`), "248 248 248")
	f.want(testkit.Must(f.store.FlowsDue(t.Context(), due)), "[]")
}

func TestAScheduleThatCannotFireStopsNoOther(t *testing.T) {
	f := newFleet(t)
	f.approved(reads + hourly)
	due := f.withCopies("3")
	f.sql(`UPDATE schedules SET timezone = 'Nowhere' WHERE flow_id = (SELECT id FROM flows WHERE name = 'g2')`)
	f.want(f.FireDue(t.Context(), due), `"Nowhere" is not a time zone`)
	f.want(f.sql(`SELECT string_agg(name, ' ' ORDER BY name) FROM runs JOIN flows f ON f.id = flow_id WHERE status = 'queued'`), "f g1 g3")
}

func TestALockedFlowStopsNoOtherOfABatchThatFails(t *testing.T) {
	f := newFleet(t)
	f.approved(reads + hourly)
	due := f.withCopies("3")
	f.sql(`UPDATE schedules SET timezone = 'Nowhere' WHERE flow_id = (SELECT id FROM flows WHERE name = 'g2')`)
	f.sql(`UPDATE schedules SET due_at = due_at - interval '1 second' WHERE flow_id = (SELECT id FROM flows WHERE name = 'g1')`)
	locker := testkit.Must(pgx.Connect(t.Context(), f.url))
	testkit.Must(locker.Exec(t.Context(), "BEGIN; SELECT FROM flows WHERE name = 'g1' FOR NO KEY UPDATE"))
	queued := func() string {
		return f.sql(`SELECT string_agg(name, ' ' ORDER BY name) FROM runs JOIN flows f ON f.id = flow_id WHERE status = 'queued'`)
	}
	fired := make(chan error, 1)
	go func() { fired <- f.FireDue(t.Context(), due) }()
	testkit.Eventually(t, "the free flows to fire", func() bool { return queued() == "f g3" })
	f.ok(locker.Close(t.Context()))
	f.want(<-fired, `"Nowhere" is not a time zone`)
	f.want(queued(), "f g1 g3")
}
