#!/usr/bin/env bash
# Usage: serve.sh PORT DIR USER PASSWORD
# Runs MLflow on loopback, in the foreground, with all its state in DIR. It has no sign-in.
app=mlflow version=3.10.1
. "$(dirname "$0")/../common.sh"
install_once from_conda "mlflow=$version" python=3.12

enter_dir
export MLFLOW_DISABLE_TELEMETRY=true MLFLOW_SERVER_ENABLE_JOB_EXECUTION=false
exec "${as[@]}" mlflow server --host 127.0.0.1 --port "$port" --workers 1 \
  --backend-store-uri "sqlite:///$dir/mlflow.db" --artifacts-destination "$dir/artifacts"
