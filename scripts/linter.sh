#!/bin/sh
# Runs golangci-lint, shellcheck or apidiff at a fixed version. The first two come
# from conda-forge, or without conda from PATH. Go builds the third.
set -eu

golangci=2.12.2
shellcheck=0.11.0
apidiff=v0.0.0-20261009195045-ca0d7ba23607
cache=${XDG_CACHE_HOME:-$HOME/.cache}/patience

linter=$1
shift

if [ "$linter" = apidiff ]; then
	bin=$cache/apidiff-$apidiff-$(go env GOVERSION)
	[ -x "$bin/apidiff" ] || GOBIN=$bin GOFLAGS='' go install "golang.org/x/exp/cmd/apidiff@$apidiff"
	exec "$bin/apidiff" "$@"
fi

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
