"""Features of legal actions, as arrays."""

from typing import NamedTuple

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


def decode_features(data: bytes | bytearray) -> Features:
    """Reads the library's six arrays, each after its length."""
    rest, arrays = np.frombuffer(data, np.int32).copy(), []
    while rest.size:
        arrays.append(rest[1 : 1 + rest[0]])
        rest = rest[1 + rest[0] :]
    return Features(*arrays)
