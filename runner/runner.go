// Package runner has the workers, which claim runs and drive the engine.
package runner

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"runtime/debug"
	"time"

	"github.com/rote/rote/engine"
	"github.com/rote/rote/flow"
	"github.com/rote/rote/internal/service"
)

// Config sets the workers up.
type Config struct {
	Service *service.Service
	Engine  *engine.Engine
	Workers int
	Log     *slog.Logger
}

// Start starts the workers. Stop the consumer before closing the engine.
func Start(ctx context.Context, cfg Config) (*service.Consumer, error) {
	return cfg.Service.Consume(ctx, cfg.Workers, cfg.work)
}

const storeTimeout = 10 * time.Second

func (cfg Config) work(ctx context.Context, claim *service.Claim) {
	log := cfg.Log.With("run", claim.Run.ID, "flow", claim.Run.Flow, "kind", claim.Run.Kind)
	log.InfoContext(ctx, "run started")
	// The lease is kept, and the outcome recorded, even when the run itself is cancelled.
	holding, release := context.WithCancel(context.WithoutCancel(ctx))
	defer release()
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	go keepLease(holding, claim, cancel)

	outcome := cfg.drive(ctx, claim, log)
	for attempt := 1; ; attempt++ {
		finishCtx, done := context.WithTimeout(holding, storeTimeout)
		err := claim.Finish(finishCtx, outcome)
		done()
		if err == nil {
			return
		}
		// Postgres may be restarting. If it stays away, the lease runs out and the journal decides.
		if errors.Is(err, service.ErrClaimLost) || attempt == 10 {
			log.ErrorContext(holding, "the run's outcome was not recorded", "cause", err)
			return
		}
		time.Sleep(time.Second)
	}
}

func keepLease(ctx context.Context, claim *service.Claim, stopRun func()) {
	for {
		select {
		case <-ctx.Done():
			return
		case <-time.After(service.LeaseTerm / 5):
		}
		if errors.Is(claim.Renew(ctx), service.ErrClaimLost) {
			stopRun()
			return
		}
	}
}

func (cfg Config) drive(ctx context.Context, claim *service.Claim, log *slog.Logger) (outcome service.Outcome) {
	defer func() {
		if cause := recover(); cause != nil {
			outcome.Failure = cfg.Service.Public(ctx, fmt.Errorf("run %s: panic: %v\n%s", claim.Run.ID, cause, debug.Stack()))
		}
	}()
	in := engine.Input{Params: claim.Params, Secrets: map[string]engine.Secret{}, Journal: claim, Approver: claim, Operation: claim.Run.Operation, Logger: log}
	for name, secret := range claim.Secrets {
		in.Secrets[name] = engine.Secret(secret)
	}
	in.Observe = func(event flow.Event, picture []byte) {
		recordCtx, done := context.WithTimeout(context.WithoutCancel(ctx), storeTimeout)
		defer done()
		if err := claim.Record(recordCtx, event, picture); err != nil {
			log.WarnContext(ctx, "an event was not recorded", "cause", err)
		}
	}
	var result engine.Result
	var err error
	switch kind := claim.Run.Kind; {
	case kind == flow.KindLearn:
		result, err = cfg.Engine.Learn(ctx, claim.Flow, in)
	case kind == flow.KindDryRun:
		result, err = cfg.Engine.DryRun(ctx, claim.Version, in)
	case kind == flow.KindCheck:
		result, err = cfg.Engine.Check(ctx, claim.Version, in)
	case kind == flow.KindReplay && claim.Watched:
		result, err = cfg.Engine.Watch(ctx, claim.Version, in)
	case kind == flow.KindReplay:
		result, err = cfg.Engine.Replay(ctx, claim.Version, in)
	default:
		err = flow.Errorf(flow.CodeInternal, "this worker does not know runs of kind %q.", claim.Run.Kind)
	}
	outcome = service.Outcome{Version: result.Version, Data: result.Data, Writes: result.Writes, Coverage: result.Coverage, AlreadyDone: result.AlreadyDone}
	if err != nil {
		outcome.Failure = cfg.Service.Public(ctx, err)
	}
	return outcome
}
