name: tag-run
description: Tag a churn run.
url: http://mlflow.example/#/experiments/1
params:
  run: {type: string, example: wide-net}
  key: {type: string, example: reviewed_by}
  value: {type: string, example: Priya}
steps:
  # A run's only link is its age, such as "3 hours ago".
  - click css=a in the row {{run}}
  - click "Tags"
  - type {{key}} into "Name"
  - type {{value}} into "Value"
  - click "Add"
  - confirm {{key}}
reads: [POST /ajax-api/2.0/preview/mlflow/runs/search]
on_drift: repair
