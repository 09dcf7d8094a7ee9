name: disable-node
description: Disable a node from its context menu, and deploy.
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
  node: {type: string, example: Log Garden}
steps:
  - click {{flow}}
  - right-click {{node}}
  - hover over "Node"
  - click "Disable selected nodes"
  - click "Deploy"
  - confirm "Successfully deployed"
reads: [WS /comms]
ignore: [POST /settings/user]
