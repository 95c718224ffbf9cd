"""Many games that are played a line at a time, by the values of the lines' afterstates."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from patience_rl._buffers import Arrays, Pool
from patience_rl._engine import Engine, open_games
from patience_rl._games import rules_of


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
        starts = self.games.searchsorted(np.arange(self.games.max(initial=-1) + 1, dtype=np.int32))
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
    """The arrays that a request for lines writes, which grow as they need to."""

    def __init__(self, request: str, shape: tuple[int, int], copy: bool) -> None:
        self._request, self._shape, self._copy = request, shape, copy
        self._grow(1)

    def _grow(self, room: int) -> None:
        def make() -> Arrays:
            kinds: dict[str, Any] = {"line_games": np.int32, "line_rewards": np.float32, "line_final": np.bool_}
            rows = {name: np.empty(room, kind) for name, kind in kinds.items()}
            return {"line_inputs": np.empty((room, *self._shape), np.int32), **rows}

        self._room, self._pool = room, Pool(make)
        self._only = None if self._copy else self._pool.take()

    def fill(self, engine: Engine, choices: NDArray[np.int64] | None = None) -> Lines:
        arrays, addresses = self._only or self._pool.take()
        for name, value in (*addresses.items(), ("room", self._room)):
            setattr(engine.out.batch, name, value)
        engine.request(self._request, choices)
        if (count := engine.out.batch.lines) > self._room:
            self._grow(count + count // 2)
            return self.fill(engine)
        return Lines(*(array[:count] for array in arrays.values()))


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
        **options: Any,
    ) -> None:
        session = {"games": num_envs, "workers": workers, "positions": positions_listed, "max_lines": max_lines}
        self._engine, self._deals = open_games(rules_of(game), options, **session)
        self.input_set: dict[str, Any] = self._engine.ask("input_set")
        self.game_spec, self.num_envs = self._engine.spec, self._engine.games
        self.rows: int = self.input_set["rows"] + 1
        self.items: int = self.input_set["items"]
        self.facts: int = max(len(group["facts"]) for group in self.input_set["groups"])
        self._engine.out.batch.line_size = self.items * self.facts
        self._now, self._later = (_LineBuffers(r, (self.items, self.facts), copy) for r in ("lines", "outcome_lines"))

    def reset(self, *, seed: int | None = None) -> Lines:
        """Deals every game. Unless ``start`` was given, the seed picks the first deal, as a Gymnasium vector's does."""
        deals, rng = self._deals, np.random.default_rng(seed)
        with self._engine.turn:
            self._engine.deal(deals.choice(deals.in_a_row(self.num_envs, rng, seed), rng, seed))
            return self._now.fill(self._engine)

    def step(self, choices: ArrayLike) -> tuple[Lines, NDArray[np.float32], NDArray[np.bool_], dict[str, Any]]:
        """Plays a line in each game, and shows the next cards. Returns lines, rewards, terminated and info."""
        with self._engine.turn:
            lines, out = self._now.fill(self._engine, _indices(choices)), self._engine.out
            return lines, out.rewards.copy(), out.terminated.copy(), {"won": out.won.copy()}

    def outcomes(self, choices: ArrayLike, seed: int = 0) -> Outcomes:
        """Looks past any lines, by their indices, without stepping. The seed draws the lower two of three cards."""
        with self._engine.turn:
            reply = self._engine.request("outcomes", _indices(choices), seed=seed)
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
