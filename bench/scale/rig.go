package main

import (
	"context"
	"encoding/base64"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/rote/rote/bench/internal/procs"
	"github.com/rote/rote/internal/install"
	"github.com/rote/rote/internal/localdb"
	"github.com/rote/rote/internal/service"
	"github.com/rote/rote/internal/store"
	"github.com/rote/rote/internal/testkit"
)

var (
	secretKey = make([]byte, 32)
	warnings  = slog.New(slog.NewTextHandler(os.Stderr, &slog.HandlerOptions{Level: slog.LevelWarn}))
)

// rig is a private Postgres with the settings that Rote ships, and the seeded fleets in it.
type rig struct {
	dir   string
	admin database
	pid   int
}

func withRig(ctx context.Context, dir string, bench func(*rig) error) (err error) {
	if dir == "" {
		if dir, err = os.MkdirTemp("", "rote-scale-"); err != nil {
			return err
		}
		defer func() { _ = os.RemoveAll(dir) }()
	}
	if dir, err = filepath.Abs(dir); err != nil {
		return err
	}
	home := filepath.Join(dir, "postgres")
	db, err := localdb.Start(ctx, home, install.Installer{})
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, db.Stop()) }()
	r := &rig{dir: dir, admin: database(testkit.LastingURL(db, home))}
	if err := r.admin.query(ctx, `SELECT split_part(pg_read_file('postmaster.pid'), E'\n', 1)::int`, &r.pid); err != nil {
		return err
	}
	for _, f := range []fleet{small, large} {
		if err := r.seed(ctx, f); err != nil {
			return fmt.Errorf("seed %d flows: %w", f.flows, err)
		}
	}
	return bench(r)
}

// database is the URL of one.
type database string

func (r *rig) database(name string) database {
	return database(strings.Replace(string(r.admin), "///postgres?", "///"+name+"?", 1))
}

// with runs do on a connection of its own.
func (d database) with(ctx context.Context, do func(*pgx.Conn) error) error {
	conn, err := pgx.Connect(ctx, string(d))
	if err != nil {
		return err
	}
	return errors.Join(do(conn), conn.Close(ctx))
}

func (d database) exec(ctx context.Context, statements ...string) error {
	return d.with(ctx, func(conn *pgx.Conn) (err error) {
		for i := 0; i < len(statements) && err == nil; i++ {
			_, err = conn.Exec(ctx, statements[i])
		}
		return err
	})
}

func (d database) query(ctx context.Context, sql string, into ...any) error {
	return d.with(ctx, func(conn *pgx.Conn) error { return conn.QueryRow(ctx, sql).Scan(into...) })
}

// expect fails unless each of the queries, which are named for what they count, gives want.
func (d database) expect(ctx context.Context, want int, queries map[string]string) (all error) {
	for what, sql := range queries {
		var got int
		if err := d.query(ctx, sql, &got); err != nil || got != want {
			all = errors.Join(all, err, fmt.Errorf("%s: %d, and not %d", what, got, want))
		}
	}
	return all
}

// open returns a service as a server with that many workers has it.
func (d database) open(ctx context.Context, workers int) (_ *service.Service, closeIt func(), err error) {
	s, err := store.Open(ctx, string(d), workers+8, warnings)
	if err != nil {
		return nil, nil, err
	}
	svc, err := service.New(ctx, s, secretKey, warnings)
	if err != nil {
		s.Close()
	}
	return svc, s.Close, err
}

// freeAll lets every flow run.
const freeAll = `
	UPDATE flows SET quarantined_by = NULL WHERE quarantined_by IS NOT NULL;
	UPDATE writes SET state = 'confirmed' WHERE state = 'unknown';
	DELETE FROM pauses`

// scratch returns a copy of the large fleet with no run under way, and with the changes made.
func (r *rig) scratch(ctx context.Context, changes ...string) (database, error) {
	d := r.database("scratch")
	if err := r.admin.exec(ctx, `DROP DATABASE IF EXISTS scratch`, `CREATE DATABASE scratch TEMPLATE `+large.name); err != nil {
		return d, err
	}
	return d, d.exec(ctx, append(changes, `UPDATE runs SET status = 'cancelled', finished_at = now() WHERE finished_at IS NULL`, `CHECKPOINT`)...)
}

// launch starts a server. It prunes nothing, which it would otherwise do as it starts and then hourly.
func (r *rig) launch(ctx context.Context, name string, d database, env ...string) (*testkit.Process, error) {
	binary, err := filepath.Abs("bin/rote-server")
	if err != nil {
		return nil, err
	}
	return testkit.Launch(ctx, binary, filepath.Join(r.dir, name), append(env,
		"ROTE_DATABASE_URL="+string(d), "ROTE_SECRET_KEY="+base64.StdEncoding.EncodeToString(secretKey),
		"ROTE_KEEP_RUNS=forever", "ROTE_KEEP_PICTURES=forever", "ROTE_KEEP_FILES=forever", "ROTE_KEEP_REQUESTS=forever")...)
}

// cpuFromNow returns a function that says how much CPU time a process, and Postgres, have used since.
func (r *rig) cpuFromNow(pid int) func() (own, postgres time.Duration) {
	read := func() (own, postgres time.Duration) {
		for _, p := range procs.Family(r.pid) {
			postgres += p.CPU()
		}
		return procs.Family(pid)[0].CPU(), postgres
	}
	ownBefore, postgresBefore := read()
	return func() (time.Duration, time.Duration) {
		own, postgres := read()
		return own - ownBefore, postgres - postgresBefore
	}
}
