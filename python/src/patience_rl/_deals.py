"""Which deals an environment plays."""

import json
import operator
import os
import weakref
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, TypeAlias

import numpy as np

from patience_rl import _library
from patience_rl._program import path_text, run_program

DealList: TypeAlias = Sequence[str] | str | os.PathLike[str]

#: The options of reset that choose deals.
OPTIONS = ("split", "start", "episodes", "deals", "deal_order", "positions")
# Far enough apart that two seeds never meet, and within reach of `patience deal --start`.
_RANDOM_STARTS = 2**49


class KeptList:
    """Listed deals or positions, which the library parses once for an environment and all its copies."""

    def __init__(self, texts: Sequence[str], kind: str = "deals") -> None:
        self.texts, self.kind = tuple(texts), kind
        self._handle: int | None = None

    def __deepcopy__(self, memo: object) -> "KeptList":
        return self

    def __reduce__(self) -> tuple[type, tuple[object, ...]]:
        return KeptList, (self.texts, self.kind)

    def handle(self, ask: Callable[..., int]) -> int:
        if self._handle is None:
            self._handle = ask("keep_deals", name=self.kind, deals=self.texts)
            weakref.finalize(self, _library.close, self._handle)
        return self._handle


def _read_list(game: str, deals: DealList, order: str | None) -> KeptList:
    # The program reads the file, so that the library need not be loaded. Any game of the family has the same cards.
    flags = [f"--game={game.partition(':')[0]}", f"--deal-order={order or ''}"]
    if isinstance(deals, str | os.PathLike):
        return KeptList(run_program("deal", *flags, f"--deals={os.path.abspath(path_text(deals))}").splitlines())
    if order is not None:
        return KeptList(run_program("deal", *flags, "--deals=-", stdin="\n".join(deals)).splitlines())
    return KeptList(deals)


def _read_positions(game: str, positions: DealList) -> KeptList:
    if isinstance(positions, str) and "\n" in positions:
        lines = run_program("deal", f"--game={game}", "--keep-unknown", "--json", "--positions=-", stdin=positions)
    elif isinstance(positions, str | os.PathLike):
        path = os.path.abspath(path_text(positions))
        lines = run_program("deal", f"--game={game}", "--keep-unknown", "--json", f"--positions={path}")
    else:
        return KeptList(positions, "positions")
    return KeptList([json.loads(line)["deal"] for line in lines.splitlines()], "positions")


@dataclass(frozen=True)
class Deals:
    split: str = "train"
    start: int | None = None
    listed: KeptList | None = None
    #: How many deals there are before they come round again, if not all.
    episodes: int | None = None

    def __setstate__(self, state: dict[str, Any]) -> None:
        # A pickle of the first release has a plain tuple.
        listed = state["listed"]
        self.__dict__.update(state, listed=KeptList(listed) if isinstance(listed, tuple) else listed)

    def changed(self, game: str, options: Mapping[str, Any]) -> "Deals":
        """Applies the OPTIONS. A new split or list forgets the old start and episodes."""
        split, start, episodes, listed, order, positions = (options.get(name) for name in OPTIONS)
        if len(given := [name for name in ("split", "deals", "positions") if options.get(name) is not None]) > 1:
            raise ValueError(f"{given[0]} and {given[1]} both choose the deals; give one of them")
        if episodes is not None and episodes < 1:
            raise ValueError(f"episodes is {episodes}, want 1 or more")
        if order is not None and listed is None:
            raise ValueError("deal_order says how to read listed deals; give deals too")
        chosen = self
        if split is not None:
            chosen = Deals(split)
        elif listed is not None:
            chosen = Deals(listed=_read_list(game, listed, order))
        elif positions is not None:
            chosen = Deals(listed=_read_positions(game, positions))
        if start is not None:
            chosen = replace(chosen, start=operator.index(start))
        return chosen if episodes is None else replace(chosen, episodes=operator.index(episodes))

    @property
    def count(self) -> int | None:
        """The size of a fixed set, or None for an endless split."""
        return self.episodes or (max(len(self.listed.texts) - (self.start or 0), 1) if self.listed else None)

    def pick(self, rng: np.random.Generator, seed: int | None = None) -> int:
        """Returns an index to begin at. In a fixed set a seed is one, so that N seeds give N deals."""
        if self.count is not None and seed is not None:
            return int(seed) % self.count
        return int(rng.integers(self.count or _RANDOM_STARTS))

    def in_a_row(self, games: int, rng: np.random.Generator, seed: int | None) -> tuple[int, ...]:
        """Returns the index at which each of a vector's games begins."""
        is_picked = self.start is None and (seed is not None or self.count is None)
        first = self.pick(rng) if is_picked else 0
        return tuple(range(first, first + games))

    def choice(self, first: tuple[int, ...] | None, rng: np.random.Generator, seed: object) -> "Choice":
        """Draws the unknown cards of positions as ``--seed`` would, or else by rng."""
        if self.listed is None or self.listed.kind != "positions":
            return Choice(self, first)
        return Choice(self, first, int(seed if isinstance(seed, int | np.integer) else rng.integers(2**63)) % 2**64)


@dataclass(frozen=True)
class Choice:
    """Some deals, and the index among them at which each game starts."""

    deals: Deals
    first: tuple[int, ...] | None = None
    cards_seed: int = 0
