# shellcheck shell=bash
# What the serve.sh scripts share. Each sets app, and then sources this.
set -euo pipefail
version=$1 port=$2 dir=$3 user=$4 password=$5

# No application runs as root, and the user it then runs as must be able to read it.
prefix=${XDG_CACHE_HOME:-$HOME/.cache}/rote/$app-$version
as=()
if [ "$(id -u)" = 0 ]; then
  prefix=/var/cache/rote/$app-$version
  as=(setpriv --reuid nobody --regid "$(id -g nobody)" --clear-groups env USER=nobody)
fi

# install_once COMMAND... runs the command, unless an earlier one has finished.
install_once() {
  [ -e "$prefix/installed" ] && return
  "$@"
  touch "$prefix/installed"
}

from_conda() {
  local conda
  conda=$(command -v micromamba mamba conda | head -n 1) || true
  [ -n "$conda" ] || { echo "$app is installed from conda-forge: install micromamba, mamba or conda." >&2; exit 1; }
  "$conda" create --yes --quiet --prefix "$prefix" --channel conda-forge "$@"
}

from_npm() {
  command -v npm >/dev/null || { echo "$app is installed from npm: install Node.js 20 or later." >&2; exit 1; }
  npm install --prefix "$prefix" --ignore-scripts --omit=optional --no-audit --no-fund "$@"
}

# enter_dir hands the state directory to the application's user, and makes it the home.
enter_dir() {
  [ "$(id -u)" != 0 ] || chown -R nobody "$dir"
  cd "$dir"
  export HOME=$dir PATH=$prefix/bin:$PATH
}
