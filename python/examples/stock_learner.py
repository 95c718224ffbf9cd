"""Stable-Baselines3's default network on a -v2 id, with no wrapper, beside the heuristic.

python stock_learner.py patience/Klondike-v2 --reward cards --seeds 3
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
    rules: dict[str, Any] = {"reward": args.reward} if args.reward else {}
    envs = make_vec_env(args.id, 8 if args.defaults else 128, **rules)
    settings = {} if args.defaults else BATCHED
    learner: Any = PPO if args.no_mask else MaskablePPO
    model = learner("MlpPolicy", envs, seed=seed, **settings).learn(args.steps)
    seconds = time.process_time() - began

    def policy(observations: Any, masks: Any) -> Any:
        return model.predict(observations, deterministic=True, **({} if args.no_mask else {"action_masks": masks}))[0]

    print(f"seed {seed}, after {seconds:.0f} CPU-seconds")
    for score in patience_rl.evaluate(policy, args.id, name="learner", episodes=args.episodes, **rules)["agents"]:
        wins = "{:.2%} ({:.2%} to {:.2%})".format(score["win_rate"], *score["ci95"])
        cards = "{:.2f} ({:.2f} to {:.2f})".format(score["mean_cards"], *score["cards_ci95"])
        print(f"  {score['agent']} wins {wins}, and places {cards} cards", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("id")
    parser.add_argument("--reward", choices=["win", "cards"], help="one pass needs cards")
    parser.add_argument("--defaults", action="store_true", help="8 games, and no setting changed")
    parser.add_argument("--no-mask", action="store_true", help="PPO in place of MaskablePPO")
    parser.add_argument("--steps", type=int, default=1_000_000)
    parser.add_argument("--episodes", type=int, default=10_000, help="test deals to judge it on")
    parser.add_argument("--seeds", type=int, default=1, help="how many times to train")
    args = parser.parse_args()
    for seed in range(args.seeds):
        train_and_judge(args, seed)


if __name__ == "__main__":
    main()
