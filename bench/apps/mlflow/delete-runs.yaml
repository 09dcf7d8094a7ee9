name: delete-runs
description: Delete some of the archived runs, one by one.
url: http://mlflow.example/#/experiments/5/runs
params:
  runs: {type: list, example: [wide-net, baseline]}
steps:
  - for each run in {{runs}}, at most 5:
      - check the row {{run}}
      - click "Delete"
      - click "Delete selected"
      - confirm gone {{run}}
reads:
  - POST /ajax-api/2.0/mlflow/runs/search
  - POST /ajax-api/2.0/mlflow/experiments/search-datasets
  - POST /ajax-api/2.0/mlflow/logged-models/search
