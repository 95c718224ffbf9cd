#!/bin/sh
# Prints the folder of a libtorch 2.1, installing one in the user's cache first
# if need be. In order: $LIBTORCH, an earlier install, conda-forge, PyTorch's
# archive. DEVICE=cuda asks for the CUDA build.
set -eu

device=${DEVICE:-cpu}
cache=${XDG_CACHE_HOME:-$HOME/.cache}/patience
prefix=$cache/libtorch-2.1-$device
# Written last, so that an interrupted install is redone.
marker=$prefix/.installed
archive_url=${LIBTORCH_URL:-https://download.pytorch.org/libtorch/cpu/libtorch-cxx11-abi-shared-with-deps-2.1.2%2Bcpu.zip}
archive_sha256=${LIBTORCH_SHA256:-904b764df6106a8a35bef64c4b55b8c1590ad9d071eb276e680cf42abafe79e9}

fail() {
	echo "libtorch: $*" >&2
	exit 1
}

have() { command -v "$1" >/dev/null 2>&1; }

check() {
	header=$1/include/torch/csrc/api/include/torch/version.h
	if [ ! -f "$header" ] || [ ! -f "$1/lib/libtorch_cpu.so" ]; then
		fail "$1 is not a libtorch folder: want include/torch and lib/libtorch_cpu.so in it"
	fi
	grep -q 'TORCH_VERSION_MAJOR 2$' "$header" && grep -q 'TORCH_VERSION_MINOR 1$' "$header" && return
	fail "$1 is not libtorch 2.1, which gotch needs; unset LIBTORCH to have it installed"
}

from_conda() {
	build='cpu_mkl*'
	if [ "$device" = cuda ]; then
		build='cuda118*'
		# Lets a build machine without a GPU install it.
		export CONDA_OVERRIDE_CUDA="${CONDA_OVERRIDE_CUDA:-11.8}"
	fi
	"$1" create -q -y -p "$prefix" --override-channels -c conda-forge "libtorch=2.1.*=$build" 'libblas=*=*mkl' ||
		fail "$1 could not install it; run this again, or set LIBTORCH to a libtorch 2.1 folder"
}

from_archive() {
	if [ "$device" = cuda ] && [ -z "${LIBTORCH_URL:-}" ]; then
		fail "the CUDA build needs micromamba, mamba or conda on PATH, or LIBTORCH set to a CUDA libtorch 2.1"
	fi
	have unzip || fail "unzip is missing: install it, or put micromamba on PATH"
	work=$prefix.partial
	rm -rf "$work"
	mkdir -p "$work"
	if have curl; then
		curl -fL --retry 3 -o "$work/libtorch.zip" "$archive_url"
	elif have wget; then
		wget -O "$work/libtorch.zip" "$archive_url"
	else
		fail "curl and wget are missing: install one, or put micromamba on PATH"
	fi || fail "could not download $archive_url; put micromamba on PATH, or set LIBTORCH"
	sum=$(sha256sum "$work/libtorch.zip" | cut -d' ' -f1)
	if [ "$sum" != "$archive_sha256" ]; then
		rm -rf "$work"
		fail "$archive_url has checksum $sum, want $archive_sha256"
	fi
	unzip -q "$work/libtorch.zip" -d "$work"
	mv "$work/libtorch" "$prefix"
	rm -rf "$work"
}

install_libtorch() {
	echo "libtorch: installing 2.1 ($device) in $prefix"
	rm -rf "$prefix"
	for tool in micromamba mamba conda; do
		if have "$tool"; then
			from_conda "$tool"
			return
		fi
	done
	from_archive
}

case $device in
cpu | cuda) ;;
*) fail "DEVICE is \"$device\", want cpu or cuda" ;;
esac

if [ -n "${LIBTORCH:-}" ]; then
	check "$LIBTORCH"
	cd "$LIBTORCH" && pwd
	exit
fi

if [ ! -f "$marker" ]; then
	[ "$(uname -sm)" = "Linux x86_64" ] || fail "it is installed only on Linux x86-64; elsewhere set LIBTORCH"
	mkdir -p "$cache"
	exec 9>"$prefix.lock"
	if have flock; then flock 9; fi
	# Another make may have installed it while this one waited.
	if [ ! -f "$marker" ]; then
		install_libtorch >&2
		check "$prefix"
		: >"$marker"
	fi
fi
echo "$prefix"
