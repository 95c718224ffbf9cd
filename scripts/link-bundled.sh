#!/bin/sh
# The linker of a program that finds libtorch in ../lib/patience, wherever the
# two are moved. Changing CGO_LDFLAGS instead would compile gotch's C++ again.
set -eu

for argument; do
	shift
	case $argument in
	-Wl,-rpath,*) set -- "$@" "-Wl,-rpath-link,${argument#-Wl,-rpath,}" ;;
	*) set -- "$@" "$argument" ;;
	esac
done
# shellcheck disable=SC2016 # the loader expands $ORIGIN
exec ${PATIENCE_CXX:-c++} "$@" '-Wl,-rpath,$ORIGIN/../lib/patience'
