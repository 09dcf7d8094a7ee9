#!/usr/bin/env bash
# Usage: serve.sh VERSION PORT DIR USER PASSWORD
# Runs Gitea on loopback, in the foreground, with all its state in DIR and USER as its admin.
app=gitea
. "$(dirname "$0")/../common.sh"
install_once from_conda "gitea=$version"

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
enter_dir
gitea=("${as[@]}" gitea --config "$dir/app.ini")
"${gitea[@]}" migrate
"${gitea[@]}" admin user create --admin --username "$user" --password "$password" --email "$user@example.test" --must-change-password=false
exec "${gitea[@]}" web
