#!/bin/sh
# Runs golangci-lint or shellcheck: from conda-forge at a fixed version, or
# without conda from PATH.
set -eu

golangci=2.12.2
shellcheck=0.11.0
prefix=${XDG_CACHE_HOME:-$HOME/.cache}/patience/linters-$golangci-$shellcheck
# Written last, so that an interrupted install is redone.
marker=$prefix/.installed

conda=$(command -v micromamba || command -v mamba || command -v conda || true)
if [ ! -f "$marker" ] && [ -n "$conda" ]; then
	rm -rf "$prefix"
	"$conda" create -q -y -p "$prefix" --override-channels -c conda-forge "golangci-lint=$golangci" "shellcheck=$shellcheck" >&2
	: >"$marker"
fi

linter=$1
shift
if [ -f "$marker" ]; then
	linter=$prefix/bin/$linter
elif ! command -v "$linter" >/dev/null; then
	echo "$linter is missing: install it, or put micromamba on PATH" >&2
	exit 1
fi
exec "$linter" "$@"
