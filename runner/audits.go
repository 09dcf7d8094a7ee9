package runner

import (
	"context"
	"fmt"
	"runtime/debug"
	"sync"
	"time"

	"github.com/rote/rote/internal/service"
)

const auditPoll = time.Second

// startAudits takes audits one at a time, beside the workers, so that no run waits for one.
func (cfg Config) startAudits(ctx context.Context) (stop func()) {
	ctx, cancel := context.WithCancel(ctx)
	var loop sync.WaitGroup
	if cfg.Models.Fast != nil {
		loop.Go(func() { cfg.takeAudits(ctx) })
	}
	return func() { cancel(); loop.Wait() }
}

func (cfg Config) takeAudits(ctx context.Context) {
	for ctx.Err() == nil {
		claim, err := cfg.Service.ClaimAudit(ctx)
		if claim != nil {
			err = cfg.audit(ctx, claim)
		}
		if err != nil && ctx.Err() == nil {
			cfg.Log.ErrorContext(ctx, "an audit is left for later", "cause", err)
		}
		if claim == nil {
			select {
			case <-ctx.Done():
			case <-time.After(auditPoll):
			}
		}
	}
}

func (cfg Config) audit(ctx context.Context, claim *service.AuditClaim) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("panic: %v\n%s", cause, debug.Stack())
		}
	}()
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	go keepLease(ctx, claim.Renew, cancel)
	return claim.Perform(ctx, cfg.Models.Fast.For(claim.Meter))
}
