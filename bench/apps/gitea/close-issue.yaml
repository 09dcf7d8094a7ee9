name: close-issue
url: http://gitea.example/acme/ledger/issues
login:
  url: /user/login
  steps:
    - type {{secret.gitea_user}} into "Username or Email Address"
    - type {{secret.gitea_password}} into "Password"
    - click "Sign In"
  check: Sign Out
params:
  title: {type: string, example: First}
steps:
  - check the row {{title}}
  - click "Close"
  - confirm gone {{title}}
