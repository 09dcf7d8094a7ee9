name: issue-details
url: http://gitea.example/
login:
  url: /user/login
  steps:
    - type {{secret.gitea_user}} into "Username or Email Address"
    - type {{secret.gitea_password}} into "Password"
    - click "Sign In"
  check: Sign Out
params:
  number: {type: integer, example: 1}
steps:
  - open /acme/ledger/issues/{{number}}
extract:
  milestone: {label: Milestone}
  labels: {label: Labels}
  assignees: {label: Assignees}
  due: {label: Due Date, type: date}
