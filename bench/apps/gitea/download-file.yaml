name: download-file
description: Download the exchange rates as a branch has them.
url: http://gitea.example/acme/ledger
login:
  url: /user/login
  steps:
    - type {{secret.gitea_user}} into "Username or Email Address"
    - type {{secret.gitea_password}} into "Password"
    - click "Sign In"
  check: Sign Out
params:
  branch: {type: string, example: close-2026}
steps:
  - click "rates.csv"
  - select {{branch}} in "main"
  - download "Download file"
