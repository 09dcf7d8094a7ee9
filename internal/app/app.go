// Package app wires the server together, and owns its lifecycle: parts start
// in order, and stop in reverse.
package app

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"log/slog"
	"net"
	"os"
	"os/signal"
	"slices"
	"sync"
	"syscall"
	"time"

	"github.com/rote/rote/internal/auth"
	"github.com/rote/rote/internal/config"
	"github.com/rote/rote/internal/install"
	"github.com/rote/rote/internal/localdb"
	"github.com/rote/rote/internal/model/providers"
	"github.com/rote/rote/internal/notify"
	"github.com/rote/rote/internal/service"
	"github.com/rote/rote/internal/store"
	"github.com/rote/rote/runner"
	"github.com/rote/rote/scheduler"
)

// Main runs the server until it is signalled, and returns its exit code.
func Main(args []string) int {
	cfg, err := config.Load(args, os.Getenv)
	if err == nil {
		err = cfg.ForgetSecrets()
	}
	if errors.Is(err, flag.ErrHelp) {
		fmt.Print(config.Usage())
		return 0
	} else if err != nil {
		fmt.Fprintf(os.Stderr, "rote-server: %v\nSee rote-server --help.\n", err)
		return 2
	}
	options := &slog.HandlerOptions{Level: cfg.LogLevel}
	log := slog.New(slog.NewTextHandler(os.Stderr, options))
	if cfg.LogJSON {
		log = slog.New(slog.NewJSONHandler(os.Stderr, options))
	}
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	context.AfterFunc(ctx, stop) // a second signal ends the process at once
	if err := Run(ctx, cfg, log, os.Stdout); err != nil {
		log.Error("the server stopped", "cause", err)
		return 1
	}
	return 0
}

// drainTime is how long runs under way get to finish at shutdown.
const drainTime = 25 * time.Second

type app struct {
	cfg *config.Config
	log *slog.Logger
	// out is for what the person who started the server should read.
	out   io.Writer
	fail  context.CancelCauseFunc
	stops []func() error

	listener  net.Listener
	portalURL string
	store     *store.Store
	svc       *service.Service
	auth      *auth.Auth
	shared    sharedEngine
	// key is the secret key, which all servers of a fleet share.
	key []byte
}

// errFatal marks the failure of a part that the server cannot run without.
var errFatal = errors.New("a part of the server failed")

// Run serves until ctx ends.
func Run(ctx context.Context, cfg *config.Config, log *slog.Logger, out io.Writer) error {
	ctx, fail := context.WithCancelCause(ctx)
	defer fail(nil)
	a := &app{cfg: cfg, log: log, out: out, fail: fail}
	var err error
	for _, start := range []func(context.Context) error{
		a.lockDataDir, a.listen, a.openStore, a.openService, a.startDemoPortal, a.hostBrowsers, a.startWorkers, a.startLoops, a.serve, a.seedDemo, a.greet,
	} {
		if err = start(ctx); err != nil {
			break
		}
	}
	if err == nil {
		<-ctx.Done()
		log.Info("shutting down")
	}
	if ctx.Err() != nil {
		if err = context.Cause(ctx); !errors.Is(err, errFatal) {
			err = nil
		}
	}
	for _, stop := range slices.Backward(a.stops) {
		err = errors.Join(err, stop())
	}
	return err
}

func (a *app) onStop(stop func() error) { a.stops = append(a.stops, stop) }

func (a *app) openStore(ctx context.Context) (err error) {
	url := a.cfg.DatabaseURL
	if url == "" {
		db, err := localdb.Start(ctx, config.PostgresDir(a.cfg.DataDir), install.Installer{Fetch: a.cfg.AutoInstall, Log: a.log})
		if err != nil {
			return err
		}
		a.onStop(db.Stop)
		go func() {
			<-db.Exited()
			a.fail(fmt.Errorf("%w: the private Postgres ended; see postgres.log in %s", errFatal, config.PostgresDir(a.cfg.DataDir)))
		}()
		url = db.URL
	}
	if a.store, err = store.Open(ctx, url, a.cfg.Workers+8, a.log); err != nil {
		return err
	}
	a.onStop(func() error { a.store.Close(); return nil })
	return nil
}

func (a *app) openService(ctx context.Context) error {
	key, keep, err := a.secretKey()
	if err != nil {
		return err
	}
	a.key = key
	if a.svc, err = service.New(ctx, a.store, key, a.log); err != nil {
		return err
	}
	mapped := map[string]service.MappedSecret{}
	for name, m := range a.cfg.SecretMap {
		mapped[name] = service.MappedSecret{Origins: m.Origins, Flows: m.Flows, Read: m.Read}
	}
	a.svc.MapSecrets(mapped)
	a.svc.SetModels(modelSettings(a.cfg))
	return keep()
}

func (a *app) startWorkers(ctx context.Context) error {
	if !a.cfg.Has(config.RoleWorker) || a.cfg.Workers == 0 {
		return nil
	}
	e, err := a.engine(ctx)
	if err != nil {
		return err
	}
	workers, err := runner.Start(ctx, runner.Config{
		Service: a.svc, Engine: e, Workers: a.cfg.Workers, Models: providers.Tiers(a.cfg.Models, a.log), Log: a.log,
	})
	if err != nil {
		return err
	}
	a.onStop(func() error {
		drain, cancel := context.WithTimeout(context.WithoutCancel(ctx), drainTime)
		defer cancel()
		return workers.Stop(drain)
	})
	return nil
}

// startLoops starts the scheduler with the sending of messages, and in every role the recovery of dead workers' runs.
func (a *app) startLoops(ctx context.Context) error {
	ctx, cancel := context.WithCancel(ctx)
	var loops sync.WaitGroup
	if a.cfg.Has(config.RoleScheduler) {
		loops.Go(func() { scheduler.Run(ctx, a.svc, a.log) })
		sender := notify.Sender{Forbidden: ownAddress(a.listener.Addr()), RootCAs: a.cfg.RootCAs, Proxy: a.cfg.ProxyFor()}
		loops.Go(func() { notify.Run(ctx, a.svc, sender, a.log) })
	}
	loops.Go(func() {
		for ctx.Err() == nil {
			if err := a.svc.Recover(ctx); err != nil && ctx.Err() == nil {
				a.log.ErrorContext(ctx, "runs could not be recovered", "cause", err)
			}
			select {
			case <-ctx.Done():
			case <-time.After(2 * time.Second):
			}
		}
	})
	a.onStop(func() error { cancel(); loops.Wait(); return nil })
	return nil
}

// greet says where the server is. A start with no account prints the link that creates one.
func (a *app) greet(ctx context.Context) error {
	a.log.InfoContext(ctx, "ready", "listen", a.listener.Addr().String(), "roles", a.cfg.Roles, "data", a.cfg.DataDir)
	if !a.cfg.Has(config.RoleWeb) {
		return nil
	}
	link, err := a.auth.SetupLink(ctx)
	if err != nil {
		return err
	}
	message := "\nRote is running at " + a.auth.BaseURL + "\n"
	if link != "" {
		message += "\nOpen this one-time link to create the admin account:\n\n    " + link + "\n"
	}
	_, err = fmt.Fprintln(a.out, message)
	return err
}
