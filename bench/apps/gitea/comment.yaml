name: comment
url: http://gitea.example/acme/ledger/issues/{{number}}
login:
  url: /user/login
  steps:
    - type {{secret.gitea_user}} into "Username or Email Address"
    - type {{secret.gitea_password}} into "Password"
    - click "Sign In"
  check: Sign Out
params:
  number: {type: integer, example: 1}
  text: {type: string, example: We are looking into it.}
steps:
  - type {{text}} into "Leave a comment"
  - click "Comment"
  - confirm {{text}}
reads: [POST /-/fetch-redirect]
