name: download-report
description: Download the report among the artifacts of a forecast run.
url: http://mlflow.example/#/experiments/2/runs
params:
  run: {type: string, example: deep-net}
steps:
  - click {{run}}
  - click "Artifacts"
  - click "report.csv"
  - download "Download artifact"
reads:
  - POST /ajax-api/2.0/mlflow/runs/search
  - POST /ajax-api/2.0/mlflow/experiments/search-datasets
  - POST /ajax-api/2.0/mlflow/logged-models/search
