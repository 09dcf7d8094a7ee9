package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	"github.com/rote/rote/flow"
)

const oldMLflow = "1.26.1"

// mlflowUpgrade has tasks whose rounds add nothing, so that the new release shows only what the old one stored.
func mlflowUpgrade() app {
	a := newMLflow()
	m := mlflow{a.site}
	a.version, a.successor, a.seed = oldMLflow, a.version, m.seedOld
	const dir = "mlflow/" + oldMLflow + "/"
	a.tasks = []task{
		{file: dir + "list-runs.yaml", stored: m.records, round: m.listRuns},
		{file: dir + "run-details.yaml", stored: m.records, round: m.storedRunDetails},
		{file: dir + "models.yaml", stored: m.records, round: m.listModels},
		{file: dir + "create-experiment.yaml", writes: true, stored: m.records, round: newExperiment},
		{file: dir + "tag-run.yaml", writes: true, stored: m.records, round: m.tagStoredRun},
		{file: dir + "create-model.yaml", writes: true, stored: m.records, round: newModel},
	}
	return a
}

func (m mlflow) seedOld(ctx context.Context) error {
	var err error
	for _, name := range []string{"churn", "demand-forecast"} {
		err = errors.Join(err, m.call(ctx, "POST", "/experiments/create", fields{"name": name}, nil))
	}
	for i, name := range []string{"baseline", "wide-net", "trial-1", "trial-10", "trial-2", "retrial-2"} {
		for j, experiment := range []string{churn, forecast} {
			_, runErr := m.addRun(ctx, experiment, name, i+6*j)
			err = errors.Join(err, runErr)
		}
	}
	for i, name := range []string{"churn-classifier", "demand-regressor", "ranker"} {
		err = errors.Join(err, m.addModel(ctx, name, 2*i))
	}
	return err
}

func (m mlflow) listRuns(ctx context.Context, _ int) (expectation, error) {
	runs, err := m.runs(ctx, forecast, "ACTIVE_ONLY")
	var rows []fields
	for _, r := range runs {
		rows = append(rows, fields{"name": r.Info.Name, "duration": "1.5min"})
	}
	return expectation{data: fields{"runs": rows}}, err
}

func (m mlflow) listModels(ctx context.Context, _ int) (expectation, error) {
	models, err := m.models(ctx)
	var rows []fields
	for _, model := range models {
		row := fields{"name": model.Name, "latest": nil}
		if len(model.Latest) > 0 {
			row["latest"] = json.Number(model.Latest[0].Version)
		}
		rows = append(rows, row)
	}
	return expectation{data: fields{"models": rows}}, err
}

// storedRun returns the churn run for round n, and the name of its look-alike.
func (m mlflow) storedRun(ctx context.Context, n int) (run mlflowRun, lookalike []string, err error) {
	name := turn(n, "trial-1", "trial-2")
	runs, err := m.runs(ctx, churn, "ACTIVE_ONLY")
	i := slices.IndexFunc(runs, func(r mlflowRun) bool { return r.Info.Name == name })
	if i < 0 {
		return run, nil, errors.Join(err, fmt.Errorf("there is no run %q", name))
	}
	return runs[i], []string{turn(n, "trial-10", "retrial-2")}, nil
}

func (m mlflow) storedRunDetails(ctx context.Context, n int) (expectation, error) {
	r, lookalike, err := m.storedRun(ctx, n)
	return expectation{params: flow.Params{"run": r.Info.Name}, spares: lookalike, data: fields{
		"duration": "1.5min", "optimizer": valueOf(r.Data.Params, "optimizer"), "accuracy": valueOf(r.Data.Metrics, "accuracy"),
	}}, err
}

func (m mlflow) tagStoredRun(ctx context.Context, n int) (expectation, error) {
	r, lookalike, err := m.storedRun(ctx, n)
	key, value := turn(n, "approved_by", "audited_by"), turn(n, "Dana", "Jörg")
	return expectation{params: flow.Params{"run": r.Info.Name, "key": key, "value": value}, spares: lookalike, adds: []string{tagRecord(r.Info.ID, key, value)}}, err
}

func newModel(_ context.Context, n int) (expectation, error) {
	name := turn(n, "fraud-scorer", "Größen-Schätzer")
	return expectation{params: flow.Params{"name": name}, adds: []string{"model " + name}}, nil
}
