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

# Shows a command, and keeps what it prints in the file $1.
step() {
	printed=$1
	shift
	printf '$ patience %s\n' "$*" >&2
	bin/patience "$@" >"$printed"
}

# tour GAME TIME VALIDATION_DEALS
tour() {
	dir=$out/$1
	mkdir "$dir"
	run=$dir/td-$2
	policy=$run/policy.safetensors:label=td-$2
	step "$dir/training.txt" train td --game "$1" --time "$2" --eval-every 200k --eval-episodes "$3" --out "$run"
	step "$dir/evaluation.txt" eval --game "$1" --agent "$policy" --agent heuristic --agent random --episodes "$episodes" --agreement --out "$dir/evaluation"
	step "$dir/dataset.txt" export --game "$1" --agent "$policy" --episodes "$episodes" --out "$dir/dataset"
	step /dev/null verify "$dir/dataset"
}

tour klondike "$1" 5000
tour metro "$2" 5000
step /dev/null report "$out" --out "$out/report.html"

for game in klondike metro; do
	printf '\nTrained %s\n' "$(head -n 1 "$out/$game/training.txt")"
	# The heading, and the table of win rates.
	sed -n '1p; 3,6p' "$out/$game/evaluation.txt"
done
cat <<END

Report    $out/report.html (open it in a browser)
Policies  $out/*/td-*/policy.safetensors
Datasets  $out/*/dataset
Next      docs/start.md
END
