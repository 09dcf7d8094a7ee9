name: create-model
description: Register a new model.
url: http://mlflow.example/#/models
params:
  name: {type: string, example: late-payer-finder}
steps:
  - click "Create Model"
  - type {{name}} into "Model name"
  - click "Create"
  - confirm "Created Time"
on_drift: repair
