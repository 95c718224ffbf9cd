"""Evaluates a Python policy beside the built-in agents. The statistics are the Go code's."""

import os
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from patience_rl._deals import DealList, Deals
from patience_rl._engine import Engine, game_name


def evaluate(
    policy: Callable[..., ArrayLike],
    game: str,
    agents: Sequence[str | os.PathLike[str]] = ("heuristic",),
    *,
    episodes: int | None = None,
    split: str | None = None,
    start: int = 0,
    deals: DealList | None = None,
    seed: int = 0,
    name: str = "python",
    features: bool | str = False,
    illegal_action: str = "raise",
    batch_size: int = 1024,
    workers: int = 0,
    **rules: object,
) -> dict[str, Any]:
    """Plays every deal to its end with the policy and each agent, and returns what ``patience eval --json`` prints.

    ``policy(observations, masks)`` gets a row for each unfinished game, and returns an action for each. With
    ``features`` (True, or a set's name) it gets their :class:`Features` as a third argument.

    The deals are 1,000 of the test split, or all of a list, unless the arguments say otherwise. ``seed`` seeds the
    built-in agents. With ``illegal_action="lose"`` an illegal action is a loss, counted as "abandoned".
    """
    if illegal_action == "ignore":
        raise ValueError('with illegal_action="ignore" a game may never end; choose "raise", "lose" or "replace"')
    if episodes is not None and episodes < 1:
        raise ValueError(f"episodes is {episodes}, want 1 or more")
    names = [os.fspath(agent) for agent in ([agents] if isinstance(agents, str) else agents)]
    engine = Engine(
        game_name(game, rules), min(batch_size, episodes or batch_size), workers, "disabled", illegal_action
    )
    # The engine is closed first, which stops its work after a Ctrl-C; a call on this thread would hold that back.
    with ThreadPoolExecutor(1) as thread, closing(engine):
        engine.load_agents(names)
        chosen = Deals("test").changed(engine, {"split": split, "start": start, "deals": deals})
        engine.deal(chosen.choice(np.random.default_rng()))
        count = _count(chosen, episodes)
        for done in range(0, count, engine.games):
            games = min(engine.games, count - done)
            _play(engine, games, policy, features)
            engine.request("record", count=games)
            engine.restart(np.ones(engine.games, np.bool_))
        return dict(thread.submit(engine.ask, "compare", name=name, agents=names, seed=seed).result())


def _count(deals: Deals, episodes: int | None) -> int:
    if deals.listed is None:
        return episodes or 1000
    left = len(deals.listed) - (deals.start or 0)
    if episodes is not None and episodes > left:
        raise ValueError(f"episodes is {episodes}, but the list has only {left} deals from start on")
    return episodes or left


def _play(engine: Engine, games: int, policy: Callable[..., ArrayLike], features: bool | str) -> None:
    """Lets the policy play the first few games to their ends."""
    while (rows := np.flatnonzero(~(engine.terminated | engine.truncated)[:games])).size:
        inputs: list[object] = [engine.observations[rows], engine.masks[rows]]
        if features:
            inputs.append(engine.features(None if features is True else features).of_games(rows))
        chosen = np.asarray(policy(*inputs))
        if chosen.shape != rows.shape or chosen.dtype.kind not in "iu":
            raise ValueError(
                f"the policy returned {chosen.dtype} of shape {chosen.shape}, want integers of {rows.shape}"
            )
        actions = np.zeros(engine.games, np.int64)
        # Games past the last deal count for nothing, but still need a legal action.
        actions[games:], actions[rows] = engine.masks[games:].argmax(1), chosen
        engine.step(actions)
