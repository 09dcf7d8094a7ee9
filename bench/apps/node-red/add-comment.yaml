name: add-comment
description: Drag a comment from the palette onto a flow, word it, and deploy.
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
  text: {type: string, example: The sensor is under the hedge}
steps:
  - click {{flow}}
  - drag "comment" to css=#red-ui-workspace-chart at 300,300
  - press Enter
  - type {{text}} into "Name"
  - click "Done"
  - click "Deploy"
  - confirm "Successfully deployed"
# The editor moves a node when its label changes in width.
varies: ["flows[*].x"]
reads: [WS /comms]
ignore: [POST /settings/user]
