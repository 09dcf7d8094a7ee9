package service

import (
	"context"
	"strings"
	"sync"
	"time"

	"github.com/google/uuid"

	"github.com/rote/rote/flow"
	"github.com/rote/rote/internal/words"
)

const recordTimeout = 10 * time.Second

// Meter stores the model calls of a run or of an audit, and keeps them to the budgets. It is a model.Meter.
// It asks for no claim: a call that was made is paid for, whoever has the run by then.
type Meter struct {
	svc   *Service
	run   string
	audit bool

	mu sync.Mutex
	// unstored are calls that Postgres has not taken yet, by their ids. No call is allowed until it has.
	unstored map[string]flow.ModelCall
}

func (s *Service) meter(run string, audit bool) *Meter {
	return &Meter{svc: s, run: run, audit: audit, unstored: map[string]flow.ModelCall{}}
}

// Allow returns nil while the budgets last. Calls that are under way do not count yet.
func (m *Meter) Allow(ctx context.Context) error {
	err := m.flush(ctx)
	if err == nil {
		err = m.svc.withinDayBudget(ctx)
	}
	if err == nil && !m.audit {
		err = m.svc.withinRunBudget(ctx, m.run)
	}
	if err == nil || ctx.Err() != nil {
		return ctx.Err()
	}
	return m.svc.Public(ctx, err)
}

// Record stores a call, even if the work that made it has been cancelled.
func (m *Meter) Record(ctx context.Context, call flow.ModelCall) {
	// A provider chose the words, and Postgres takes only valid text.
	call.Failure = words.Clip(strings.ReplaceAll(strings.ToValidUTF8(call.Failure, "\uFFFD"), "\x00", "\uFFFD"), 1000)
	// A count below zero would give some of the budget back.
	call.InputTokens, call.OutputTokens = max(0, call.InputTokens), max(0, call.OutputTokens)
	call.CachedTokens = min(max(0, call.CachedTokens), call.InputTokens)
	if call.Cost != nil && *call.Cost < 0 {
		call.Cost = nil
	}
	m.mu.Lock()
	m.unstored[uuid.Must(uuid.NewV7()).String()] = call
	m.mu.Unlock()
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), recordTimeout)
	defer cancel()
	if err := m.flush(ctx); err != nil {
		m.svc.log.WarnContext(ctx, "a model call is not recorded yet", "run", m.run, "model", call.Model, "cause", err)
	}
}

func (m *Meter) flush(ctx context.Context) error {
	m.mu.Lock()
	defer m.mu.Unlock()
	for id, call := range m.unstored {
		if err := m.svc.store.InsertModelCall(ctx, id, m.run, call); err != nil {
			return err
		}
		delete(m.unstored, id)
	}
	return nil
}

// close is the last try at storing the calls. The work's outcome does not wait on it.
func (m *Meter) close(ctx context.Context) {
	if err := m.flush(ctx); err != nil {
		m.svc.log.ErrorContext(ctx, "model calls were not recorded", "run", m.run, "cause", err)
	}
}
