"""Masked PPO in PyTorch, with CardNet on the planes.

python masked_ppo.py --game klondike-draw3 --minutes 4
"""

import argparse
import sys
import time
from typing import Any

import numpy as np
import torch
from torch import Tensor

import patience_rl
from patience_rl.torch import CardNet

GAMES, STEPS, MINIBATCH = 256, 32, 256
GAE_LAMBDA, CLIP, ENTROPY, LEARNING_RATE = 0.88, 0.2, 0.02, 6e-3


@torch.no_grad()
def collect(envs: patience_rl.PatienceVectorEnv, network: CardNet, now: dict[str, Any]) -> dict[str, Tensor]:
    """Plays STEPS steps of every game from the observation now, which it keeps up to date."""
    steps: list[dict[str, Tensor]] = []
    for _ in range(STEPS):
        step = {key: torch.from_numpy(array) for key, array in now.items()}
        logits, step["value"] = network(step["observation"], step["action_mask"])
        policy = torch.distributions.Categorical(logits=logits, validate_args=False)
        step["action"] = torch.multinomial(policy.probs, 1)[:, 0]
        step["log_prob"] = policy.logits.gather(1, step["action"][:, None])[:, 0]
        # Only actions=atomic ever truncates, so with these games every end is a termination.
        after, reward, terminated, _, info = envs.step(step["action"].numpy())
        now.update(after)
        outcome = {"reward": reward, "goes_on": ~terminated, "won": info["won"]}
        steps.append(step | {key: torch.from_numpy(array) for key, array in outcome.items()})

    advantage, next_value = torch.zeros(GAMES), network(now["observation"])[1]
    for step in reversed(steps):
        advantage = step["reward"] + step["goes_on"] * (next_value + GAE_LAMBDA * advantage) - step["value"]
        step["advantage"], next_value = advantage, step["value"]
    return {key: torch.cat([step[key] for step in steps]) for key in steps[0]}


def ppo_loss(network: CardNet, batch: dict[str, Tensor]) -> Any:
    logits, value = network(batch["observation"], batch["action_mask"])
    log_probs = logits.log_softmax(1)
    ratio = (log_probs.gather(1, batch["action"][:, None])[:, 0] - batch["log_prob"]).exp()
    advantage = (batch["advantage"] - batch["advantage"].mean()) / (batch["advantage"].std() + 1e-8)
    gain = torch.min(ratio * advantage, ratio.clamp(1 - CLIP, 1 + CLIP) * advantage)
    value_error = (value - batch["value"] - batch["advantage"]).square()
    entropy = -(log_probs.exp() * log_probs).sum(1)
    return (4 * value_error - gain - ENTROPY * entropy).mean()


def train(game: str, updates: int | None, minutes: float, seed: int) -> CardNet:
    torch.manual_seed(seed)
    # A reward for each card placed teaches sooner than one for the win.
    options: dict[str, Any] = {"observation": "planes", "reward": "cards", "mask_in_observation": True, "workers": 1}
    envs = patience_rl.PatienceVectorEnv(game, GAMES, autoreset_mode="SameStep", **options)
    now, _ = envs.reset(seed=seed)
    network = CardNet(envs, width=16, layers=1)  # smaller than the default, for twice the steps a second
    optimizer = torch.optim.Adam(network.parameters(), LEARNING_RATE)
    began, update = time.monotonic(), 0
    while (done := update / updates if updates else (time.monotonic() - began) / 60 / minutes) < 1:
        optimizer.param_groups[0]["lr"] = LEARNING_RATE * (1 - done)
        rollout = collect(envs, network, now)
        for rows in torch.randperm(GAMES * STEPS).chunk(GAMES * STEPS // MINIBATCH):
            optimizer.zero_grad()
            ppo_loss(network, {key: tensor[rows] for key, tensor in rollout.items()}).backward()
            torch.nn.utils.clip_grad_norm_(network.parameters(), 1.0)
            optimizer.step()
        update += 1
        print(f"update {update}: won {rollout['won'].sum()} of {(~rollout['goes_on']).sum()} games", file=sys.stderr)
    print(f"trained for {update * GAMES * STEPS} steps")
    return network


def main() -> None:
    parser = argparse.ArgumentParser(description="Masked PPO with CardNet on the planes.")
    parser.add_argument("--game", default="metro", choices=["metro", "klondike", "klondike-draw1", "klondike-draw3"])
    parser.add_argument("--minutes", type=float, default=4, help="how long to train")
    parser.add_argument("--updates", type=int, help=f"rounds of {GAMES * STEPS} steps, in place of a time")
    parser.add_argument("--episodes", type=int, default=2000, help="test deals to judge it on")
    parser.add_argument("--seed", type=int, default=0)
    args = parser.parse_args()
    network = train(args.game, args.updates, args.minutes, args.seed)

    @torch.no_grad()
    def policy(observations: object, masks: object) -> Any:
        return np.asarray(network(observations, masks)[0].argmax(1))

    agents = ["random", "heuristic"]
    report = patience_rl.evaluate(
        policy, args.game, agents, episodes=args.episodes, name="ppo", batch_size=256, observation="planes"
    )
    for score in report["agents"]:
        low, high = score["ci95"]
        print(
            f"{score['agent']:10} {score['win_rate']:.1%} ({low:.1%} to {high:.1%}) of {score['episodes']} test deals"
        )


if __name__ == "__main__":
    main()
