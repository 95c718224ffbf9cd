#!/bin/sh
# Compares advise's chances, or cards, with the games that follow its advice: calibration.sh GAME POSITIONS DIR
# A position is a random step of the policy's game on a test deal. Its hidden cards are
# drawn afresh, as they have decided the game's length, and so which step was taken.
set -eu

game=$1 count=$2 dir=$3
mkdir -p "$dir"
patience positions --game "$game" --split test --episodes "$count" --after 0 --seen >"$dir/positions.txt"
patience advise --game "$game" --positions "$dir/positions.txt" --json >"$dir/advice.jsonl"
patience eval --game "$game" --positions "$dir/positions.txt" --agent search --seed 1 --trace "$dir/games.jsonl" --force >&2
# Where wins are rare, one draw of the cards says little. The quick player can afford many.
patience eval --game "$game" --positions "$dir/positions.txt" --agent value --repeats 15 >&2
paste "$dir/advice.jsonl" "$dir/games.jsonl" | awk '
	match($0, /"cards":[^,]*/) {
		cards += substr($0, RSTART + 8, RLENGTH - 8)
		next
	}
	match($0, /"chance":[^,]*/) {
		chance = substr($0, RSTART + 9, RLENGTH - 9)
		third = int(2.9999 * chance)
		n[third]++; said[third] += chance; won[third] += /"won":true/
	}
	END {
		if (cards) printf "said %.2f cards a game; the tables above have those placed\n", cards / NR
		for (i = 0; i < 3; i++) if (n[i]) printf "chances from %d/3: %d positions, said %.1f%%, won %.1f%%\n", i, n[i], 100 * said[i] / n[i], 100 * won[i] / n[i]
	}'
