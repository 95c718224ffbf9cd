"""Which deals an environment plays."""

import operator
import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, TypeAlias

import numpy as np

from patience_rl._engine import Engine

DealList: TypeAlias = Sequence[str] | str | os.PathLike[str]

_SPLITS = ("train", "validation", "test")
# Far enough apart that two seeds never meet, and within reach of `patience deal --start`.
_RANDOM_STARTS = 2**49


@dataclass(frozen=True)
class Deals:
    split: str = "train"
    start: int | None = None
    listed: tuple[str, ...] | None = None

    def changed(self, engine: Engine, options: Mapping[str, Any]) -> "Deals":
        """Applies the options split, start and deals. Either new source forgets the old start."""
        if unknown := set(options) - {"split", "start", "deals"}:
            raise ValueError(f"unknown option {min(unknown)!r} of reset; deals are chosen by split, start and deals")
        split, start, listed = options.get("split"), options.get("start"), options.get("deals")
        if split is not None and listed is not None:
            raise ValueError("split and deals both choose the deals; give one of them")
        chosen = self
        if split is not None:
            if split not in _SPLITS:
                raise ValueError(f"split is {split!r}, want one of {', '.join(_SPLITS)}")
            chosen = Deals(split)
        elif isinstance(listed, str | os.PathLike):
            chosen = Deals(listed=tuple(engine.ask("read_deals", path=os.fspath(listed))))
        elif listed is not None:
            chosen = Deals(listed=tuple(listed))
        return chosen if start is None else replace(chosen, start=operator.index(start))

    def choice(self, rng: np.random.Generator) -> dict[str, Any]:
        """Says where to begin: at start, else at the top of a list, else anywhere in the split."""
        if self.listed is not None:
            return {"list": self.listed, "start": self.start or 0}
        return {"split": self.split, "start": int(rng.integers(_RANDOM_STARTS)) if self.start is None else self.start}
