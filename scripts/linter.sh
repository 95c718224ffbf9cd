#!/bin/sh
# Runs golangci-lint or shellcheck at a fixed version from conda-forge, or
# without conda from PATH.
set -eu
# shellcheck source=scripts/fetch.sh
. "$(dirname "$0")/fetch.sh"

golangci=2.12.2
shellcheck=0.11.0
prefix=$cache/linters-$golangci-$shellcheck

install_linters() { from_conda "golangci-lint=$golangci" "shellcheck=$shellcheck"; }

# The subshell gives up the install's lock before the linter runs.
if have_conda; then (install_once install_linters); fi
linter=$1
shift
if [ -f "$prefix/.installed" ]; then linter=$prefix/bin/$linter; fi
have "$linter" || fail "$linter is missing: install it, or put micromamba on PATH"
exec "$linter" "$@"
