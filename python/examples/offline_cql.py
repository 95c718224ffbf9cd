"""Masked conservative Q-learning (Kumar et al., 2020) on a mixture of datasets, with CardNet as the Q-function.

game=metro:observation=planes
patience export --game $game --agent random --episodes 5000 --out planes/random
patience export --game $game --agent heuristic:epsilon=0.3 --start 5000 --episodes 5000 --out planes/medium
python offline_cql.py planes/random planes/medium
"""

import argparse
import copy
import itertools
from typing import Any

import numpy as np
import torch
from torch import Tensor

import patience_rl
from patience_rl.datasets import Dataset
from patience_rl.torch import CardNet

BATCH, LEARNING_RATE, TARGET_EVERY = 256, 3e-3, 50
# A win comes 60 steps after a game's first, so a share of each target is the return that really followed.
RETURN_SHARE = 0.2
# Actions' values differ by a few hundredths, so the conservative term looks at them on that scale.
TEMPERATURE = 0.05
KEYS = ["observations", "masks", "actions", "rewards", "terminated", "next_observations", "next_masks", "returns"]


def q_values(network: CardNet, observations: Any, masks: Any) -> Tensor:
    """Adds each action's lead over the best one to the position's value. An illegal action's is very low."""
    logits, value = network(observations, masks)
    q: Tensor = value[:, None] + TEMPERATURE * (logits - logits.amax(1, keepdim=True))
    return q


def cql_loss(network: CardNet, target_network: CardNet, batch: dict[str, Tensor], conservatism: float) -> Any:
    with torch.no_grad():
        best_next = q_values(target_network, batch["next_observations"], batch["next_masks"]).amax(1)
        target = torch.lerp(batch["rewards"] + best_next * ~batch["terminated"], batch["returns"], RETURN_SHARE)
    q = q_values(network, batch["observations"], batch["masks"])
    taken = q.gather(1, batch["actions"][:, None])[:, 0]
    # This lowers the values of the legal actions that the data does not take.
    unsupported = TEMPERATURE * (q / TEMPERATURE).logsumexp(1) - taken
    return ((taken - target).square() + conservatism * unsupported).mean()


def train(data: Dataset, updates: int, conservatism: float, seed: int) -> CardNet:
    torch.manual_seed(seed)
    network = CardNet(data.game)
    optimizer = torch.optim.Adam(network.parameters(), LEARNING_RATE)
    batches = (
        b for epoch in itertools.count() for b in data.batches(BATCH, keys=KEYS, shuffle=True, seed=seed + epoch)
    )
    for update, batch in enumerate(itertools.islice(batches, updates)):
        if update % TARGET_EVERY == 0:
            target_network = copy.deepcopy(network)
        optimizer.param_groups[0]["lr"] = LEARNING_RATE * (1 - update / updates)
        optimizer.zero_grad()
        tensors = {key: torch.from_numpy(array) for key, array in batch.items()}
        cql_loss(network, target_network, tensors, conservatism).backward()
        optimizer.step()
    return network


def main() -> None:
    parser = argparse.ArgumentParser(description="Masked conservative Q-learning on datasets, read as planes.")
    parser.add_argument("datasets", nargs="+", help="folders from patience export")
    parser.add_argument("--updates", type=int, default=1000, help=f"steps of the optimiser, on {BATCH} rows each")
    parser.add_argument("--conservatism", type=float, default=0.2)
    parser.add_argument("--episodes", type=int, default=2000, help="test deals to judge it on")
    parser.add_argument("--seed", type=int, default=0)
    args = parser.parse_args()
    data = Dataset(args.datasets, observation="planes")
    network = train(data, args.updates, args.conservatism, args.seed)

    @torch.no_grad()
    def policy(observations: object, masks: object) -> Any:
        return np.asarray(network(observations, masks)[0].argmax(1))

    score = patience_rl.evaluate(policy, data.game, [], episodes=args.episodes, batch_size=BATCH)["agents"][0]
    low, high = score["ci95"]
    print(f"data  {data.win_rate:.1%} of its own games")
    print(f"cql   {score['win_rate']:.1%} ({low:.1%} to {high:.1%}) of {score['episodes']} test deals")


if __name__ == "__main__":
    main()
