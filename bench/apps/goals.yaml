# The tasks as goals, for `make bench-learn`. A model wrote these in a user's words: no steps, and no control's name.
# `ask` has a question for each member of the flow's `extract`. With `signs_in`, the flow's own login is dropped.
gitea/issue-details.yaml:
  goal: Sign in and look up issue number {{number}} of the repository acme/ledger.
  signs_in: true
  ask: {milestone: the issue's milestone, labels: the issue's label, assignees: who the issue is assigned to, due: when the issue is due}
gitea/users.yaml:
  goal: Sign in and list all user accounts of the site, as an administrator sees them.
  signs_in: true
  ask: {users: all user accounts}
gitea/find-user.yaml:
  goal: Find the account whose email address is {{email}}, and how many accounts there are in all.
  ask: {id: "the ID of the account with the email address {{email}}", accounts: the total number of accounts}
gitea/open-issues.yaml:
  goal: List the open issues, and say how many are closed.
  ask: {closed: the number of closed issues, issues: the open issues}
gitea/milestones.yaml:
  left_out: it reads a page of each row, and a question is about one page
gitea/create-issue.yaml:
  goal: Sign in and open an issue in the repository acme/ledger, with the title {{title}} and the description {{body}}.
  signs_in: true
gitea/comment.yaml:
  goal: Add the comment {{text}} to this issue.
gitea/close-issue.yaml:
  goal: Close the issue called {{title}}.
gitea/assign-issue.yaml:
  goal: Open an issue called {{title}} with the labels {{labels}}, for the milestone {{milestone}}, assigned to {{assignee}}.
gitea/download-file.yaml:
  goal: Download rates.csv as it is on the branch {{branch}}.
gitea/edit-file.yaml:
  goal: Replace the content of this file with {{content}}, and commit that to the same branch with the message {{message}}.
gitea/publish-release.yaml:
  left_out: it makes two writes, the upload and the release

mlflow/run-details.yaml:
  goal: Look up the training run {{run}} of the experiment {{experiment}}.
  ask: {id: the run's ID, status: the run's status, metrics: the run's metrics, parameters: the run's parameters}
mlflow/best-runs.yaml:
  goal: List the runs whose parameter optimizer is {{optimizer}}, with their accuracy, the most accurate first.
  ask: {runs: the runs with their accuracy}
mlflow/download-report.yaml:
  goal: Download the file report.csv that the run {{run}} produced.
mlflow/report-rows.yaml:
  left_out: it reads a downloaded file, and a question is about a page
mlflow/run-record.yaml:
  left_out: it reads a response, and a question is about a page
mlflow/all-runs.yaml:
  goal: List all runs of this experiment, with how long each took.
  ask: {runs: all runs with their duration}
mlflow/export-runs.yaml:
  goal: Export this experiment's deleted runs as a CSV file.
mlflow/create-experiment.yaml:
  goal: Create an experiment for model training called {{name}}.
mlflow/tag-run.yaml:
  goal: Give the run {{run}} a tag called {{key}}, whose value is today's date.
mlflow/delete-runs.yaml:
  left_out: it is a loop, with a write in each turn
mlflow/set-alias.yaml:
  goal: Give version {{version}} of the model {{model}} the alias {{alias}}.
mlflow/models.yaml:
  goal: List all registered models with their latest version.
  ask: {models: the registered models with their latest version}

node-red/node-settings.yaml:
  goal: Sign in, find the timer node {{node}} in whichever flow it is, and get how often it fires.
  signs_in: true
  ask: {name: the node's name, type: the node's type, repeat: how the node repeats, every: "the length of its interval, without the unit"}
node-red/context.yaml:
  goal: Get the values that the flow {{flow}} now keeps in its context.
  ask: {reading: the context value called reading, alarm: the context value called alarm}
node-red/export-flow.yaml:
  goal: Back the flow {{flow}} up as a JSON file, without the other flows.
node-red/rename-flow.yaml:
  goal: Sign in, rename the flow {{flow}} to {{name}}, and deploy.
  signs_in: true
node-red/edit-function.yaml:
  goal: In the flow {{flow}}, replace the code of the function node {{node}} with {{code}}, and deploy.
node-red/set-interval.yaml:
  goal: In the flow {{flow}}, make the node {{node}} fire every {{seconds}} seconds, and deploy.
node-red/add-comment.yaml:
  left_out: it needs a drag, which a model is not offered
node-red/disable-node.yaml:
  goal: In the flow {{flow}}, disable the node {{node}}, and deploy.
node-red/import-flow.yaml:
  goal: Import the flow in the file {{file}}, and deploy.
