"""Times AfterstateVector on one core, in afterstates for each CPU-second, with lines chosen at random."""

import argparse
import time

import numpy as np

import patience_rl

GAMES = ["klondike", "metro", "klondike-draw3", "klondike-draw1", "vegas-draw1", "vegas-draw3"]


def speed(game: str, games: int, seconds: float) -> float:
    envs, rng = patience_rl.AfterstateVector(game, games, workers=1), np.random.default_rng(0)
    lines = envs.reset(seed=0)
    began, afterstates = time.process_time(), 0
    while time.process_time() - began < seconds:
        lines = envs.step(lines.best(rng.random(len(lines))))[0]
        afterstates += len(lines)
    return afterstates / (time.process_time() - began)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", default=GAMES)
    parser.add_argument("--games", type=int, default=256)
    parser.add_argument("--seconds", type=float, default=1, help="for each figure")
    args = parser.parse_args()
    for game in args.names:
        print(f"{game:16}{speed(game, args.games, args.seconds):12,.0f}")


if __name__ == "__main__":
    main()
