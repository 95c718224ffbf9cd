#!/bin/sh
# Fails if the exported Go API has changed incompatibly since the last release.
# Run it as `make api`, which supplies libtorch.
set -eu

release=0a12d110b870fcf92e2d4ec0f030113e4a99e8a3
module=github.com/patience-rl/patience
linter=$PWD/scripts/linter.sh
released=${XDG_CACHE_HOME:-$HOME/.cache}/patience/api-$release-$(go env GOVERSION)
export GOFLAGS="${GOFLAGS:-} -tags=torch"

# The release's API is worked out once, and kept.
if [ ! -f "$released" ]; then
	if ! git cat-file -e "$release^{commit}" 2>/dev/null; then
		echo "api: this copy lacks the release's commit, so nothing was compared; run: git fetch origin $release" >&2
		exit 1
	fi
	work=$(mktemp -d "$released.XXXXXX")
	trap 'rm -rf "$work"' EXIT
	trap 'exit 130' INT TERM
	git archive "$release" | tar -x -C "$work"
	(cd "$work" && "$linter" apidiff -m -w api "$module")
	mv "$work/api" "$released"
fi

# apidiff exits with 0 whatever it finds.
changes=$("$linter" apidiff -m -incompatible "$released" "$module")
if [ -n "$changes" ]; then
	printf 'api: these changes would break code written for %.7s:\n%s\n' "$release" "$changes" >&2
	exit 1
fi
printf 'api: no incompatible change since %.7s\n' "$release"
