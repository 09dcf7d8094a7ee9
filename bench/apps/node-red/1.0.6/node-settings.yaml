name: node-settings
description: Read how often a timer fires.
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
steps:
  - click {{flow}}
  - double-click {{node}}
extract:
  name: {label: Name}
  every: {css: "#inject-time-interval-count", type: integer}
reads: [WS /comms]
ignore: [POST /settings/user]
on_drift: repair
