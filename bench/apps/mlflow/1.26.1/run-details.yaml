name: run-details
description: Read a churn run's duration, optimizer and accuracy.
url: http://mlflow.example/#/experiments/1
params:
  run: {type: string, example: wide-net}
steps:
  # A run's only link is its age, such as "3 hours ago".
  - click css=a in the row {{run}}
  - click "Parameters"
  - click "Metrics"
extract:
  duration: {label: Duration}
  optimizer: {label: optimizer}
  accuracy: {label: accuracy, type: number}
reads: [POST /ajax-api/2.0/preview/mlflow/runs/search]
on_drift: repair
