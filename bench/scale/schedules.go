package main

import (
	"context"
	"errors"
	"fmt"
	"syscall"
	"time"

	"github.com/jackc/pgx/v5"
)

func benchSchedules(ctx context.Context, r *rig) (missed error) {
	heading("Schedulers", "Flows that may not run", "All 10,000 fired after", "CPU of a server", "CPU of Postgres")
	for _, c := range []struct {
		servers int
		changes []string
	}{{1, []string{freeAll}}, {1, nil}, {2, nil}} {
		took, err := fireAll(ctx, r, c.servers, c.changes)
		if err != nil {
			return err
		}
		missed = errors.Join(missed, target(took < 5*time.Second, "queueing takes %s", ms(took)))
	}
	return missed
}

// fireAll makes every schedule due in the same second. The servers have no workers, so the runs stay queued.
func fireAll(ctx context.Context, r *rig, servers int, changes []string) (took time.Duration, _ error) {
	var stopped int
	d, err := r.scratch(ctx, changes...)
	if err == nil {
		err = d.query(ctx, `SELECT count(*) FROM flows WHERE quarantined_by IS NOT NULL
			OR id IN (SELECT flow_id FROM pauses UNION SELECT flow_id FROM writes WHERE state = 'unknown')`, &stopped)
	}
	if err != nil {
		return 0, err
	}
	var pid int
	for i := range servers {
		server, err := r.launch(ctx, fmt.Sprint("scheduler", i), d, "ROTE_ROLES=web,scheduler")
		if err != nil {
			return 0, err
		}
		defer server.Stop(syscall.SIGTERM)
		pid = server.Pid()
	}
	slot := time.Now().Add(4 * time.Second).Truncate(time.Second).UTC()
	at := "'" + slot.Format(time.RFC3339) + "'"
	if err := d.exec(ctx, `UPDATE schedules SET slot_at = `+at+`, due_at = `+at, `VACUUM ANALYZE schedules`); err != nil {
		return 0, err
	}
	time.Sleep(time.Until(slot))
	cpu := r.cpuFromNow(pid)
	err = d.with(ctx, func(conn *pgx.Conn) (err error) {
		for due := true; due && err == nil; took = time.Since(slot) {
			time.Sleep(25 * time.Millisecond)
			err = conn.QueryRow(ctx, `SELECT min(due_at) <= $1 FROM schedules`, slot).Scan(&due)
		}
		return err
	})
	own, postgres := cpu()
	row(servers, stopped, fmt.Sprintf("%.1f s", took.Seconds()), fmt.Sprintf("%.1f s", own.Seconds()), fmt.Sprintf("%.1f s", postgres.Seconds()))
	return took, errors.Join(err, d.expect(ctx, large.flows, map[string]string{
		"new runs and skips": `SELECT count(*) + (SELECT count(*) FROM skipped_slots WHERE last_slot = ` + at + `) FROM runs WHERE created_at >= ` + at,
	}), d.expect(ctx, large.flows-stopped, map[string]string{
		"jobs": `SELECT count(*) FROM river_job`,
		"flows whose slot has a queued run with its event and its job": `
			SELECT count(DISTINCT flow_id) FROM runs r JOIN river_job j ON j.id = job_id JOIN events e ON e.run_id = r.id
			WHERE finished_at IS NULL AND status = 'queued' AND operation = 'schedule:daily:' || ` + at + ` AND state = 'available' AND args->>'run_id' = r.id::text`,
	}))
}
