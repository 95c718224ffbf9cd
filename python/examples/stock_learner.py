"""Stable-Baselines3's default network on a -v2 id, with the plain reward and no wrapper.

python stock_learner.py patience/KlondikeDraw3-v2 --seeds 3
"""

import argparse
import time
from typing import Any

from sb3_contrib import MaskablePPO
from stable_baselines3 import PPO

import patience_rl
from patience_rl.sb3 import make_vec_env

BATCHED = {"n_steps": 64, "batch_size": 512, "n_epochs": 2, "learning_rate": 1e-3}


def train_and_judge(args: argparse.Namespace, seed: int) -> None:
    began = time.process_time()
    envs, settings = make_vec_env(args.id, 8 if args.defaults else 128), {} if args.defaults else BATCHED
    learner: Any = PPO if args.no_mask else MaskablePPO
    model = learner("MlpPolicy", envs, seed=seed, **settings).learn(args.steps)
    seconds = time.process_time() - began

    def policy(observations: Any, masks: Any) -> Any:
        return model.predict(observations, deterministic=True, **({} if args.no_mask else {"action_masks": masks}))[0]

    score = patience_rl.evaluate(policy, args.id, [], episodes=args.episodes)["agents"][0]
    low, high = score["ci95"]
    print(f"seed{seed} {score['win_rate']:.2%} ({low:.1%} to {high:.1%}) after {seconds:.0f} CPU-seconds", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("id")
    parser.add_argument("--defaults", action="store_true", help="8 games, and no setting changed")
    parser.add_argument("--no-mask", action="store_true", help="PPO in place of MaskablePPO")
    parser.add_argument("--steps", type=int, default=1_000_000)
    parser.add_argument("--episodes", type=int, default=4000, help="test deals to judge it on")
    parser.add_argument("--seeds", type=int, default=1, help="how many times to train")
    args = parser.parse_args()
    for seed in range(args.seeds):
        train_and_judge(args, seed)


if __name__ == "__main__":
    main()
