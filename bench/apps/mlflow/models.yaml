name: models
description: List the registered models, over all pages.
url: http://mlflow.example/#/models
steps:
  - if "Try it now" is visible:
      - click "Close"
extract:
  models:
    table: Registered Models
    columns:
      name: {header: Name}
      latest: {header: Latest version}
    next: Next
