#!/bin/sh
# Prints the folder of the Python environment NAME, creating it in the user's
# cache first if need be. pip installs python/environments/NAME.txt in a plain
# venv or, if there is a NAME.conda.txt, on top of those conda-forge packages.
# A changed list gets a folder of its own.
set -eu
# shellcheck source=scripts/fetch.sh
. "$(dirname "$0")/fetch.sh"

lists=$(dirname "$0")/../python/environments/${1:-}
[ -f "$lists.txt" ] || fail "want the name of a list in python/environments, as in: $0 full"
prefix=$cache/python-$1-$(grep -hv '^#' "$lists".*txt | LC_ALL=C sort | cksum | cut -d' ' -f1)

install_environment() {
	if [ -f "$lists.conda.txt" ]; then
		have_conda || fail "this environment's PyTorch comes from conda-forge: put micromamba, mamba or conda on PATH"
		from_conda --file "$lists.conda.txt"
	else
		python3 -m venv "$prefix"
	fi
	"$prefix/bin/python" -m pip install -q --root-user-action=ignore -r "$lists.txt"
}

install_once install_environment
echo "$prefix"
