#!/bin/sh
# Go runs each of its tools through this script. gotch pads every tensor with 100 KB, to
# hurry the garbage collector, and clearing those takes longer than a small network's sums.
# Package guard runs the collector itself, so this shrinks the padding in cgo's temporary copy.
set -eu

if [ "${TOOLEXEC_IMPORTPATH:-}" = github.com/sugarme/gotch/ts ]; then
	for file; do
		case $file in
		*/tensor.cgo1.go) sed -i 's/lots \[1e5\]byte/lots [2e3]byte/' "$file" ;;
		esac
	done
fi
exec "$@"
