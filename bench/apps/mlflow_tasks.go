package main

import (
	"bytes"
	"cmp"
	"context"
	"encoding/csv"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/rote/rote/flow"
)

func (m mlflow) tasks() []task {
	return []task{
		{file: "mlflow/run-details.yaml", stored: m.records, round: m.runDetails},
		{file: "mlflow/best-runs.yaml", stored: m.records, round: m.bestRuns},
		{file: "mlflow/download-report.yaml", stored: m.records, round: m.downloadReport},
		{file: "mlflow/report-rows.yaml", stored: m.records, round: m.reportRows},
		{file: "mlflow/run-record.yaml", stored: m.records, round: m.runRecord},
		{file: "mlflow/all-runs.yaml", stored: m.records, round: m.allRuns},
		{file: "mlflow/export-runs.yaml", stored: m.records, round: m.exportRuns},
		{file: "mlflow/create-experiment.yaml", writes: true, stored: m.records, round: newExperiment},
		{file: "mlflow/tag-run.yaml", writes: true, stored: m.records, round: m.tagRun},
		{file: "mlflow/delete-runs.yaml", writes: true, stored: m.records, round: m.deleteRuns},
		{file: "mlflow/set-alias.yaml", writes: true, stored: m.records, round: m.setAlias},
		{file: "mlflow/models.yaml", stored: m.records, round: m.addModels},
	}
}

// addAmongLookalikes logs a run between two whose names start and end with its own.
func (m mlflow) addAmongLookalikes(ctx context.Context, experiment, name string, n int) (trained, error) {
	_, errBefore := m.addRun(ctx, experiment, name+"0", n+20)
	r, err := m.addRun(ctx, experiment, name, n+3)
	_, errAfter := m.addRun(ctx, experiment, "re"+name, n+30)
	return r, errors.Join(errBefore, err, errAfter)
}

func (m mlflow) runDetails(ctx context.Context, n int) (expectation, error) {
	// A number that ends in 0 is that of an earlier round's look-alike.
	r, err := m.addAmongLookalikes(ctx, turn(n, forecast, churn), fmt.Sprint("trial-", n+1+n/9), n)
	return expectation{
		params: flow.Params{"experiment": turn(n, "demand-forecast", "churn"), "run": r.name},
		data:   fields{"id": r.id, "status": "Finished", "metrics": r.metrics, "parameters": r.params},
	}, err
}

// bestRuns expects the runs of one optimizer, the most accurate first.
func (m mlflow) bestRuns(ctx context.Context, n int) (expectation, error) {
	var err error
	for _, i := range []int{4, 0, 2, 5, 1, 3} {
		_, addErr := m.addRun(ctx, sweep, fmt.Sprintf("sweep-%d-%d", n, i), 3+6*n+i)
		err = errors.Join(err, addErr)
	}
	optimizer := turn(n, "sgd", "rmsprop", "adam")
	runs, listErr := m.runs(ctx, sweep, "ACTIVE_ONLY")
	runs = slices.DeleteFunc(runs, func(r mlflowRun) bool { return valueOf(r.Data.Params, "optimizer") != optimizer })
	accuracy := func(r mlflowRun) float64 {
		value, _ := valueOf(r.Data.Metrics, "accuracy").(float64)
		return value
	}
	slices.SortStableFunc(runs, func(a, b mlflowRun) int { return cmp.Compare(accuracy(b), accuracy(a)) })
	var rows []fields
	for _, r := range runs {
		rows = append(rows, fields{"name": r.Info.Name, "accuracy": accuracy(r)})
	}
	return expectation{params: flow.Params{"optimizer": optimizer}, data: fields{"runs": rows}}, errors.Join(err, listErr)
}

func (m mlflow) downloadReport(ctx context.Context, n int) (expectation, error) {
	r, err := m.addAmongLookalikes(ctx, forecast, fmt.Sprint("weekly-", n+1), n)
	return expectation{params: flow.Params{"run": r.name}, download: exactly(r.report)}, err
}

