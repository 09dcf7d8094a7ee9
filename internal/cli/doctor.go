package cli

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/spf13/cobra"

	"github.com/rote/rote/engine"
	"github.com/rote/rote/internal/config"
	"github.com/rote/rote/internal/install"
	"github.com/rote/rote/internal/localdb"
)

type finding struct {
	Check  string `json:"check"`
	OK     bool   `json:"ok"`
	Detail string `json:"detail"`
}

func (c *cli) doctorCommand() *cobra.Command {
	var fix bool
	cmd := command("doctor", "Check that this machine can run a server, and name the fix for what it lacks", 0, 0,
		func(ctx context.Context, _ []string) error {
			findings := c.examine(ctx, fix)
			err := c.result(findings, func(p *printer) {
				for _, f := range findings {
					p.row(map[bool]string{true: "ok", false: "FAIL"}[f.OK], f.Check, f.Detail)
				}
			})
			if err == nil && slices.ContainsFunc(findings, func(f finding) bool { return !f.OK }) {
				return errFailed
			}
			return err
		})
	cmd.Flags().BoolVar(&fix, "fix", false, "install what is missing, through sudo if need be")
	return cmd
}

func (c *cli) examine(ctx context.Context, fix bool) []finding {
	var findings []finding
	note := func(check, detail string, err error) bool {
		if err != nil {
			detail = err.Error()
		}
		findings = append(findings, finding{check, err == nil, detail})
		return err == nil
	}
	cfg, err := config.Load(nil, c.Getenv)
	if err != nil {
		note("settings", "", err)
		return findings
	}
	in := install.Installer{Fetch: fix, Sudo: fix, Log: slog.New(sayer{c: c})}

	driver, err := in.Driver(ctx)
	hasDriver := note("driver", driver, err)
	browser, err := in.Browser(ctx, cfg.Browser)
	if err == nil && hasDriver {
		err = launches(ctx, browser)
	}
	note("browser", browser, err)
	if cfg.DatabaseURL != "" {
		note("postgres", "ROTE_DATABASE_URL answers", answers(ctx, cfg.DatabaseURL))
	} else {
		postgres, err := in.Postgres(ctx, localdb.Major(config.PostgresDir(cfg.DataDir)))
		note("postgres", postgres, err)
	}
	// A server that is not running is no fault of the machine's, unless one was named.
	if _, err := c.api.Flows(ctx); err == nil {
		note("server", c.url, nil)
	} else if c.Getenv("ROTE_URL") != "" && !fix {
		note("server", "", errors.New(c.explain(err)))
	}
	return findings
}

func launches(ctx context.Context, browser string) error {
	e, err := engine.New(ctx, engine.Options{Browser: browser})
	if err != nil {
		return fmt.Errorf("%w. Install your system's chromium package, which brings its libraries, or set ROTE_BROWSER", err)
	}
	e.Close()
	return nil
}

func answers(ctx context.Context, url string) error {
	ctx, cancel := context.WithTimeout(ctx, 10*time.Second)
	defer cancel()
	conn, err := pgx.Connect(ctx, url)
	if err != nil {
		return fmt.Errorf("%w. Correct ROTE_DATABASE_URL, or unset it to use a private Postgres", err)
	}
	return conn.Close(ctx)
}

// sayer shows the installer's messages as plain progress.
type sayer struct {
	slog.Handler
	c *cli
}

func (sayer) Enabled(context.Context, slog.Level) bool { return true }

func (s sayer) Handle(_ context.Context, r slog.Record) error {
	s.c.progress("rote: %s", r.Message)
	return nil
}
