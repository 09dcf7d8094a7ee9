name: set-interval
description: Make a timer fire every so many seconds, and deploy.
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
  node: {type: string, example: Poll Garden}
  seconds: {type: integer, min: 10, example: 75}
steps:
  - click {{flow}}
  - double-click {{node}}
  - select "seconds" in css=#inject-time-interval-units
  - type {{seconds}} into "every"
  - click "Done"
  - click "Deploy"
  - confirm "Successfully deployed"
# The editor moves a node when its label changes in width.
varies: ["flows[*].x"]
reads: [WS /comms]
ignore: [POST /settings/user]
on_drift: repair
