name: assign-issue
description: Open an issue with its labels, milestone and assignee.
url: http://gitea.example/acme/ledger/issues/new
login:
  url: /user/login
  steps:
    - type {{secret.gitea_user}} into "Username or Email Address"
    - type {{secret.gitea_password}} into "Password"
    - click "Sign In"
  check: Sign Out
params:
  title: {type: string, example: Reconcile the petty cash}
  labels: {type: list, example: [audit, priority-1]}
  milestone: {type: string, options: [Spring, Summer, Autumn, Winter], example: Summer}
  assignee: {type: string, example: tester}
steps:
  - type {{title}} into "Title"
  - select {{labels}} in "Labels"
  - select {{milestone}} in "Milestone"
  - select {{assignee}} in "Assignees"
  - click "Create Issue"
  - confirm "{{title}} #*"
reads: [POST /-/fetch-redirect]
