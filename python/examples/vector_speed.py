"""Times the native vector for each id and encoding, in millions of random steps a second.

python vector_speed.py --games 256 16384 --workers 1
"""

import argparse
import itertools
import time
from typing import Any

import gymnasium as gym
import numpy as np

import patience_rl  # noqa: F401

FORMS: dict[str, dict[str, Any]] = {"float32": {}, "copy=False": {"copy": False}, "uint8": {"dtype": "uint8"}}


def speed(env_id: str, games: int, seconds: float, workers: int, **options: Any) -> float:
    """One worker is timed by the CPU, and more by the wall clock."""
    envs = gym.make_vec(env_id, games, workers=workers, autoreset_mode="SameStep", illegal_action="replace", **options)
    envs.reset(seed=0)
    envs.action_space.seed(0)
    actions = itertools.cycle([np.asarray(envs.action_space.sample()) for _ in range(61)])
    for _ in range(4):  # the first steps fill fresh memory
        envs.step(next(actions))
    clock = time.process_time if workers == 1 else time.perf_counter
    began, steps = clock(), 0
    while clock() - began < seconds:
        envs.step(next(actions))
        steps += games
    return steps / (clock() - began) / 1e6


def main() -> None:
    ids = [name for name in gym.registry if name.startswith("patience/") and name.endswith("-v2")]
    parser = argparse.ArgumentParser(description="Millions of steps a second through Python's vector.")
    parser.add_argument("ids", nargs="*", default=ids)
    parser.add_argument("--games", type=int, nargs="+", default=[256, 16384])
    parser.add_argument("--workers", type=int, default=1, help="0 for all cores")
    parser.add_argument("--seconds", type=float, default=0.5, help="for each figure")
    args = parser.parse_args()
    print(f"{'ID':28}{'ENCODING':10}{'GAMES':>6}", *(f"{name:>11}" for name in FORMS))
    for env_id, encoding, games in itertools.product(args.ids, ("moves", "cells", "planes"), args.games):
        rates = [speed(env_id, games, args.seconds, args.workers, observation=encoding, **f) for f in FORMS.values()]
        print(f"{env_id:28}{encoding:10}{games:6}", *(f"{rate:10.2f}M" for rate in rates))


if __name__ == "__main__":
    main()
