name: export-runs
description: Export the deleted pricing runs as CSV, before they are purged.
url: http://mlflow.example/#/experiments/4/runs
steps:
  - select "Deleted" in "State"
  - read "* matching runs" as count, an integer
  - click "More options"
  - download "Download {{count}} runs" as "deleted-{{today}}.csv"
reads:
  - POST /ajax-api/2.0/mlflow/runs/search
  - POST /ajax-api/2.0/mlflow/experiments/search-datasets
  - POST /ajax-api/2.0/mlflow/logged-models/search
