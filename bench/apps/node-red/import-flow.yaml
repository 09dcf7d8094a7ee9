name: import-flow
description: Import a flow from a file, and deploy.
url: http://node-red.example/
login:
  url: /
  steps:
    - type {{secret.node_red_user}} into "Username"
    - type {{secret.node_red_password}} into "Password"
    - click "Login"
  check: Deploy
params:
  file: {type: file, example: Cellar.json}
steps:
  - press Control+i
  - upload {{file}} to "select a file to import"
  - click "Import"
  - wait for "Imported"
  - click "Deploy"
  - confirm "Successfully deployed"
reads: [WS /comms]
ignore: [POST /settings/user]
