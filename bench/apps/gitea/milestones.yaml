name: milestones
description: Read each milestone's progress, and its description from its own page.
url: http://gitea.example/acme/ledger/milestones?sort=name
login:
  url: /user/login
  steps:
    - type {{secret.gitea_user}} into "Username or Email Address"
    - type {{secret.gitea_password}} into "Password"
    - click "Sign In"
  check: Sign Out
extract:
  milestones:
    cards: true
    fields:
      name: {heading: true}
      done: {text: "*%", type: integer}
      open: {text: "* Open", type: integer}
    detail:
      link: name
      fields: {closed: {text: "* Closed", type: integer}}
