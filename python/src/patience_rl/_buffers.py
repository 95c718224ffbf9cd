"""The arrays that the library writes. Fresh memory costs more than a step does, so they are used again."""

import ctypes
import math
import sys
from collections.abc import Callable, Mapping
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import DTypeLike, NDArray

from patience_rl import _library

Arrays: TypeAlias = dict[str, NDArray[Any]]

# A learner holds one step's arrays, and often those before them, while the next are written.
_KEPT = 3
# The references to an array that nobody else has: its dict's, and getrefcount's own.
_UNSHARED = 2
_ADOPTED = ("observations", "masks", "rewards", "terminated", "truncated")


def _address_of(array: NDArray[Any]) -> int:
    return ctypes.addressof(_library.start_of(array))


class Pool:
    """Lends arrays that are written together, and lends them again only once nothing refers to them.

    Hand out views of them: a view, or a tensor on one, refers to its array for as long as it lives.
    """

    def __init__(self, make: Callable[[], Arrays]) -> None:
        self._make = make
        self._lent: list[tuple[Arrays, dict[str, int]]] = []

    def take(self) -> tuple[Arrays, dict[str, int]]:
        """Returns the arrays, with whatever they last held, and their addresses."""
        for arrays, addresses in self._lent:
            for name in arrays:
                if sys.getrefcount(arrays[name]) > _UNSHARED:
                    break
            else:
                return arrays, addresses
        arrays = self._make()
        self._lent = [*self._lent[1 - _KEPT :], (arrays, {name: _address_of(arrays[name]) for name in arrays})]
        return self._lent[-1]


class Buffers:
    """The arrays of a patience_batch, by its names. Each call overwrites them, but for the large ones under copy."""

    observations: NDArray[Any]
    masks: NDArray[np.bool_]
    rewards: NDArray[np.float32]
    terminated: NDArray[np.bool_]
    truncated: NDArray[np.bool_]
    won: NDArray[np.bool_]
    illegal: NDArray[np.bool_]
    final_observations: NDArray[Any]
    final_masks: NDArray[np.bool_]
    has_final: NDArray[np.bool_]

    def __init__(self, spec: Mapping[str, Any], games: int, has_finals: bool) -> None:
        self._shape, self._has_finals = (games, *spec["observation_shape"]), has_finals
        masks = np.empty((games, spec.get("rows", spec["actions"])), np.bool_)
        flags = {name: np.zeros(games, np.bool_) for name in ("terminated", "truncated", "won", "illegal")}
        self.batch = _library.Batch(games, math.prod(self._shape[1:]), masks.shape[1])
        self._use({"masks": masks, "rewards": np.zeros(games, np.float32), **flags})
        self.choose(np.uint8, copy=False)

    def choose(self, dtype: DTypeLike, copy: bool) -> None:
        """Sets the type of later observations, and whether they and the masks outlast the next call."""
        shape, mask_shape = self._shape, self.masks.shape
        makers: dict[str, Callable[[], Arrays]] = {
            "observations": lambda: {"observations": np.empty(shape, dtype)},
        }
        if self._has_finals:
            makers["finals"] = lambda: {
                "final_observations": np.empty(shape, dtype),
                "final_masks": np.empty(mask_shape, np.bool_),
                "has_final": np.ones(shape[0], np.bool_),  # so the first step writes every row
            }
        for make in makers.values():
            self._use(make())
        makers["masks"] = lambda: {"masks": np.empty(mask_shape, np.bool_)}
        self._pools = {name: Pool(make) for name, make in makers.items() if copy}
        self.batch.floats = self.observations.dtype == np.float32

    def _use(self, arrays: Arrays) -> None:
        for name, array in arrays.items():
            setattr(self, name, array)
            setattr(self.batch, name, _address_of(array))

    def renew(self) -> None:
        """Turns to arrays that the next call is free to write."""
        for pool in self._pools.values():
            arrays, addresses = pool.take()
            for name, array in arrays.items():
                setattr(self, name, array.view())
                setattr(self.batch, name, addresses[name])

    def adopt(self, given: Mapping[str, Any]) -> None:
        """Has every later call write into the caller's arrays."""
        arrays = {name: np.asarray(array) for name, array in given.items()}
        for name, array in arrays.items():
            if name not in _ADOPTED:
                raise TypeError(f"got an array for {name!r}, want any of {', '.join(_ADOPTED)}")
            own = getattr(self, name)
            if (array.dtype, array.shape) != (own.dtype, own.shape):
                raise ValueError(f"{name} is {array.dtype} of shape {array.shape}, want {own.dtype} of {own.shape}")
            if not array.flags.carray:
                raise ValueError(f"{name} is read-only or has gaps; want a writable, contiguous array")
        self._use({name: array.view() for name, array in arrays.items()})
        self._pools = {name: pool for name, pool in self._pools.items() if name not in arrays}
