#!/bin/sh
# Runs golangci-lint or shellcheck at a fixed version from conda-forge, or
# without conda from PATH.
set -eu

golangci=2.12.2
shellcheck=0.11.0
cache=${XDG_CACHE_HOME:-$HOME/.cache}/patience

linter=$1
shift

prefix=$cache/linters-$golangci-$shellcheck
# Written last, so that an interrupted install is redone.
marker=$prefix/.installed

conda=$(command -v micromamba || command -v mamba || command -v conda || true)
if [ ! -f "$marker" ] && [ -n "$conda" ]; then
	rm -rf "$prefix"
	"$conda" create -q -y -p "$prefix" --override-channels -c conda-forge "golangci-lint=$golangci" "shellcheck=$shellcheck" >&2
	: >"$marker"
fi

if [ -f "$marker" ]; then
	linter=$prefix/bin/$linter
elif ! command -v "$linter" >/dev/null; then
	echo "$linter is missing: install it, or put micromamba on PATH" >&2
	exit 1
fi
exec "$linter" "$@"
