name: export-flow
description: Back a flow up as a JSON file.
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
  - click css=#red-ui-header-button-sidemenu
  - click "Export"
  - click "current flow"
  - download "Download" as "{{flow}}.json"
reads: [WS /comms]
ignore: [POST /settings/user]
on_drift: repair
