name: open-issues
description: List the open issues, over all pages.
url: http://gitea.example/acme/helpdesk/issues
login:
  url: /user/login
  steps:
    - type {{secret.gitea_user}} into "Username or Email Address"
    - type {{secret.gitea_password}} into "Password"
    - click "Sign In"
  check: Sign Out
extract:
  closed: {text: "* Closed", type: integer}
  issues:
    example:
      - {number: 2, title: Second}
      - {number: 1, title: First}
    next: Next
    total: "* Open"
