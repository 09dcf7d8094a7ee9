name: create-experiment
description: Create an experiment.
url: http://mlflow.example/#/experiments
params:
  name: {type: string, example: late-payments}
steps:
  - click "Model training"
  - click "Create"
  - type {{name}} into "Experiment Name"
  - click "Create"
  - confirm "No runs logged"
reads:
  - POST /ajax-api/2.0/mlflow/runs/search
  - POST /ajax-api/2.0/mlflow/experiments/search-datasets
  - POST /ajax-api/2.0/mlflow/logged-models/search
# The form asks whether the name is taken, and gets 404 if it is not.
ignore: [GET /ajax-api/2.0/mlflow/experiments/get-by-name]
