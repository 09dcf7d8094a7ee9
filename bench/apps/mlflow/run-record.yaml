name: run-record
description: Read a run's exact start and metrics from what its page fetches.
url: http://mlflow.example/#/experiments/2/runs
params:
  run: {type: string, example: deep-net}
steps:
  - click {{run}}
extract:
  started: {response: POST /graphql where operationName=GetRun, path: data.mlflowGetRun.run.info.startTime, type: datetime}
  loss: {response: POST /graphql where operationName=GetRun, path: "data.mlflowGetRun.run.data.metrics[key=loss].value", type: number}
  parameters: {response: POST /graphql where operationName=GetRun, path: data.mlflowGetRun.run.data.params, fields: {key: key, value: value}}
reads:
  - POST /ajax-api/2.0/mlflow/runs/search
  - POST /ajax-api/2.0/mlflow/experiments/search-datasets
  - POST /ajax-api/2.0/mlflow/logged-models/search
