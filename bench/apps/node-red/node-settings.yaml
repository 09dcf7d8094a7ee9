name: node-settings
description: Find a timer by its name, and read how often it fires.
url: http://node-red.example/
login:
  url: /
  steps:
    - type {{secret.node_red_user}} into "Username"
    - type {{secret.node_red_password}} into "Password"
    - click "Login"
  check: Deploy
params:
  node: {type: string, example: Poll Boiler}
steps:
  - press Control+f
  - type {{node}} into "search your flows"
  - press Enter
  - double-click {{node}}
extract:
  name: {label: Name}
  type: {label: Type}
  repeat: {label: Repeat}
  every: {label: every, type: integer}
reads: [WS /comms]
ignore: [POST /settings/user]
