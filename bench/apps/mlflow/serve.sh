#!/usr/bin/env bash
# Usage: serve.sh VERSION PORT DIR USER PASSWORD
# Runs MLflow on loopback, in the foreground, with all its state in DIR. It has no sign-in.
app=mlflow
. "$(dirname "$0")/../common.sh"
case $version in
  # It sets no upper bounds, and does not start with these libraries' later releases.
  1.*) needs=(python=3.9 'sqlalchemy<2' 'numpy<2' 'protobuf<4' 'setuptools<81') ;;
  *) needs=(python=3.12) ;;
esac
install_once from_conda "mlflow=$version" "${needs[@]}"

enter_dir
export MLFLOW_DISABLE_TELEMETRY=true MLFLOW_SERVER_ENABLE_JOB_EXECUTION=false
store=sqlite:///$dir/mlflow.db
# The server refuses the database of an earlier release.
[ ! -e mlflow.db ] || "${as[@]}" mlflow db upgrade "$store"
exec "${as[@]}" mlflow server --host 127.0.0.1 --port "$port" --workers 1 \
  --backend-store-uri "$store" --serve-artifacts --artifacts-destination "$dir/artifacts"
