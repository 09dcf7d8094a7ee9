name: publish-release
description: Publish last month's books as a release, with a file.
url: http://gitea.example/acme/ledger/releases
login:
  url: /user/login
  steps:
    - type {{secret.gitea_user}} into "Username or Email Address"
    - type {{secret.gitea_password}} into "Password"
    - click "Sign In"
  check: Sign Out
params:
  tag: {type: string, example: v1.7}
  file: {type: file, example: statement.csv}
steps:
  - click "New Release"
  - type {{tag}} into "Tag name"
  - type "Books for {{last_month_end as MMMM YYYY}}" into "Release title"
  - upload {{file}} to "Drop files or click here to upload."
  - wait for "Remove file"
  - click "Publish Release"
  - confirm {{tag}}
