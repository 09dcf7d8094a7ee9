name: run-details
description: Read a run's status, metrics and parameters.
url: http://mlflow.example/
params:
  experiment: {type: string, example: churn}
  run: {type: string, example: wide-net}
steps:
  - click "Model training"
  - click "Experiments"
  - click {{experiment}}
  - click {{run}}
extract:
  id: {label: Run ID}
  status: {label: Status}
  metrics:
    table: Metrics
    columns:
      key: {header: Metric}
      value: {header: Value, type: number}
  parameters:
    table: Parameters
    columns:
      key: {header: Parameter}
      value: {header: Value}
reads:
  - POST /ajax-api/2.0/mlflow/runs/search
  - POST /ajax-api/2.0/mlflow/experiments/search-datasets
  - POST /ajax-api/2.0/mlflow/logged-models/search
