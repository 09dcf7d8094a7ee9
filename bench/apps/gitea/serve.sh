#!/usr/bin/env bash
# Usage: serve.sh PORT DIR USER PASSWORD
# Runs Gitea on loopback, in the foreground, with all its state in DIR and USER as its admin.
set -euo pipefail
port=$1 dir=$2 user=$3 password=$4
version=1.25.5

# Gitea refuses to run as root, and the user it then runs as must be able to read it.
prefix=${XDG_CACHE_HOME:-$HOME/.cache}/rote/gitea-$version
as=()
if [ "$(id -u)" = 0 ]; then
  prefix=/var/cache/rote/gitea-$version
  as=(setpriv --reuid nobody --regid "$(id -g nobody)" --clear-groups env USER=nobody)
fi
if [ ! -e "$prefix/installed" ]; then
  conda=$(command -v micromamba mamba conda | head -n 1) || true
  [ -n "$conda" ] || { echo "Gitea is installed from conda-forge: install micromamba, mamba or conda." >&2; exit 1; }
  "$conda" create --yes --quiet --prefix "$prefix" --channel conda-forge "gitea=$version"
  touch "$prefix/installed"
fi

cat >"$dir/app.ini" <<INI
WORK_PATH = $dir
[server]
HTTP_ADDR = 127.0.0.1
HTTP_PORT = $port
ROOT_URL = http://127.0.0.1:$port/
DISABLE_SSH = true
OFFLINE_MODE = true
[database]
DB_TYPE = sqlite3
SQLITE_JOURNAL_MODE = WAL
[security]
INSTALL_LOCK = true
[ui.admin]
USER_PAGING_NUM = 5
[cron.update_checker]
ENABLED = false
[log]
LEVEL = Warn
INI
[ "$(id -u)" != 0 ] || chown -R nobody "$dir"
cd "$dir"
export HOME=$dir PATH=$prefix/bin:$PATH
gitea=("${as[@]}" gitea --config "$dir/app.ini")
"${gitea[@]}" migrate
"${gitea[@]}" admin user create --admin --username "$user" --password "$password" --email "$user@example.test" --must-change-password=false
exec "${gitea[@]}" web