// exportRuns deletes more runs, and expects a file of all the deleted ones. The page makes the file, so it is judged by its cells.
func (m mlflow) exportRuns(ctx context.Context, n int) (expectation, error) {
	var err error
	for i := range 2 {
		err = errors.Join(err, m.addDeletedRun(ctx, fmt.Sprintf("discarded-%d-%d", n, i), 2*n+i))
	}
	runs, listErr := m.runs(ctx, pricing, "DELETED_ONLY")
	var want []string
	for _, r := range runs {
		want = append(want, fmt.Sprintln(r.Info.ID, r.Info.Name, valueOf(r.Data.Metrics, "accuracy")))
	}
	return expectation{download: func(content []byte) error {
		rows, err := csv.NewReader(bytes.NewReader(content)).ReadAll()
		if err != nil || len(rows) == 0 {
			return fmt.Errorf("it downloaded %.200q, which is no CSV file", content)
		}
		var got []string
		for _, row := range rows[1:] {
			cell := map[string]string{}
			for i, header := range rows[0] {
				cell[header] = row[i]
			}
			got = append(got, fmt.Sprintln(cell["Run ID"], cell["Name"], cell["accuracy"]))
		}
		if !slices.Equal(got, want) {
			return fmt.Errorf("its file has the runs %q, and the application has %q", got, want)
		}
		return nil
	}}, errors.Join(err, listErr)
}

func newExperiment(_ context.Context, n int) (expectation, error) {
	name := fmt.Sprint(turn(n, "fraud-detection", "Größe & Gewicht", "team/vision 100%"), " ", 2027+n)
	return expectation{params: flow.Params{"name": name}, adds: []string{"active experiment " + name}}, nil
}

func (m mlflow) tagRun(ctx context.Context, n int) (expectation, error) {
	r, err := m.addAmongLookalikes(ctx, churn, fmt.Sprint("candidate-", n+1), n)
	key := turn(n, "approved", "audited_on", "signed_off")
	return expectation{params: flow.Params{"run": r.name, "key": key}, adds: []string{tagRecord(r.id, key, time.Now().UTC().Format(time.DateOnly))}}, err
}

func (m mlflow) deleteRuns(ctx context.Context, n int) (expectation, error) {
	var want expectation
	var names []string
	for i := range turn(n, 2, 3, 1) {
		r, err := m.addAmongLookalikes(ctx, archive, fmt.Sprintf("stale-%d-%d", n, i+1), i)
		if err != nil {
			return want, err
		}
		names = append(names, r.name)
		want.removes, want.adds = append(want.removes, runRecord("active", r.id, r.name)), append(want.adds, runRecord("deleted", r.id, r.name))
	}
	want.params = flow.Params{"runs": names}
	return want, nil
}

func (m mlflow) setAlias(ctx context.Context, n int) (expectation, error) {
	name, alias, version := fmt.Sprint("ranker-", n+1), turn(n, "challenger", "shadow", "canary_eu"), turn(n, 3, 1, 4)
	return expectation{
		params: flow.Params{"model": name, "version": version, "alias": alias},
		adds:   []string{aliasRecord(name, alias, version)},
	}, m.addModel(ctx, name, 4)
}

// addModels grows the registry past the 25 rows that a page shows.
func (m mlflow) addModels(ctx context.Context, n int) (expectation, error) {
	var err error
	for i := range 18 {
		err = errors.Join(err, m.addModel(ctx, fmt.Sprintf("store-%02d-%d", i, n), 1+(i+n)%2))
	}
	models, listErr := m.models(ctx)
	var rows []fields
	for _, model := range models {
		rows = append(rows, fields{"name": model.Name, "latest": "Version " + model.Latest[0].Version})
	}
	return expectation{data: fields{"models": rows}}, errors.Join(err, listErr)
}
