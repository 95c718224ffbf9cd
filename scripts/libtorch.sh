#!/bin/sh
# Prints the folder of a libtorch 2.1, installing one in the user's cache first
# if need be. In order: $LIBTORCH, an earlier install, conda-forge, PyTorch's
# archive. DEVICE=cuda asks for the CUDA build.
set -eu
# shellcheck source=scripts/fetch.sh
. "$(dirname "$0")/fetch.sh"

device=${DEVICE:-cpu}
prefix=$cache/libtorch-2.1-$device
archive_url=${LIBTORCH_URL:-https://download.pytorch.org/libtorch/cpu/libtorch-cxx11-abi-shared-with-deps-2.1.2%2Bcpu.zip}
archive_sha256=${LIBTORCH_SHA256:-904b764df6106a8a35bef64c4b55b8c1590ad9d071eb276e680cf42abafe79e9}

check() {
	header=$1/include/torch/csrc/api/include/torch/version.h
	if [ ! -f "$header" ] || [ ! -f "$1/lib/libtorch_cpu.so" ]; then
		fail "$1 is not a libtorch folder: want include/torch and lib/libtorch_cpu.so in it"
	fi
	grep -q 'TORCH_VERSION_MAJOR 2$' "$header" && grep -q 'TORCH_VERSION_MINOR 1$' "$header" && return
	fail "$1 is not libtorch 2.1, which gotch needs; unset LIBTORCH to have it installed"
}

install_libtorch() {
	[ "$(uname -sm)" = "Linux x86_64" ] || fail "it is installed only on Linux x86-64; elsewhere set LIBTORCH"
	if have_conda; then
		build='cpu_mkl*'
		if [ "$device" = cuda ]; then
			build='cuda118*'
			# Lets a build machine without a GPU install it.
			export CONDA_OVERRIDE_CUDA="${CONDA_OVERRIDE_CUDA:-11.8}"
		fi
		from_conda "libtorch=2.1.*=$build" 'libblas=*=*mkl' ||
			fail "conda could not install it; run this again, or set LIBTORCH to a libtorch 2.1 folder"
	elif [ "$device" = cuda ] && [ -z "${LIBTORCH_URL:-}" ]; then
		fail "the CUDA build needs micromamba, mamba or conda on PATH, or LIBTORCH set to a CUDA libtorch 2.1"
	else
		have unzip || fail "unzip is missing: install it, or put micromamba on PATH"
		from_archive "$archive_url" "$archive_sha256"
	fi
	check "$prefix"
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

install_once install_libtorch
echo "$prefix"
