#!/bin/sh
# The tour behind `make run`: run.sh KLONDIKE_TIME METRO_TIME EPISODES
set -eu

episodes=$3

# Each tour gets a folder of its own, so none replaces another's results.
mkdir -p out
number=1
while [ -e "out/$number" ]; do number=$((number + 1)); done
out=out/$number
mkdir "$out"

patience() {
	printf '\n$ patience %s\n' "$*" >&2
	bin/patience "$@"
}

tour() {
	dir=$out/$1
	policy=$dir/training/policy.safetensors
	patience train ppo --game "$1" --time "$2" --out "$dir/training"
	patience eval --game "$1" --agent "$policy" --agent heuristic --agent random --episodes "$episodes" --agreement --out "$dir/evaluation"
	patience export --game "$1" --agent "$policy" --episodes "$episodes" --out "$dir/dataset"
	patience verify "$dir/dataset"
}

tour klondike-draw3 "$1"
tour metro "$2"
patience report "$out"/*/training "$out"/*/evaluation "$out"/*/dataset --out "$out/report.html"

printf '\nOpen %s in a browser. The rollouts are in %s.\n' "$out/report.html" "$out/*/dataset/steps"
