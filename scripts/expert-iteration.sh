#!/bin/sh
# Expert iteration: search plays with the policy, the policy learns from the
# search, and PPO polishes it for the next round. Run it again to go on from
# where it stopped.
#
#   scripts/expert-iteration.sh GAME DIR [ROUNDS]
#
# GAMES     games that search plays in a round
# STEPS     steps of PPO, at the start and in each round
# SEARCH    the search agent and its options
# INIT      a policy to start from, instead of a first run of PPO
# EPISODES  validation deals of the closing table
set -eu

if [ $# -lt 2 ] || [ $# -gt 3 ]; then
	echo "usage: $0 GAME DIR [ROUNDS]" >&2
	exit 2
fi
game=$1 dir=$2 rounds=${3:-3}
patience=${PATIENCE:-$(dirname "$0")/../bin/patience}
games=${GAMES:-2000} steps=${STEPS:-5M} search=${SEARCH:-search} policy=${INIT:-}

for count in "$rounds" "$games"; do
	case $count in
	'' | 0* | *[!0-9]*)
		echo "$0: ROUNDS and GAMES must be whole numbers above 0, not \"$count\"" >&2
		exit 2
		;;
	esac
done
case $search in
*:*) search=$search, ;;
*) search=$search: ;;
esac

if [ -z "$policy" ]; then
	"$patience" train ppo --game "$game" --steps "$steps" --out "$dir/start" --resume
	policy=$dir/start/policy.safetensors
fi

set -- --agent "$policy"
for round in $(seq "$rounds"); do
	echo "round $round of $rounds" >&2
	here=$dir/round-$round
	"$patience" export --game "$game" --agent "${search}policy=$policy" \
		--start $(((round - 1) * games)) --episodes "$games" --out "$here/games" --resume
	# Low rates, so that a few thousand games add to what the policy knows rather than replace it.
	"$patience" train bc --data "$here/games" --init "$policy" --learning-rate 2e-4 --out "$here/bc" --resume
	"$patience" train ppo --game "$game" --init "$here/bc/policy.safetensors" --learning-rate 1e-3 \
		--steps "$steps" --seed "$round" --out "$here/ppo" --resume
	policy=$here/ppo/policy.safetensors
	set -- "$@" --agent "$here/bc/policy.safetensors" --agent "$policy"
done
"$patience" eval --game "$game" --split validation --episodes "${EPISODES:-10000}" "$@"
