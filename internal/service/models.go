package service

import (
	"context"

	"github.com/rote/rote/flow"
	"github.com/rote/rote/internal/store"
)

// SetModels gives the service this server's settings for models. Call it before anything else is.
func (s *Service) SetModels(settings flow.ModelSettings) { s.models = settings }

// ModelSettings returns those that SetModels was given.
func (s *Service) ModelSettings() flow.ModelSettings { return s.models }

// Models returns this server's settings for models, and what all servers have used today.
func (s *Service) Models(ctx context.Context) (flow.Models, error) {
	date, spent, err := s.store.SpentToday(ctx)
	if err != nil {
		return flow.Models{}, err
	}
	counts, err := s.store.ModelCounts(ctx, &date)
	day := flow.ModelDay{Date: date, ModelTotal: totalOf(spent), Refusal: s.dayRefusal(spent), Uses: []flow.ModelUse{}}
	for _, c := range counts {
		day.Uses = append(day.Uses, flow.ModelUse{Model: c.Model, Purpose: c.Purpose, ModelTotal: totalOf(c.Spent)})
	}
	return flow.Models{ModelSettings: s.models, Today: day}, err
}

func totalOf(spent store.Spent) flow.ModelTotal {
	total := flow.ModelTotal{Calls: spent.Calls, ModelUsage: flow.ModelUsage{InputTokens: spent.Input, CachedTokens: spent.Cached, OutputTokens: spent.Output}}
	if spent.Unpriced == 0 {
		total.Cost = &spent.Dollars
	}
	return total
}

// ModelCalls lists the calls of a run, and then those of its audits.
func (s *Service) ModelCalls(ctx context.Context, id string) ([]flow.ModelCall, error) {
	if _, err := s.Run(ctx, id); err != nil {
		return nil, err
	}
	return s.store.ModelCalls(ctx, id)
}

// ModelCount sums up the calls to one model for one purpose.
type ModelCount = store.ModelCount

// ModelCounts sums up all the calls that were ever made.
func (s *Service) ModelCounts(ctx context.Context) ([]ModelCount, error) {
	return s.store.ModelCounts(ctx, nil)
}
