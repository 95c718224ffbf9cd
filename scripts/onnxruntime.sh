#!/bin/sh
# Prints the folder of an onnxruntime 1.24, installing one in the user's cache
# first if need be: from Microsoft's wheel, or else from their archive.
# conda-forge's build will not do: it cannot load beside the system's libstdc++, which pip's PyTorch brings in.
set -eu
# shellcheck source=scripts/fetch.sh
. "$(dirname "$0")/fetch.sh"

# agents/onnx/session.go looks here.
prefix=$cache/onnxruntime-1.24.2
archive_url=${ONNXRUNTIME_URL:-https://github.com/microsoft/onnxruntime/releases/download/v1.24.2/onnxruntime-linux-x64-1.24.2.tgz}
archive_sha256=${ONNXRUNTIME_SHA256:-43725474ba5663642e17684717946693850e2005efbd724ac72da278fead25e6}

install_onnxruntime() {
	[ "$(uname -sm)" = "Linux x86_64" ] || fail "it is installed only on Linux x86-64; elsewhere set PATIENCE_ONNXRUNTIME to its library"
	if have_pip; then
		from_pip --no-deps onnxruntime==1.24.2 || fail "pip could not install it; run this again"
		mkdir "$prefix/lib"
		mv "$prefix"/onnxruntime/capi/libonnxruntime.so.1.* "$prefix/lib/libonnxruntime.so.1"
		mv "$prefix/onnxruntime/LICENSE" "$prefix/onnxruntime/ThirdPartyNotices.txt" "$prefix/"
		rm -rf "${prefix:?}/bin" "$prefix"/onnxruntime*
	else
		from_archive "$archive_url" "$archive_sha256"
	fi
	[ -f "$prefix/lib/libonnxruntime.so.1" ] || fail "$prefix has no lib/libonnxruntime.so.1"
}

install_once install_onnxruntime
echo "$prefix"
