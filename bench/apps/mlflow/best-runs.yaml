name: best-runs
description: Rank the sweep's runs of one optimizer by accuracy.
url: http://mlflow.example/#/experiments/3/runs
params:
  optimizer: {type: string, options: [adam, sgd, rmsprop], example: adam}
steps:
  - type "params.optimizer = '{{optimizer}}'" into "metrics.rmse < 1 and params.model = \"tree\""
  - press Enter
  - click "Columns"
  - check "accuracy"
  - click "Columns"
  - select "accuracy" in "Sort: Created"
extract:
  runs:
    table: true
    columns:
      name: {header: Run Name}
      accuracy: {header: accuracy, type: number}
reads:
  - POST /ajax-api/2.0/mlflow/runs/search
  - POST /ajax-api/2.0/mlflow/experiments/search-datasets
  - POST /ajax-api/2.0/mlflow/logged-models/search
