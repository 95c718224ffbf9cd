#!/bin/sh
# Prints the folder of the Python environment NAME, creating it in the user's
# cache first if need be. pip installs python/environments/NAME.txt in a plain
# venv or, if there is a NAME.conda.txt, on top of those conda-forge packages.
# A changed list gets a folder of its own.
set -eu

fail() {
	echo "python-env: $*" >&2
	exit 1
}

have() { command -v "$1" >/dev/null 2>&1; }

lists=$(dirname "$0")/../python/environments/${1:-}
[ -f "$lists.txt" ] || fail "want the name of a list in python/environments, as in: $0 full"
cache=${XDG_CACHE_HOME:-$HOME/.cache}/patience
prefix=$cache/python-$1-$(grep -hv '^#' "$lists".*txt | LC_ALL=C sort | cksum | cut -d' ' -f1)
# Written last, so that an interrupted install is redone.
marker=$prefix/.installed

create() {
	if [ ! -f "$lists.conda.txt" ]; then
		python3 -m venv "$prefix"
		return
	fi
	for tool in micromamba mamba conda; do
		if have "$tool"; then
			"$tool" create -q -y -p "$prefix" --override-channels -c conda-forge --file "$lists.conda.txt"
			return
		fi
	done
	fail "this environment's PyTorch comes from conda-forge: put micromamba, mamba or conda on PATH"
}

if [ ! -f "$marker" ]; then
	mkdir -p "$cache"
	exec 9>"$prefix.lock"
	if have flock; then flock 9; fi
	# Another make may have installed it while this one waited.
	if [ ! -f "$marker" ]; then
		echo "python-env: installing in $prefix" >&2
		rm -rf "$prefix"
		create >&2
		"$prefix/bin/python" -m pip install -q --root-user-action=ignore -r "$lists.txt" >&2
		: >"$marker"
	fi
fi
echo "$prefix"
