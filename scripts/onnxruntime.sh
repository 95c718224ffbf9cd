#!/bin/sh
# Prints the folder of an onnxruntime 1.24, installing one in the user's cache
# first if need be: from conda-forge, or else from Microsoft's archive.
set -eu
# shellcheck source=scripts/fetch.sh
. "$(dirname "$0")/fetch.sh"

# agents/onnx/session.go looks here.
prefix=$cache/onnxruntime-1.24
archive_url=${ONNXRUNTIME_URL:-https://github.com/microsoft/onnxruntime/releases/download/v1.24.2/onnxruntime-linux-x64-1.24.2.tgz}
archive_sha256=${ONNXRUNTIME_SHA256:-43725474ba5663642e17684717946693850e2005efbd724ac72da278fead25e6}

install_onnxruntime() {
	[ "$(uname -sm)" = "Linux x86_64" ] || fail "it is installed only on Linux x86-64; elsewhere set PATIENCE_ONNXRUNTIME to its library"
	if have_conda; then
		from_conda 'onnxruntime-cpp=1.24.*=*cpu' || fail "conda could not install it; run this again"
	else
		from_archive "$archive_url" "$archive_sha256"
	fi
	[ -f "$prefix/lib/libonnxruntime.so.1" ] || fail "$prefix has no lib/libonnxruntime.so.1"
}

install_once install_onnxruntime
echo "$prefix"
