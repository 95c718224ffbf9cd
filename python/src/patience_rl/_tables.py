"""Reads whole games from a dataset's Parquet files, however their rows are grouped and typed."""

import os
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import pairwise
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
from numpy.typing import NDArray

from patience_rl._manifests import check_file

_ROWS_AT_ONCE = 4096


@dataclass
class FilePair:
    """A file of steps, and the file of the same games' episodes."""

    folder: Path
    steps: Mapping[str, Any]
    episodes: Mapping[str, Any]
    _is_checked: bool = field(default=False, init=False)

    def check(self) -> None:
        """Tests the checksum of the steps, when they are first read."""
        if not self._is_checked:
            check_file(self.folder, self.steps)
            self._is_checked = True

    def starts(self) -> NDArray[np.int64]:
        """Returns the row at which each game starts, and then the number of rows."""
        check_file(self.folder, self.episodes)
        lengths = _open(self.folder / self.episodes["path"]).read(["steps"])["steps"].to_numpy()
        starts = np.append(0, np.cumsum(lengths))
        if starts[-1] != self.steps["rows"]:
            raise ValueError(f"the games of {self.folder / self.episodes['path']} do not add up to their steps")
        return starts

    def spans(self, low: int, high: int) -> list["Span"]:
        """Cuts the games that start in the rows from low up to high into spans of about a row group."""
        starts = self.starts()
        edges = _group_edges(_open(self.folder / self.steps["path"]).metadata)
        cuts = np.unique(np.searchsorted(starts, np.clip(edges, low, high))).tolist()
        return [Span(self, a, b, int(starts[a]), int(starts[b])) for a, b in pairwise(cuts)]


@dataclass(frozen=True)
class Span:
    """Some consecutive games of a pair of files, and their rows."""

    files: FilePair
    first_game: int
    end_game: int
    first_row: int
    end_row: int

    def read(self, step_columns: Sequence[str], episode_columns: Sequence[str]) -> Iterator[tuple[pa.Table, pa.Table]]:
        """Yields the steps and the episodes of a few whole games at a time."""
        self.files.check()
        folder = self.files.folder
        steps = _Rows(folder / self.files.steps["path"], step_columns, self.first_row)
        episodes = _Rows(folder / self.files.episodes["path"], ["steps", *episode_columns], self.first_game)
        for game in range(self.first_game, self.end_game, _ROWS_AT_ONCE):
            games = episodes.take(min(_ROWS_AT_ONCE, self.end_game - game))
            games = games.filter(games["steps"].to_numpy() > 0)  # bad replies may lose a game before its first step
            starts = np.append(0, np.cumsum(games["steps"].to_numpy()))
            cuts = np.unique(np.searchsorted(starts, [*range(0, starts[-1], _ROWS_AT_ONCE), starts[-1]])).tolist()
            for a, b in pairwise(cuts):
                yield steps.take(int(starts[b] - starts[a])), games.slice(a, b - a)


def read_game(files: Sequence[FilePair], game: int) -> tuple[str, list[int]]:
    """Returns the deal and the actions of one of the files' games, counted from 0."""
    for pair in files:
        if game < pair.episodes["rows"]:
            break
        game -= pair.episodes["rows"]
    pair.check()
    first, end = pair.starts()[game : game + 2].tolist()
    deal = _Rows(pair.folder / pair.episodes["path"], ["deal"], game).take(1)["deal"][0].as_py()
    if first == end:
        return deal, []
    return deal, _Rows(pair.folder / pair.steps["path"], ["action"], first).take(end - first)["action"].to_pylist()


def _open(path: Path) -> pq.ParquetFile:
    # Given a name, Arrow would look for a URI in it, and for columns in its folders.
    return pq.ParquetFile(pa.OSFile(os.fsencode(path)))


def _group_edges(metadata: pq.FileMetaData) -> NDArray[np.int64]:
    return np.cumsum([0, *(metadata.row_group(i).num_rows for i in range(metadata.num_row_groups))])


class _Rows:
    """Streams some columns of a file from one of its rows on."""

    def __init__(self, path: Path, columns: Sequence[str], first: int) -> None:
        file = _open(path)
        edges = _group_edges(file.metadata)
        group = int(np.searchsorted(edges, first, side="right")) - 1
        groups = range(group, file.num_row_groups)
        # A group at a time, or the reader would decode the start of the next one for nothing.
        self._batches = (b for g in groups for b in file.iter_batches(_ROWS_AT_ONCE, [g], columns, use_threads=False))
        self._held: list[pa.RecordBatch] = []
        for skipped in range(int(edges[group]), first, _ROWS_AT_ONCE):
            self.take(min(_ROWS_AT_ONCE, first - skipped))

    def take(self, count: int) -> pa.Table:
        while sum(batch.num_rows for batch in self._held) < count:
            self._held.append(next(self._batches))
        table = pa.Table.from_batches(self._held)
        self._held = table.slice(count).to_batches()
        return table.slice(0, count)


def byte_rows(column: pa.ChunkedArray, shape: Sequence[int]) -> NDArray[np.uint8]:
    """Returns a column of observations, of fixed width or not, as an array."""
    size = int(np.prod(shape))
    if pa.types.is_binary_view(column.type):
        column = column.cast(pa.large_binary())
    fixed = column.cast(pa.binary(size)).combine_chunks()
    return np.frombuffer(fixed.buffers()[1], np.uint8, len(fixed) * size, fixed.offset * size).reshape(-1, *shape)


def flat_lists(column: pa.ChunkedArray) -> tuple[NDArray[Any], pa.Array]:
    """Returns the length of each list in a column, and all their items."""
    lists = column.combine_chunks()
    return np.diff(lists.offsets.to_numpy()), lists.flatten()
