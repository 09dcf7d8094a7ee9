name: users
url: http://gitea.example/
login:
  url: /user/login
  steps:
    - type {{secret.gitea_user}} into "Username or Email Address"
    - type {{secret.gitea_password}} into "Password"
    - click "Sign In"
  check: Sign Out
steps:
  - open /-/admin/users
extract:
  users:
    table: User Account Management
    columns:
      id: {header: ID, type: integer}
      name: {header: Username}
      email: {header: Email Address}
    next: Next
