"""Plans by rollouts: tries each legal action on the same resampled tables, and lets a policy play each of them out."""

import argparse
from typing import Any

import numpy as np
from numpy.typing import NDArray

import patience_rl


def plan(games: patience_rl.PatienceVectorEnv, masks: NDArray[np.bool_], policy: str, samples: int) -> Any:
    """Returns the action that wins most often in each game. The policy's own wins a tie."""
    scores = np.zeros(masks.shape)
    scores[np.arange(len(masks)), games.agent_actions(policy)] = 0.5
    game, action = np.nonzero(masks & (masks.sum(axis=1, keepdims=True) > 1))
    if game.size:
        # A game that is forked once for each of its actions gets the same tables each time.
        fork, _ = games.fork(samples, seed=0, games=game)
        _, _, ended, _, info = fork.step(np.repeat(action, samples))
        while not ended.all():
            _, _, ended, _, info = fork.step(fork.agent_actions(policy))
        scores[game, action] += info["won"].reshape(-1, samples).sum(axis=1)
    return scores.argmax(axis=1)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--game", default="klondike-draw3")
    parser.add_argument("--policy", default="heuristic")
    parser.add_argument("--episodes", type=int, default=200)
    parser.add_argument("--samples", type=int, default=32)
    given = parser.parse_args()
    result = patience_rl.evaluate(
        lambda _, masks, games: plan(games, masks, given.policy, given.samples),
        given.game,
        [given.policy],
        name="planner",
        planner=True,
        episodes=given.episodes,
    )
    for score in result["agents"]:
        print(f"{score['agent']:10} {score['win_rate']:.1%} ({score['ci95'][0]:.1%} to {score['ci95'][1]:.1%})")
    print(f"p = {result['pairs'][0]['p_value']:.2g}")


if __name__ == "__main__":
    main()
