name: set-alias
description: Give a version of a registered model an alias.
url: http://mlflow.example/#/models
params:
  model: {type: string, example: churn-classifier}
  version: {type: integer, min: 1, example: 2}
  alias: {type: string, example: champion}
steps:
  - if "Try it now" is visible:
      - click "Close"
  - click {{model}}
  - click "Version {{version}}"
  - click "Add"
  - select {{alias}} in "Enter aliases (champion, challenger, etc)"
  - click "Save aliases"
  - confirm gone "Add/Edit alias"
  - expect {{alias}}
