"""Masked PPO in PyTorch, on the features of each legal action.

python masked_ppo.py --game metro --updates 40
"""

import argparse
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

import patience_rl
from patience_rl import Features

GAMES, STEPS, EPOCHS = 512, 32, 1
GAE_LAMBDA, CLIP, ENTROPY, LEARNING_RATE = 0.8, 0.2, 0.01, 3e-3


class Network(nn.Module):
    """Scores each legal action from its own inputs and the position's."""

    def __init__(self, inputs: int, actions: int, width: int = 64) -> None:
        super().__init__()
        self.actions = actions
        self.embed = nn.EmbeddingBag(inputs, width, mode="sum", include_last_offset=True)
        nn.init.normal_(self.embed.weight, std=0.05)
        self.head = nn.Sequential(nn.ReLU(), nn.Linear(width, 32), nn.ReLU(), nn.Linear(32, 2))

    def forward(self, features: Features) -> tuple[Tensor, Tensor]:
        """Returns each action's log-probability, and each position's value."""
        games, actions, inputs, offsets, shared, shared_offsets = map(torch.from_numpy, features)
        position = self.embed(shared, shared_offsets)
        score, value = self.head(self.embed(inputs, offsets) + position[games]).unbind(1)
        # The one place that masks, for acting, learning and evaluating alike.
        log_probs = torch.full((len(position), self.actions), -1e9).index_put((games, actions), score).log_softmax(1)
        weights = log_probs[games, actions].exp().detach()
        return log_probs, torch.zeros(len(position)).index_add(0, games, weights * value)


@torch.no_grad()
def collect(envs: patience_rl.PatienceVectorEnv, network: Network) -> list[dict[str, Any]]:
    """Plays STEPS steps of every game. Each step becomes one minibatch."""
    steps: list[dict[str, Any]] = []
    for _ in range(STEPS):
        features = envs.features()
        log_probs, value = network(features)
        action = torch.multinomial(log_probs.exp(), 1)
        # Only actions=atomic ever truncates, so with these games every end is a termination.
        _, reward, terminated, _, _ = envs.step(action[:, 0].numpy())
        steps.append({"features": features, "action": action, "log_prob": log_probs.gather(1, action)[:, 0]})
        steps[-1].update(value=value, reward=torch.from_numpy(reward), goes_on=torch.from_numpy(~terminated))

    advantage, next_value = torch.zeros(GAMES), network(envs.features())[1]
    for step in reversed(steps):
        advantage = step["reward"] + step["goes_on"] * (next_value + GAE_LAMBDA * advantage) - step["value"]
        step["advantage"], next_value = advantage, step["value"]
    return steps


def ppo_loss(network: Network, step: dict[str, Any]) -> Any:
    log_probs, value = network(step["features"])
    ratio = (log_probs.gather(1, step["action"])[:, 0] - step["log_prob"]).exp()
    advantage = (step["advantage"] - step["advantage"].mean()) / (step["advantage"].std() + 1e-8)
    gain = torch.min(ratio * advantage, ratio.clamp(1 - CLIP, 1 + CLIP) * advantage)
    value_error = (value - step["value"] - step["advantage"]).square()
    entropy = -(log_probs.exp() * log_probs).sum(1)
    return (4 * value_error - gain - ENTROPY * entropy).mean()


def train(game: str, updates: int, seed: int) -> Network:
    torch.manual_seed(seed)
    envs = patience_rl.PatienceVectorEnv(game, GAMES, autoreset_mode="SameStep", illegal_action="raise", workers=1)
    envs.reset(seed=seed)
    network = Network(next(iter(envs.feature_sets.values())), envs.game_spec["actions"])
    optimizer = torch.optim.Adam(network.parameters(), LEARNING_RATE)
    for update in range(updates):
        optimizer.param_groups[0]["lr"] = LEARNING_RATE * (1 - update / updates)
        steps = collect(envs, network)
        for _ in range(EPOCHS):
            for i in torch.randperm(STEPS).tolist():
                optimizer.zero_grad()
                ppo_loss(network, steps[i]).backward()
                nn.utils.clip_grad_norm_(network.parameters(), 1.0)
                optimizer.step()
    return network


def main() -> None:
    parser = argparse.ArgumentParser(description="Masked PPO on the features of each legal action.")
    parser.add_argument("--game", default="metro", choices=["metro", "klondike", "klondike-draw1", "klondike-draw3"])
    parser.add_argument("--updates", type=int, default=40, help=f"rounds of {GAMES * STEPS} steps")
    parser.add_argument("--seed", type=int, default=0)
    args = parser.parse_args()
    torch.set_num_threads(1)  # The batches are too small to share.
    network = train(args.game, args.updates, args.seed)

    @torch.no_grad()
    def policy(observations: object, masks: object, features: Features) -> Any:
        return np.asarray(network(features)[0].argmax(1))

    report = patience_rl.evaluate(policy, args.game, ["random", "heuristic"], episodes=2000, features=True, name="ppo")
    for score in report["agents"]:
        low, high = score["ci95"]
        print(
            f"{score['agent']:10} {score['win_rate']:.1%} ({low:.1%} to {high:.1%}) of {score['episodes']} test deals"
        )


if __name__ == "__main__":
    main()
