#!/usr/bin/env bash
# Fails if `go generate` or `go mod tidy` would change anything. Uncommitted work is fine.
set -euo pipefail
cd "$(dirname "$0")/.."

sums() { git ls-files -z --cached --others --exclude-standard --deduplicate | xargs -0 cksum 2>/dev/null || true; }
before=$(sums)
go generate ./...
if ! changed=$(diff <(echo "$before") <(sums)); then
  echo "These generated files were out of date, and have been rebuilt. Commit them:" >&2
  echo "$changed" | awk '/^>/ { print "  " $4 }' >&2
  exit 1
fi
go mod tidy -diff
echo "Generated files are current."
