"""Learns what afterstates are worth, by TD(lambda), in any of the games. It then plays the line that is worth most."""

import argparse
import time

import torch
from torch import Tensor, nn

import patience_rl

GAMES, STEPS, MINIBATCH, LAMBDA, RATE, WIDTH = 256, 16, 512, 0.7, 0.006, 32


class Value(nn.Module):
    """Adds up a row of weights for each of an item's facts, and after a ReLU adds up the items."""

    def __init__(self, rows: int) -> None:
        super().__init__()
        self.rows = nn.EmbeddingBag(rows, WIDTH, mode="sum")
        nn.init.normal_(self.rows.weight, std=0.05)
        self.head = nn.Sequential(nn.Linear(WIDTH, WIDTH), nn.ReLU(), nn.Linear(WIDTH, 1), nn.Sigmoid())

    def forward(self, inputs: Tensor) -> Tensor:
        items = self.rows(inputs.flatten(0, 1)).relu().unflatten(0, (-1, inputs.shape[1]))
        value: Tensor = self.head(0.2 * items.sum(1))
        return value.squeeze(1)


def train(game: str, seconds: float, device: str) -> Value:
    envs = patience_rl.AfterstateVector(game, GAMES, positions_listed=40)
    value, lines, began = Value(envs.rows).to(device), envs.reset(seed=0), time.process_time()
    optimiser = torch.optim.AdamW(value.parameters(), RATE, fused=True)
    while (done := (time.process_time() - began) / seconds) < 1:
        played = []
        for _ in range(STEPS + 1):
            inputs = torch.from_numpy(lines.inputs).to(device)
            with torch.no_grad():
                scores = lines.rewards + value(inputs).cpu().numpy() * ~lines.final
            best = lines.best(scores)
            afterstates, score, final = inputs[best], scores[best], lines.final[best]
            lines, rewards, ended, _ = envs.step(best)
            played.append((afterstates, score, final, rewards, ended))
        # An afterstate's target mixes the score of the next line with what followed that one.
        samples, worth = [], played[-1][1]
        for afterstates, score, final, rewards, ended in reversed(played[:-1]):
            target = worth * ~ended
            samples.append((afterstates[~final], torch.from_numpy(target[~final]).to(device)))
            worth = score + LAMBDA * (rewards + target - score)
        afterstates, targets = map(torch.cat, zip(*samples, strict=True))
        optimiser.param_groups[0]["lr"] = RATE * (1 - done)
        for batch in torch.randperm(len(targets)).tensor_split(len(targets) // MINIBATCH):
            optimiser.zero_grad()
            loss = nn.functional.binary_cross_entropy(value(afterstates[batch]), targets[batch].clamp(0, 1))
            loss.backward()  # type: ignore[no-untyped-call]
            optimiser.step()
    return value


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--game", default="metro")
    parser.add_argument("--seconds", type=float, default=300, help="of CPU time, to train for")
    parser.add_argument("--episodes", type=int, default=10_000)
    parser.add_argument("--device", default="cpu")
    given = parser.parse_args()
    torch.manual_seed(0)
    value = train(given.game, given.seconds, given.device)
    for score in patience_rl.evaluate(value, given.game, afterstates=True, episodes=given.episodes)["agents"]:
        print(f"{score['agent']} wins {score['win_rate']:.2%} ({score['ci95'][0]:.2%} to {score['ci95'][1]:.2%})")


if __name__ == "__main__":
    main()
