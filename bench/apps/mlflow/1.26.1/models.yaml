name: models
description: List the registered models.
url: http://mlflow.example/#/models
extract:
  models:
    table: Registered Models
    columns:
      name: {header: Name}
      latest: {header: Latest Version, text: "Version *", type: integer, optional: true}
    next: Next Page
on_drift: repair
