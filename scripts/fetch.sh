#!/bin/sh
# Functions for the scripts that install something in the user's cache. Such a
# script sources this one, and sets $prefix to the folder that it fills.

# shellcheck disable=SC2034,SC2154 # the caller reads cache, and sets prefix
cache=${XDG_CACHE_HOME:-$HOME/.cache}/patience

fail() {
	echo "$(basename "$0" .sh): $*" >&2
	exit 1
}

have() { command -v "$1" >/dev/null 2>&1; }

# install_once runs a function that fills $prefix, unless that has been done.
install_once() {
	# Written last, so that an interrupted install is redone.
	marker=$prefix/.installed
	if [ -f "$marker" ]; then return; fi
	mkdir -p "$cache"
	exec 9>"$prefix.lock"
	if have flock; then flock 9; fi
	# Another make may have installed it while this one waited.
	if [ -f "$marker" ]; then return; fi
	echo "$(basename "$0" .sh): installing in $prefix" >&2
	rm -rf "$prefix"
	"$1" >&2
	: >"$marker"
}

conda_tool() { command -v micromamba || command -v mamba || command -v conda; }

have_conda() { conda_tool >/dev/null; }

# from_conda makes $prefix an environment of some conda-forge packages.
from_conda() { "$(conda_tool)" create -q -y -p "$prefix" --override-channels -c conda-forge "$@"; }

have_pip() { python3 -m pip --version >/dev/null 2>&1; }

# from_pip unpacks some wheels in $prefix. Only their libraries are used, so any Python's will do.
from_pip() {
	PIP_ROOT_USER_ACTION=ignore PIP_REQUIRE_VIRTUALENV=0 PIP_USER=0 python3 -m pip install -q --disable-pip-version-check \
		--no-compile --no-warn-conflicts --only-binary :all: --python-version 3.12 --target "$prefix" "$@"
}

# from_archive URL SHA256 makes $prefix the one folder of a .zip or a .tgz.
from_archive() {
	work=$prefix.partial
	rm -rf "$work"
	mkdir -p "$work/files"
	if have curl; then
		curl -fL --retry 3 -o "$work/archive" "$1"
	elif have wget; then
		wget -O "$work/archive" "$1"
	else
		fail "curl and wget are missing: install one"
	fi || fail "could not download $1; try again, or see docs/install.md for other sources"
	sum=$(sha256sum "$work/archive" | cut -d' ' -f1)
	if [ "$sum" != "$2" ]; then
		rm -rf "$work"
		fail "$1 has checksum $sum, want $2"
	fi
	case $1 in
	*.tgz) tar -xzf "$work/archive" -C "$work/files" ;;
	*) unzip -q "$work/archive" -d "$work/files" ;;
	esac
	mv "$work"/files/* "$prefix"
	rm -rf "$work"
}
