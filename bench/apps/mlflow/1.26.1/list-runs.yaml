name: list-runs
description: List the runs of the forecast experiment.
url: http://mlflow.example/#/experiments/2
extract:
  runs:
    table: true
    columns:
      name: {header: Run Name}
      duration: {header: Duration}
    total: "Showing * matching runs"
reads: [POST /ajax-api/2.0/preview/mlflow/runs/search]
on_drift: repair
