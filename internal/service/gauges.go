package service

import (
	"context"
	"errors"
	"slices"

	"github.com/rote/rote/flow"
	"github.com/rote/rote/internal/dataset"
	"github.com/rote/rote/internal/store"
)

// Gauges are the chosen fields of the latest data of one of a flow's schedules, or with "" of its parameters' defaults.
type Gauges struct {
	Flow, Schedule string
	Series         flow.Series
	Values         []Gauge
}

// Gauge is one of them. A field that is null has none.
type Gauge struct {
	Field, Currency string
	Value           float64
	Cut             bool
}

// Gauges returns those of every flow that is not archived. Runs with other parameters have none, which bounds their number.
func (s *Service) Gauges(ctx context.Context) (all []Gauges, err error) {
	names, err := s.store.FlowsWithGauges(ctx)
	if err != nil {
		return nil, err
	}
	for _, name := range names {
		o, err := s.outlook(ctx, name)
		if err != nil {
			return nil, err
		}
		var seen []string
		for _, sched := range slices.Concat(o.schedules, []flow.Schedule{{}}) {
			id, unbound := o.seriesOf(sched.Params)
			if unbound != nil || sched.Name == "" && slices.Contains(seen, id) {
				continue
			}
			seen = append(seen, id)
			stored, err := s.store.Series(ctx, o.ID, id)
			if errors.Is(err, store.ErrNotFound) {
				continue
			} else if err != nil {
				return nil, err
			}
			all = append(all, Gauges{Flow: name, Schedule: sched.Name, Series: o.describe(stored), Values: gaugesOf(o.Gauges, stored)})
		}
	}
	return all, nil
}

func gaugesOf(paths []string, stored store.Series) (all []Gauge) {
	fields, _ := dataset.Decode(stored.Fields) // Postgres has checked that it is JSON
	for _, path := range paths {
		if value, ok := dataset.Float(fields[path]); ok {
			all = append(all, Gauge{Field: path, Currency: dataset.Currency(fields[path]), Value: value, Cut: slices.Contains(stored.Cut, path)})
		}
	}
	return all
}
