name: rename-flow
description: Rename a flow, and deploy.
url: http://node-red.example/
login:
  url: /
  steps:
    - type {{secret.node_red_user}} into "Username"
    - type {{secret.node_red_password}} into "Password"
    - click "Login"
  check: Deploy
params:
  flow: {type: string, example: Garden}
  name: {type: string, example: Orchard}
steps:
  - double-click {{flow}}
  - type {{name}} into "Name"
  - click "Done"
  - click "Deploy"
  - confirm "Successfully deployed"
reads: [WS /comms]
ignore: [POST /settings/user]
on_drift: repair
