#!/bin/sh
# Runs each fuzz target in turn, as Go fuzzes one at a time: fuzz.sh TIME [GO TEST FLAG…]
set -eu

time=$1
shift
grep -r --include='*_test.go' -o '^func Fuzz[A-Za-z0-9_]*' . | sort | while IFS=': ' read -r file _ target; do
	echo "$target, in $(dirname "$file")"
	go test -run '^$' -fuzz "^$target\$" -fuzztime "$time" -fuzzminimizetime 200x "$@" "$(dirname "$file")"
done
