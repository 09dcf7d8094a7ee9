name: edit-file
description: Replace the limits in the code editor, and commit them.
url: http://gitea.example/acme/ledger/src/branch/main/limits.yaml
login:
  url: /user/login
  steps:
    - type {{secret.gitea_user}} into "Username or Email Address"
    - type {{secret.gitea_password}} into "Password"
    - click "Sign In"
  check: Sign Out
params:
  content: {type: string, example: "daily: 175\nweekly: 900\n"}
  message: {type: string, example: Raise the limits}
steps:
  - click "Edit File"
  - type {{content}} into "Editor content"
  - type {{message}} into "Update limits.yaml"
  - click "Commit Changes"
  - confirm {{message}}
varies: [last_commit]
reads: [POST /-/fetch-redirect]
