"""Plans by rollouts: tries each legal action on the same resampled tables, and lets a policy play each of them out."""

import argparse
import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

import patience_rl


def plan(games: patience_rl.PatienceVectorEnv, masks: NDArray[np.bool_], policy: str, samples: int, seed: int) -> Any:
    """Returns the action that wins most often in each game. The policy's own wins a tie."""
    scores = np.zeros(masks.shape)
    scores[np.arange(len(masks)), games.agent_actions(policy)] = 0.5
    game, action = np.nonzero(masks & (masks.sum(axis=1, keepdims=True) > 1))
    if game.size:
        # A game that is forked once for each of its actions gets the same tables each time.
        fork, _ = games.fork(samples, seed=seed, games=game)
        _, _, ended, _, info = fork.step(np.repeat(action, samples))
        while not ended.all():
            _, _, ended, _, info = fork.step(fork.agent_actions(policy))
        scores[game, action] += info["won"].reshape(-1, samples).sum(axis=1)
    return scores.argmax(axis=1)


def play(game: str, episodes: int, policy: str, samples: int) -> NDArray[np.bool_]:
    """Returns which test deals were won: by the planner, or for no samples by the policy alone."""
    games = patience_rl.PatienceVectorEnv(game, episodes, split="test", start=0, autoreset_mode="Disabled")
    _, info = games.reset()
    ended, step = np.zeros(episodes, np.bool_), 0
    while not ended.all():
        masks, step = info["action_mask"] & ~ended[:, None], step + 1
        actions = plan(games, masks, policy, samples, seed=step) if samples else games.agent_actions(policy)
        _, _, ended, _, info = games.step(actions[~ended], games=~ended)
    return np.asarray(info["won"])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--game", default="klondike-draw3")
    parser.add_argument("--policy", default="heuristic")
    parser.add_argument("--episodes", type=int, default=200)
    parser.add_argument("--samples", type=int, default=32)
    given = parser.parse_args()
    alone, planned = (play(given.game, given.episodes, given.policy, samples) for samples in (0, given.samples))
    print(f"policy   {alone.mean():.1%}\nplanner  {planned.mean():.1%}")
    # McNemar's exact test: with no real difference, a deal that only one of them won would go to either alike.
    gained, lost = int((planned & ~alone).sum()), int((alone & ~planned).sum())
    tail = sum(math.comb(gained + lost, k) for k in range(min(gained, lost) + 1)) / 2 ** (gained + lost)
    print(f"the planner alone won {gained} deals, and the policy alone {lost}: p = {min(2 * tail, 1):.2g}")


if __name__ == "__main__":
    main()
