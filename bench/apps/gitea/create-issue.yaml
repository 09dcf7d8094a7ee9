name: create-issue
url: http://gitea.example/
login:
  url: /user/login
  steps:
    - type {{secret.gitea_user}} into "Username or Email Address"
    - type {{secret.gitea_password}} into "Password"
    - click "Sign In"
  check: Sign Out
params:
  title: {type: string, example: The printer is on fire}
  body: {type: string, example: It started this morning.}
steps:
  - open /acme/ledger/issues
  - click "New Issue"
  - type {{title}} into "Title"
  - type {{body}} into "Leave a comment"
  - click "Create Issue"
  - confirm "{{title}} #*"
reads: [POST /-/fetch-redirect]
