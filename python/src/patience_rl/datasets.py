"""Streams a dataset from ``patience export`` as NumPy arrays. It never loads the engine, so it may be forked."""

import json
import os
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
from numpy.typing import NDArray

from patience_rl._manifests import check_file, read_manifests

Batch: TypeAlias = dict[str, NDArray[Any]]

# Each key of a batch, and the column that it comes from.
_COLUMNS = {
    "observations": "observation",
    "masks": "legal_actions",
    "actions": "action",
    "rewards": "reward",
    "terminated": "terminated",
    "truncated": "truncated",
    "episodes": "episode",
    "steps": "step",
    "action_probs": "action_prob",
    "action_values": "action_values",
}
_DEFAULT_KEYS = ("observations", "masks", "actions", "rewards", "terminated", "truncated")
_ROWS_AT_ONCE = 8192


class Dataset:
    """A finished dataset. Opening one refuses a missing or doubled shard; reading checks each file's checksum."""

    def __init__(self, path: str | os.PathLike[str]) -> None:
        self.path = Path(path)
        self.manifests = read_manifests(self.path)
        first = self.manifests[0]
        self.game: str = first["game"]
        self.split: str = first["split"]
        self.observation_shape: tuple[int, ...] = tuple(first["observation_shape"])
        self.actions: int = first["actions"]
        self._files = [file for m in self.manifests for file in m["files"] if file["path"].startswith("steps/")]

    def __len__(self) -> int:
        """Counts the steps."""
        return sum(file["rows"] for file in self._files)

    def batches(
        self,
        batch_size: int = 4096,
        *,
        keys: Sequence[str] = _DEFAULT_KEYS,
        shuffle: int = 0,
        seed: int | None = None,
        part: tuple[int, int] = (0, 1),
    ) -> Iterator[Batch]:
        """Yields every step once, in batches of which only the last may be short.

        Args:
            keys: the arrays wanted. Beside the default ones there are episodes, steps, action_probs and
                action_values (a row like a mask, with NaN where the agent gave no value).
            shuffle: read row groups in a random order, and mix at least this many rows at a time. 0 keeps the order.
            part: (i, n) takes the i-th of every n row groups, for one of n workers.
        """
        if batch_size < 1 or shuffle < 0 or not 0 <= part[0] < part[1]:
            raise ValueError(
                "want a batch_size of 1 or more, a shuffle of 0 or more, and a part (i, n) with 0 <= i < n"
            )
        if not keys or set(keys) - set(_COLUMNS):
            raise ValueError(f"keys are {json.dumps(list(keys))}, want some of {', '.join(_COLUMNS)}")
        rng = np.random.default_rng(seed)
        groups = self._row_groups()[part[0] :: part[1]]
        if shuffle:
            groups = [groups[i] for i in rng.permutation(len(groups))]
        return _rebatch(self._read(groups, keys), batch_size, shuffle, rng)

    def _row_groups(self) -> list[tuple[dict[str, Any], int]]:
        return [
            (f, group) for f in self._files for group in range(pq.read_metadata(self.path / f["path"]).num_row_groups)
        ]

    def _read(self, groups: list[tuple[dict[str, Any], int]], keys: Sequence[str]) -> Iterator[Batch]:
        columns = {_COLUMNS[key] for key in keys} | ({"legal_actions"} if "action_values" in keys else set())
        checked: set[str] = set()
        for file, group in groups:
            if file["path"] not in checked:
                check_file(self.path, file)
                checked.add(file["path"])
            with pq.ParquetFile(self.path / file["path"]) as parquet:
                for rows in parquet.iter_batches(_ROWS_AT_ONCE, [group], sorted(columns), use_threads=False):
                    yield {key: self._array(rows, key) for key in keys}

    def _array(self, rows: pa.RecordBatch, key: str) -> NDArray[Any]:
        column = rows.column(_COLUMNS[key])
        if key == "observations":
            size = column.type.byte_width
            cells = np.frombuffer(column.buffers()[1], np.uint8, len(column) * size, column.offset * size)
            return cells.reshape(len(column), *self.observation_shape)
        if key in ("masks", "action_values"):
            legal = rows.column("legal_actions")
            owners, actions = np.repeat(np.arange(len(legal)), _lengths(legal)), _flat(legal)
            if key == "masks":
                masks = np.zeros((len(legal), self.actions), np.int8)
                masks[owners, actions] = 1
                return masks
            values, valued = np.full((len(legal), self.actions), np.nan, np.float32), _lengths(column)[owners] > 0
            values[owners[valued], actions[valued]] = _flat(column)
            return values
        return np.asarray(column.to_numpy(zero_copy_only=False), {"actions": np.int64, "rewards": np.float32}.get(key))


def _lengths(lists: pa.ListArray) -> NDArray[Any]:
    return np.diff(lists.offsets.to_numpy())


def _flat(lists: pa.ListArray) -> NDArray[Any]:
    offsets = lists.offsets.to_numpy()
    return np.asarray(lists.values.to_numpy()[offsets[0] : offsets[-1]])


def _rebatch(pieces: Iterable[Batch], size: int, shuffle: int, rng: np.random.Generator) -> Iterator[Batch]:
    held: list[Batch] = []
    count = 0

    def drain(rows: int) -> Iterator[Batch]:
        pool = {key: np.concatenate([piece[key] for piece in held]) for key in held[0]}
        order = rng.permutation(count) if shuffle else np.arange(count)
        held[:] = [{key: array[order[rows:]] for key, array in pool.items()}]
        for low in range(0, rows, size):
            yield {key: array[order[low : low + size]] for key, array in pool.items()}

    for piece in pieces:
        held.append(piece)
        count += len(next(iter(piece.values())))
        if count >= max(size, shuffle):
            yield from drain(count - count % size)
            count %= size
    if count:
        yield from drain(count)
