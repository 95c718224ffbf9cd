"""Which deals an environment plays."""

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
OPTIONS = ("split", "start", "episodes", "deals", "deal_order")
# Far enough apart that two seeds never meet, and within reach of `patience deal --start`.
_RANDOM_STARTS = 2**49


class KeptList:
    """Listed deals, which the library parses once for an environment and all its copies."""

    def __init__(self, texts: Sequence[str]) -> None:
        self.texts = tuple(texts)
        self._handle: int | None = None

    def __deepcopy__(self, memo: object) -> "KeptList":
        return self

    def __reduce__(self) -> tuple[type, tuple[object, ...]]:
        return KeptList, (self.texts,)

    def handle(self, keep: Callable[[Sequence[str]], int]) -> int:
        if self._handle is None:
            self._handle = keep(self.texts)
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
        split, start, episodes, listed, order = (options.get(name) for name in OPTIONS)
        if split is not None and listed is not None:
            raise ValueError("split and deals both choose the deals; give one of them")
        if episodes is not None and episodes < 1:
            raise ValueError(f"episodes is {episodes}, want 1 or more")
        if order is not None and listed is None:
            raise ValueError("deal_order says how to read listed deals; give deals too")
        chosen = self
        if split is not None:
            chosen = Deals(split)
        elif listed is not None:
            chosen = Deals(listed=_read_list(game, listed, order))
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


@dataclass(frozen=True)
class Choice:
    """Some deals, and the index among them at which each game starts."""

    deals: Deals
    first: tuple[int, ...] | None = None
