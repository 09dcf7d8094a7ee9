package service

import (
	"context"

	"github.com/rote/rote/flow"
	"github.com/rote/rote/internal/store"
)

// reached returns the first limit of a budget that leaves no room for another call, and what was used of it.
func reached(b flow.ModelBudget, spent store.Spent) (used, limit flow.ModelBudget, is bool) {
	switch tokens := spent.Input + spent.Output; {
	case b.Calls > 0 && spent.Calls >= b.Calls:
		return flow.ModelBudget{Calls: spent.Calls}, flow.ModelBudget{Calls: b.Calls}, true
	case b.Tokens > 0 && tokens >= b.Tokens:
		return flow.ModelBudget{Tokens: tokens}, flow.ModelBudget{Tokens: b.Tokens}, true
	case b.Dollars > 0 && spent.Dollars >= b.Dollars:
		return flow.ModelBudget{Dollars: spent.Dollars}, flow.ModelBudget{Dollars: b.Dollars}, true
	}
	return used, limit, false
}

func (s *Service) withinRunBudget(ctx context.Context, run string) error {
	spent, err := s.store.SpentByRun(ctx, run)
	if used, limit, is := reached(s.models.RunBudget, spent); is {
		return flow.Errorf(flow.CodeModelBudget, "the run has used %s on models, and ROTE_MODEL_RUN_BUDGET allows %s. Raise that, or give the flow a narrower goal.", used, limit)
	}
	return err
}

func (s *Service) withinDayBudget(ctx context.Context) error {
	_, spent, err := s.store.SpentToday(ctx)
	if refusal := s.dayRefusal(spent); refusal != nil {
		return refusal
	}
	return err
}

func (s *Service) dayRefusal(spent store.Spent) *flow.Error {
	if used, limit, is := reached(s.models.DayBudget, spent); is {
		return flow.Errorf(flow.CodeModelBudget, "today's runs and audits have used %s on models, and ROTE_MODEL_DAY_BUDGET allows %s. Raise that, or wait until 00:00 UTC.", used, limit)
	}
	return nil
}
