#!/bin/sh
# Prints the folder of the conda-forge environment that
# python/environments/NAME.txt lists, creating it in the user's cache first if
# need be. A changed list gets a folder of its own.
set -eu

fail() {
	echo "python-env: $*" >&2
	exit 1
}

have() { command -v "$1" >/dev/null 2>&1; }

list=$(dirname "$0")/../python/environments/${1:-}.txt
[ -f "$list" ] || fail "want the name of a list in python/environments, as in: $0 full"
cache=${XDG_CACHE_HOME:-$HOME/.cache}/patience
prefix=$cache/python-$1-$(grep -v '^#' "$list" | cksum | cut -d' ' -f1)
# Written last, so that an interrupted install is redone.
marker=$prefix/.installed

create() {
	for tool in micromamba mamba conda; do
		if have "$tool"; then
			echo "python-env: installing in $prefix"
			rm -rf "$prefix"
			"$tool" create -q -y -p "$prefix" --override-channels -c conda-forge --file "$list" ||
				fail "$tool could not install it; run this again"
			return
		fi
	done
	fail "the Python environment comes from conda-forge: put micromamba, mamba or conda on PATH"
}

if [ ! -f "$marker" ]; then
	mkdir -p "$cache"
	exec 9>"$prefix.lock"
	if have flock; then flock 9; fi
	# Another make may have installed it while this one waited.
	if [ ! -f "$marker" ]; then
		create >&2
		: >"$marker"
	fi
fi
echo "$prefix"
