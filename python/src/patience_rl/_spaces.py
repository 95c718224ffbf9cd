"""The form in which a learner meets a game. Saved models name this module's classes, so they must not move."""

import copy
from collections.abc import Mapping
from typing import Any, TypeAlias

import numpy as np
from gymnasium import spaces
from gymnasium.vector.utils import batch_space
from numpy.typing import NDArray

#: False, True, or the keys for the observation and the mask.
MaskInObservation: TypeAlias = bool | tuple[str, str]


class Actions(spaces.Discrete):
    """A Discrete whose ``sample`` takes a mask of bool. Gymnasium's own wants int8, which ``~`` does not negate."""

    def sample(self, mask: Any = None, probability: Any = None) -> Any:
        return super().sample(None if mask is None else np.asarray(mask, np.int8), probability)


class BatchActions(spaces.MultiDiscrete):
    """The same for a vector, with a row of the mask for each game."""

    def sample(self, mask: Any = None, probability: Any = None) -> Any:
        return super().sample(None if mask is None else tuple(np.asarray(mask, np.int8)), probability)


@batch_space.register(Actions)
def _batch_actions(space: Actions, n: int = 1) -> BatchActions:
    return BatchActions(np.full(n, space.n), seed=copy.deepcopy(space.np_random))


class Form:
    """Turns the engine's bytes into observations, for a game as ``patience spec --json`` describes it."""

    def __init__(self, spec: Mapping[str, Any], dtype: Any = "uint8", mask_in_observation: MaskInObservation = False):
        self.shape: tuple[int, ...] = tuple(spec["observation_shape"])
        self.has_rows = "rows" in spec
        #: The length of a mask.
        self.choices: int = spec.get("rows", spec["actions"])
        self.keys = _keys(mask_in_observation)
        if dtype not in ("uint8", "float32", np.uint8, np.float32):
            raise ValueError(f'dtype is {dtype!r}, want "uint8" or "float32"')
        self.dtype = np.dtype(dtype)
        self._fields = spec.get("fields", [])
        if self.dtype == np.float32:
            self._zeros, self._scales = self._of_cells("zero", 0), self._of_cells("scale", 1)

    def _of_cells(self, key: str, default: int) -> NDArray[np.float32]:
        values = np.array([field.get(key, default) for field in self._fields], np.float32)
        return np.repeat(values, [field["length"] for field in self._fields]).reshape(self.shape)

    def scaled(self, cells: NDArray[np.uint8]) -> NDArray[Any]:
        if self.dtype == np.uint8:
            return cells
        floats = cells.astype(np.float32)
        if self._zeros.any() or (self._scales != 1).any():
            floats -= self._zeros
            floats *= self._scales
        return floats

    def observation(self, scaled: NDArray[Any], masks: NDArray[np.bool_]) -> Any:
        """Takes one game's arrays, or a row for each of many."""
        return scaled if self.keys is None else {self.keys[0]: scaled, self.keys[1]: masks}

    @property
    def observation_space(self) -> "spaces.Space[Any]":
        high = self.scaled(self._of_cells("max", 1).astype(np.uint8))
        box = spaces.Box(self.scaled(np.zeros(self.shape, np.uint8)), high, dtype=high.dtype.type)
        if self.keys is None:
            return box
        return spaces.Dict({self.keys[0]: box, self.keys[1]: spaces.Box(0, 1, (self.choices,), np.bool_)})


def _keys(given: MaskInObservation) -> tuple[str, str] | None:
    if given is True:
        return "observation", "action_mask"
    if not given:
        return None
    if not isinstance(given, tuple | list) or len(set(given)) != 2:
        raise ValueError(f'mask_in_observation is {given!r}, want True or two keys: ("obs", "mask")')
    return given[0], given[1]
