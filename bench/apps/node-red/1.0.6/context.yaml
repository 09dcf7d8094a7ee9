name: context
description: Read the values that a flow keeps in its context.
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
steps:
  - click {{flow}}
  - click css=#red-ui-sidebar .red-ui-tab-link-button-menu
  - click "Context Data"
  - click "Refresh" in "Flow"
extract:
  reading: {label: reading, type: number}
  alarm: {label: alarm, type: boolean}
reads: [WS /comms]
ignore: [POST /settings/user]
on_drift: repair
