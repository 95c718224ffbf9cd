#!/bin/sh
# Prints the folder of a libtorch, installing one in the user's cache first if
# need be. In order: $LIBTORCH, an earlier install, conda-forge, PyTorch's
# archive. DEVICE=cuda asks for the CUDA build, which comes from PyTorch's wheel.
set -eu
# shellcheck source=scripts/fetch.sh
. "$(dirname "$0")/fetch.sh"

version=2.14.1
device=${DEVICE:-cpu}
prefix=$cache/libtorch-$version-$device
archive_url=${LIBTORCH_URL:-https://download.pytorch.org/libtorch/cpu/libtorch-shared-with-deps-$version%2Bcpu.zip}
archive_sha256=${LIBTORCH_SHA256:-0f02329a5266153cffa9dc12926ff2221fa626207b894d40bd61905cc2079821}

# locate prints the whole path of the libtorch that a folder is or holds, if gotch can link it.
locate() {
	folder=$1
	if [ -d "$folder/torch/lib" ]; then folder=$folder/torch; fi
	# conda's torch folder has only links to the libraries of its environment, where the headers are.
	if [ ! -d "$folder/include/torch" ] && [ -L "$folder/lib/libtorch_cpu.so" ]; then
		folder=$(dirname "$(readlink -f "$folder/lib/libtorch_cpu.so")")/..
	fi
	config=$folder/share/cmake/Torch/TorchConfig.cmake
	if [ ! -d "$folder/include/torch" ] || [ ! -f "$folder/lib/libtorch_cpu.so" ] || [ ! -f "$config" ]; then
		fail "$1 is not a libtorch folder: want include/torch, lib/libtorch_cpu.so and share/cmake/Torch in it, as in PyTorch's torch folder"
	fi
	if grep -q '_GLIBCXX_USE_CXX11_ABI=0' "$config"; then
		fail "$1 lacks the C++11 ABI, which pip's PyTorch has from 2.7 on: upgrade it, or unset LIBTORCH to have one installed"
	fi
	(cd "$folder" && pwd)
}

install_libtorch() {
	[ "$(uname -sm)" = "Linux x86_64" ] || fail "it is installed only on Linux x86-64; elsewhere set LIBTORCH"
	if [ "$device" = cuda ] && [ -z "${LIBTORCH_URL:-}" ]; then
		have_pip || fail "the CUDA build needs python3 with pip, or LIBTORCH set to a libtorch with CUDA"
		from_pip "torch==$version" || fail "pip could not install it; run this again, or set LIBTORCH"
	elif [ "$device" = cpu ] && have_conda; then
		from_conda "libtorch=$version=cpu_mkl*" 'libblas=*=*mkl' || fail "conda could not install it; run this again, or set LIBTORCH"
	else
		have unzip || fail "unzip is missing: install it, or set LIBTORCH"
		from_archive "$archive_url" "$archive_sha256"
	fi
	locate "$prefix" >/dev/null
}

case $device in
cpu | cuda) ;;
*) fail "DEVICE is \"$device\", want cpu or cuda" ;;
esac

if [ -z "${LIBTORCH:-}" ]; then install_once install_libtorch; fi
locate "${LIBTORCH:-$prefix}"
