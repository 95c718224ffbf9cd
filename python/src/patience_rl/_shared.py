"""What the single and the vector environment have in common."""

import copy
from typing import Any, TypeVar

import numpy as np
from gymnasium import error, spaces

from patience_rl._engine import Engine
from patience_rl._features import Features

_Self = TypeVar("_Self", bound="OnEngine")


class OnEngine:
    _engine: Engine

    @property
    def game_spec(self) -> dict[str, Any]:
        """The game's id, and the meaning of its cells and actions, as ``patience spec --json`` prints them."""
        return self._engine.spec

    @property
    def feature_sets(self) -> dict[str, int]:
        """The name and number of inputs of each feature set, the default first."""
        return self._engine.feature_sets()

    def features(self, name: str | None = None) -> Features:
        """Returns the features of each legal action, from the default set unless one is named."""
        return self._started().features(name)

    def __copy__(self: _Self) -> _Self:
        # A shallow copy would go on playing the same games.
        return copy.deepcopy(self)

    def _started(self) -> Engine:
        if not self._engine.dealt:
            raise error.ResetNeeded("no cards have been dealt; call reset first")
        return self._engine

    def _spaces(self) -> tuple[spaces.Box, "spaces.Discrete[Any]"]:
        fields = self.game_spec["fields"]
        high = np.repeat([field["max"] for field in fields], [field["length"] for field in fields])
        high = high.astype(np.uint8).reshape(self.game_spec["observation_shape"])
        return spaces.Box(np.zeros_like(high), high, dtype=np.uint8), spaces.Discrete(self.game_spec["actions"])

    def _describe(self) -> list[dict[str, Any]]:
        return list(self._started().ask("describe"))


def checked_render_mode(mode: str | None, modes: list[str]) -> str | None:
    if mode is not None and mode not in modes:
        raise ValueError(f"render_mode is {mode!r}, want one of {', '.join(modes)}")
    return mode
