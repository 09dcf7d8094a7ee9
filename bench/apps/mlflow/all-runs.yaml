name: all-runs
description: List all runs of a long experiment from the grid, which loads 100 at a time.
url: http://mlflow.example/#/experiments/6/runs
extract:
  runs:
    table: true
    columns:
      name: {header: Run Name}
      duration: {header: Duration}
    more: Load more
    total: "* matching runs"
reads:
  - POST /ajax-api/2.0/mlflow/runs/search
  - POST /ajax-api/2.0/mlflow/experiments/search-datasets
  - POST /ajax-api/2.0/mlflow/logged-models/search
