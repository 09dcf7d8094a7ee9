package main

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/rote/rote/flow"
)

func (m mlflow) reportRows(ctx context.Context, n int) (expectation, error) {
	r, err := m.addRun(ctx, forecast, fmt.Sprint("monthly-", n+1), n+4)
	return expectation{params: flow.Params{"run": r.name}, data: fields{"rows": []fields{{"run": r.name, "segment": "Größe A", "error": n + 4}}}}, err
}

func (m mlflow) runRecord(ctx context.Context, n int) (expectation, error) {
	r, err := m.addRun(ctx, forecast, fmt.Sprint("daily-", n+1), n+7)
	var found struct{ Run mlflowRun }
	err = errors.Join(err, m.call(ctx, "GET", "/runs/get?run_id="+r.id, nil, &found))
	return expectation{params: flow.Params{"run": r.name}, data: fields{
		"started": time.UnixMilli(found.Run.Info.Start).UTC(), "loss": valueOf(found.Run.Data.Metrics, "loss"), "parameters": found.Run.Data.Params,
	}}, err
}

// allRuns grows the experiment to 130 runs, and then by 40 at a time.
func (m mlflow) allRuns(ctx context.Context, n int) (expectation, error) {
	var err error
	start := time.Now().Add(-2 * time.Hour).UnixMilli()
	for i := range turn(min(n, 1), 127, 40) {
		var created struct{ Run mlflowRun }
		err = errors.Join(err, m.call(ctx, "POST", "/runs/create", fields{"experiment_id": search, "run_name": fmt.Sprintf("point-%d-%d", n, i), "start_time": start + int64(i)}, &created))
		err = errors.Join(err, m.call(ctx, "POST", "/runs/update", fields{"run_id": created.Run.Info.ID, "status": "FINISHED", "end_time": start + int64(i) + 90_000}, nil))
	}
	runs, listErr := m.runs(ctx, search, "ACTIVE_ONLY")
	var rows []fields
	for _, r := range runs {
		rows = append(rows, fields{"name": r.Info.Name, "duration": "1.5min"})
	}
	return expectation{data: fields{"runs": rows}}, errors.Join(err, listErr)
}
