name: tag-run
description: Tag a churn run with today's date.
url: http://mlflow.example/#/experiments/1/runs
params:
  run: {type: string, example: wide-net}
  key: {type: string, options: [reviewed, approved, audited_on, signed_off], example: reviewed}
steps:
  - click {{run}}
  - click "Add tags"
  - type {{key}} into "Key"
  - click "Add tag \"{{key}}\""
  - type {{today}} into "Value"
  - click "Add tag"
  - click "Save tags"
  - confirm gone "Add/Edit tags"
  - expect {{key}}
reads:
  - POST /ajax-api/2.0/mlflow/runs/search
  - POST /ajax-api/2.0/mlflow/experiments/search-datasets
  - POST /ajax-api/2.0/mlflow/logged-models/search
