name: import-issue
url: http://gitea.example/acme/ledger/issues/new
login:
  url: /user/login
  steps:
    - type {{secret.gitea_user}} into "Username or Email Address"
    - type {{secret.gitea_password}} into "Password"
    - click "Sign In"
  check: Sign Out
params:
  title: {type: string, example: The printer is on fire}
  body: {type: string, default: ""}
already_done:
  url: /acme/ledger/issues?state=all&sort=latest
  done_if: "{{title}}"
  not_done_if: New Issue
  lag: 5s
steps:
  - type {{title}} into "Title"
  - type {{body}} into "Leave a comment"
  - click "Create Issue"
  - confirm "{{title}} #*"
reads: [POST /-/fetch-redirect]
