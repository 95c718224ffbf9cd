#!/bin/sh
# Runs a command with the cgo flags that gotch needs:
#
#   scripts/with-torch.sh go test -tags torch ./train/...
#
# No flag names the checkout, so all clones share one compiled gotch.
set -eu

scripts=$(cd "$(dirname "$0")" && pwd)
libtorch=$("$scripts/libtorch.sh")
# Go compiles gotch again only when a flag changes, so the flags name the wrapper's code and
# libtorch's version, which pip changes in place.
glue=${XDG_CACHE_HOME:-$HOME/.cache}/patience/gotch-glue-$(grep -v '^#' "$scripts/gotch-cxx.sh" | cksum | cut -d' ' -f1)
PATIENCE_LIBTORCH=$(sed -n 's/^set(PACKAGE_VERSION "\(.*\)")$/\1/p' "$libtorch/share/cmake/Torch/TorchConfigVersion.cmake")
export PATIENCE_LIBTORCH

if [ ! -x "$glue/cxx" ]; then
	mkdir -p "$glue"
	# gotch always links these. Empty archives stand in for those that libtorch lacks.
	for name in cuda cudart cublas cudnn caffe2_nvrtc nvrtc-builtins nvrtc nvToolsExt c10_cuda torch_cuda; do
		printf '!<arch>\n' >"$glue/lib$name.a"
	done
	cp "$scripts/gotch-cxx.sh" "$glue/cxx.$$"
	mv "$glue/cxx.$$" "$glue/cxx"
fi

# Go splits these variables at spaces, except inside quotes.
if [ "${CXX:-}" != "'$glue/cxx'" ]; then
	export PATIENCE_CXX="${CXX:-c++}"
fi
export CXX="'$glue/cxx'"
export CGO_ENABLED=1
own_flags=$(go env GOFLAGS)
# Go's cache takes no notice of -toolexec. The idle -D tells this build of package ts from a plain one.
export GOFLAGS="'-toolexec=\"$scripts/gotch-tool.sh\"' -gcflags=github.com/sugarme/gotch/ts=-D=padding-2e3 $own_flags"
export CGO_CXXFLAGS="-DPATIENCE_LIBTORCH=$PATIENCE_LIBTORCH -isystem '$libtorch/include' -isystem '$libtorch/include/torch/csrc/api/include'"
export CGO_LDFLAGS="'-L$libtorch/lib' '-L$glue' '-Wl,-rpath,$libtorch/lib'"
if [ -f "$libtorch/lib/libtorch_cuda.so" ]; then
	# The real libcaffe2_nvrtc needs NVIDIA's driver, and libtorch loads it for
	# itself. An empty one that is found first lets a machine without a driver link.
	if [ ! -s "$glue/first/libcaffe2_nvrtc.a" ]; then
		mkdir -p "$glue/first"
		cp "$glue/libcaffe2_nvrtc.a" "$glue/first/"
	fi
	# Nothing calls libtorch_cuda by name: it registers itself when loaded.
	CGO_LDFLAGS="'-L$glue/first' $CGO_LDFLAGS -Wl,--no-as-needed"
fi
exec "$@"
