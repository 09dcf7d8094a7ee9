name: find-user
description: Look one account up in the table of users, on whichever page it is.
url: http://gitea.example/-/admin/users
login:
  url: /user/login
  steps:
    - type {{secret.gitea_user}} into "Username or Email Address"
    - type {{secret.gitea_password}} into "Password"
    - click "Sign In"
  check: Sign Out
params:
  email: {type: string, example: tester@example.test}
extract:
  id: {table: User Account Management, row: {Email Address: {{email}}}, header: ID, type: integer, next: Next}
  accounts: {text: "Total: *)", type: integer}
