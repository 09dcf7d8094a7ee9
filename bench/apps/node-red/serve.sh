#!/usr/bin/env bash
# Usage: serve.sh VERSION PORT DIR USER PASSWORD
# Runs Node-RED on loopback, in the foreground, with all its state in DIR and USER as its admin.
app=node-red
. "$(dirname "$0")/../common.sh"
install_once from_npm "node-red@$version"

hash=$(cd "$prefix" && node -p 'require("bcryptjs").hashSync(process.argv[1], 8)' "$password")
cat >"$dir/settings.js" <<JS
module.exports = {
  uiHost: "127.0.0.1",
  uiPort: $port,
  flowFile: "flows.json",
  credentialSecret: false,
  adminAuth: { type: "credentials", users: [{ username: "$user", password: "$hash", permissions: "*" }] },
  telemetry: { enabled: false, updateNotification: false },
  // The palette's catalogue is on the internet.
  externalModules: { palette: { allowInstall: false } },
  editorTheme: { tours: false, palette: { editable: false } },
};
JS
enter_dir
# A new release starts with nobody signed in, so that its sign-in is replayed too.
rm -f .sessions.json
exec "${as[@]}" node "$prefix/node_modules/node-red/red.js" --userDir "$dir" --settings "$dir/settings.js"
