"""Many games that are played a line at a time, by the values of the lines' afterstates."""

import operator
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from patience_rl import _library
from patience_rl._buffers import Arrays, Pool, address_of
from patience_rl._deals import DealList, Deals
from patience_rl._engine import Engine
from patience_rl._games import game_name, rules_of


@dataclass(frozen=True)
class Lines:
    """The lines of some positions. A line is a sequence of actions that ends just before a new card shows."""

    #: int32, lines x items x facts: each line's afterstate, as rows of an embedding table. Row 0 is padding.
    inputs: NDArray[np.int32]
    #: Each line's game, in ascending order. Every game has a line.
    games: NDArray[np.int32]
    #: The reward earned along each line, and whether it ends the game. A final line's inputs are all padding.
    rewards: NDArray[np.float32]
    final: NDArray[np.bool_]

    def __len__(self) -> int:
        return len(self.games)

    def best(self, scores: ArrayLike) -> NDArray[np.int64]:
        """Returns, for each game, the index of its line with the highest score: the first if several tie."""
        given = np.asarray(scores)
        if given.shape != self.games.shape or np.isnan(given).any():
            raise ValueError(f"the scores have shape {given.shape}, want {self.games.shape} and no NaN: one a line")
        starts = np.flatnonzero(np.diff(self.games, prepend=-1))
        highest = np.flatnonzero(given == np.maximum.reduceat(given, starts)[self.games])
        return highest[np.searchsorted(highest, starts)]


@dataclass(frozen=True)
class Outcomes:
    """What may follow some lines. Each array has a row for each outcome."""

    #: The place of its line among the choices, in ascending order. A final line has no outcome.
    choices: NDArray[np.int32]
    #: The numbers of the cards that show, the top one first, and then -1. Those under the top one are sampled.
    cards: NDArray[np.int32]
    probabilities: NDArray[np.float64]
    #: The lines that follow. Their ``games`` are the outcomes' indices.
    lines: Lines


class _LineBuffers:
    """The arrays of a patience_lines, which grow as they need to."""

    def __init__(self, shape: tuple[int, int], copy: bool, of_outcomes: bool) -> None:
        self._shape, self._copy = shape, copy
        self._lines = _library.Lines(size=shape[0] * shape[1], of_outcomes=of_outcomes)
        self._grow(1)

    def _grow(self, room: int) -> None:
        def make() -> Arrays:
            kinds: dict[str, type[np.generic]] = {"games": np.int32, "rewards": np.float32, "is_final": np.bool_}
            rows = {name: np.empty(room, kind) for name, kind in kinds.items()}
            return {"inputs": np.empty((room, *self._shape), np.int32), **rows}

        self._lines.room, self._pool = room, Pool(make)
        self._only = None if self._copy else self._pool.take()

    def fill(self, engine: Engine, choices: NDArray[np.int64] | None = None) -> Lines:
        arrays, addresses = self._only or self._pool.take()
        for name, address in addresses.items():
            setattr(self._lines, name, address)
        engine.list_lines(None if choices is None else address_of(choices), self._lines)
        if (count := self._lines.count) > self._lines.room:
            self._grow(count + count // 2)
            return self.fill(engine)
        return Lines(*(arrays[name][:count] for name in ("inputs", "games", "rewards", "is_final")))


class AfterstateVector:
    """Of n games, the i-th plays deals start+i, start+i+n and so on. One that ends is dealt again in the same step.

    Args:
        game: a preset or a Gymnasium id, with progress actions and hidden cards.
        positions_listed: how many positions are visited in search of each game's lines. ``value`` visits 2,000.
        max_lines: the most lines that a game keeps, the shortest first.

    The other arguments are those of :class:`PatienceVectorEnv`. ``rows`` counts the rows that an embedding table needs,
    ``items`` and ``facts`` give the shape of a line's inputs, and ``input_set`` says what each fact means.
    """

    def __init__(
        self,
        game: str,
        num_envs: int = 1,
        *,
        positions_listed: int = 100,
        max_lines: int = 64,
        workers: int = 0,
        copy: bool = True,
        split: str | None = None,
        start: int | None = None,
        episodes: int | None = None,
        deals: DealList | None = None,
        deal_order: str | None = None,
        positions: DealList | None = None,
        **rules: object,
    ) -> None:
        listing: dict[str, Any] = {"positions": positions_listed, "max_lines": max_lines}
        self._engine = Engine(game_name(rules_of(game), rules), games=num_envs, workers=workers, **listing)
        self.input_set: dict[str, Any] = self._engine.ask("input_set")
        self.game_spec, self.num_envs = self._engine.spec, self._engine.games
        self.rows: int = self.input_set["rows"] + 1
        self.items: int = self.input_set["items"]
        self.facts: int = max(len(group["facts"]) for group in self.input_set["groups"])
        chosen = {"split": split, "start": start, "episodes": episodes, "deals": deals, "deal_order": deal_order}
        self._deals = Deals().changed(self.game_spec["game"], {**chosen, "positions": positions})
        self._now, self._later = (_LineBuffers((self.items, self.facts), copy, later) for later in (False, True))

    def reset(self, *, seed: int | None = None) -> Lines:
        """Deals every game. Unless ``start`` was given, the seed picks the first deal, as a Gymnasium vector's does."""
        deals, rng = self._deals, np.random.default_rng(seed)
        first = deals.pick(rng) if deals.start is None and (seed is not None or deals.count is None) else 0
        with self._engine.turn:
            self._engine.deal(deals.choice(tuple(range(first, first + self.num_envs)), rng, seed))
            return self._now.fill(self._engine)

    def step(self, choices: ArrayLike) -> tuple[Lines, NDArray[np.float32], NDArray[np.bool_], dict[str, Any]]:
        """Plays a line in each game, and shows the next cards. Returns lines, rewards, terminated and info."""
        chosen = _indices(choices)
        if chosen.size != self.num_envs:
            raise ValueError(f"got {chosen.size} choices, want one for each of {self.num_envs} games")
        with self._engine.turn:
            lines, out = self._now.fill(self._engine, chosen), self._engine.out
            return lines, out.rewards.copy(), out.terminated.copy(), {"won": out.won.copy()}

    def outcomes(self, choices: ArrayLike, seed: int = 0) -> Outcomes:
        """Looks past any lines, by their indices, without stepping. The seed draws the lower two of three cards."""
        with self._engine.turn:
            reply = self._engine.request("outcomes", choices=_indices(choices).tolist(), seed=operator.index(seed))
            table = np.frombuffer(reply, np.int32).reshape(-1, 4).copy()
            counts = np.bincount(table[:, 0])
            return Outcomes(table[:, 0], table[:, 1:], 1 / counts[table[:, 0]], self._later.fill(self._engine))

    def deal_numbers(self) -> NDArray[np.int64]:
        """Returns the number of each game's deal. It gives cards away: keep it from the player."""
        return self._engine.deal_numbers()

    def close(self) -> None:
        self._engine.close()


def _indices(choices: ArrayLike) -> NDArray[np.int64]:
    given = np.asarray(choices)
    if given.ndim != 1 or (given.dtype.kind not in "iu" and given.size):
        raise TypeError(f"the choices are {given.dtype} of shape {given.shape}, want a list of lines' indices")
    return given.astype(np.int64)
