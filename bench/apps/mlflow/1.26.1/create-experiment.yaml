name: create-experiment
description: Create an experiment.
url: http://mlflow.example/
params:
  name: {type: string, example: late-payments}
steps:
  - click "plus-square"
  - type {{name}} into "Experiment Name"
  - click "Create"
  - confirm {{name}}
# The form asks whether the name is taken, and gets 404 if it is not.
ignore: [GET /ajax-api/2.0/preview/mlflow/experiments/get-by-name]
reads: [POST /ajax-api/2.0/preview/mlflow/runs/search]
on_drift: repair
