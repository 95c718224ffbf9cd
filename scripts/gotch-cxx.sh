#!/bin/sh
# The C++ compiler that with-torch.sh gives Go. gotch was written for libtorch
# 2.1, so this compiles a copy of its wrappers that later versions also take.
set -eu

# gotch's C++ only forwards calls, and its own -g -O3 triples the time to compile it.
set -- "$@" -std=c++20 -O0 -g0 -w

case " $* " in
*" torch_api.cpp "*) ;;
*) exec ${PATIENCE_CXX:-c++} "$@" ;;
esac

copy=$(mktemp -d)
trap 'rm -rf "$copy"' EXIT
trap 'exit 130' INT TERM
cp torch_api.cpp "$copy/"
# Cholesky and QR have moved. Named tensors are gone, and three private kernels take other arguments.
sed -E '
s/torch::cholesky(_out)?\(/torch::linalg_cholesky\1(/
s/torch::qr(_out)?\((.*)\(bool\)some\)/torch::linalg_qr\1(\2some ? "reduced" : "complete")/
/^(void |tensor \*)atg_(align_as|align_tensors|_cslt_sparse_mm|_scaled_mm|_scaled_mm_out)\(/,/^}/ {
	/^    /d
	s/PROTECT\(/& throw runtime_error(string(__func__ + 4) + " is not available in this build of gotch");/
}' torch_api_generated.cpp.h >"$copy/torch_api_generated.cpp.h"

cd "$copy"
if ! ${PATIENCE_CXX:-c++} "$@"; then
	echo "gotch does not compile against libtorch ${PATIENCE_LIBTORCH:-}. It needs a C++20 compiler, and has been" >&2
	echo "tested from libtorch 2.1 to 2.16: set LIBTORCH to one of those, or unset it to have one installed." >&2
	exit 1
fi
