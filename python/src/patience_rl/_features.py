"""Features of legal actions, as arrays."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray


class Features(NamedTuple):
    """Each legal action's active inputs, laid out for ``EmbeddingBag(include_last_offset=True)``.

    The k-th legal action is ``actions[k]`` of game ``games[k]``, and has the inputs
    ``inputs[offsets[k]:offsets[k + 1]]``. Game g's position, which belongs to all its actions, has the inputs
    ``shared[shared_offsets[g]:shared_offsets[g + 1]]``. An input that is listed twice counts twice.
    """

    games: NDArray[np.int32]
    actions: NDArray[np.int32]
    inputs: NDArray[np.int32]
    offsets: NDArray[np.int32]
    shared: NDArray[np.int32]
    shared_offsets: NDArray[np.int32]

    def of_games(self, rows: NDArray[np.integer[Any]]) -> "Features":
        """Returns the features of some games, given in ascending order, and numbers those from 0."""
        kept = np.flatnonzero(np.isin(self.games, rows))
        games = np.searchsorted(rows, self.games[kept]).astype(np.int32)
        own, shared = _take(self.inputs, self.offsets, kept), _take(self.shared, self.shared_offsets, rows)
        return Features(games, self.actions[kept], *own, *shared)


def decode_features(data: bytes | bytearray) -> Features:
    """Reads the library's six arrays, each after its length."""
    rest, arrays = np.frombuffer(data, np.int32).copy(), []
    while rest.size:
        arrays.append(rest[1 : 1 + rest[0]])
        rest = rest[1 + rest[0] :]
    return Features(*arrays)


def _take(
    values: NDArray[np.int32], offsets: NDArray[np.int32], rows: NDArray[np.integer[Any]]
) -> tuple[NDArray[np.int32], NDArray[np.int32]]:
    lengths, kept = np.diff(offsets), np.zeros(len(offsets) - 1, np.bool_)
    kept[rows] = True
    return values[np.repeat(kept, lengths)], np.append(0, np.cumsum(lengths[rows])).astype(np.int32)
