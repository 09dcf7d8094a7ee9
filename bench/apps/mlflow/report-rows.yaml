name: report-rows
description: Read the rows of the report among a forecast run's artifacts.
url: http://mlflow.example/#/experiments/2/runs
params:
  run: {type: string, example: deep-net}
steps:
  - click {{run}}
  - click "Artifacts"
  - click "report.csv"
  - download "Download artifact"
extract:
  rows:
    file: true
    columns: {run: run, segment: segment, error: {header: error, type: integer}}
reads:
  - POST /ajax-api/2.0/mlflow/runs/search
  - POST /ajax-api/2.0/mlflow/experiments/search-datasets
  - POST /ajax-api/2.0/mlflow/logged-models/search
