name: open-balance
description: Reads what is still to be paid.
url: http://127.0.0.1:8081/
login:
  url: /login
  steps:
    - type {{secret.portal_user}} into "Username"
    - type {{secret.portal_password}} into "Password"
    - click "Sign in"
  check: Sign out
extract:
  balance: {label: Open balance, type: money}
schedules:
  - {name: every-minute, cron: "@every 1m"}
