name: edit-function
description: Replace a function node's code, and deploy.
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
  node: {type: string, example: Convert Garden}
  code: {type: string, example: "msg.payload = Math.round(msg.payload);\nreturn msg;"}
steps:
  - click {{flow}}
  - double-click {{node}}
  - type {{code}} into "Function"
  - click "Done"
  - click "Deploy"
  - confirm "Successfully deployed"
reads: [WS /comms]
ignore: [POST /settings/user]
on_drift: repair
