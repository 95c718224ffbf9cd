"""Streams datasets from ``patience export`` as NumPy arrays, in bounded memory.

It needs no engine, and so may be forked, except to replay games: for text, another encoding, or a truncated one's mask.
"""

import json
import os
from collections.abc import Iterable, Iterator, Sequence
from itertools import accumulate, pairwise
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from patience_rl._engine import Engine
from patience_rl._games import read_spec, with_observation
from patience_rl._manifests import read_manifests
from patience_rl._spaces import Form
from patience_rl._tables import FilePair, Span, byte_rows, flat_lists, read_game

Batch: TypeAlias = dict[str, NDArray[Any]]
_Path: TypeAlias = str | os.PathLike[str]

# Each key of a batch, and the columns of the steps and of the episodes that it comes from.
_SOURCES: dict[str, tuple[list[str], list[str]]] = {
    "observations": (["observation"], []),
    "masks": (["legal_actions"], []),
    "actions": (["action", "legal_actions"], []),
    "rewards": (["reward"], []),
    "terminated": (["terminated"], []),
    "truncated": (["truncated"], []),
    "episodes": (["episode"], []),
    "steps": (["step"], []),
    "action_probs": (["action_prob"], []),
    "action_values": (["action_values", "legal_actions"], []),
    "winnable_after": (["winnable_after", "legal_actions"], []),
    "next_observations": (["observation"], ["final_observation"]),
    "next_masks": (["legal_actions", "action", "truncated"], ["deal"]),
    "returns": (["reward"], []),
    "won": (["step"], ["won"]),
}
# What takes the place of stored observations.
_REPLAYED = {key: (["action"], ["deal"]) for key in ("observations", "next_observations")}
_DEFAULT_KEYS = ("observations", "masks", "actions", "rewards", "terminated", "truncated")
# The buffer of shuffle=True.
_SHUFFLED_BYTES, _MOST_SHUFFLED_ROWS = 96 << 20, 500_000


class Dataset:
    """A finished dataset, or a mixture of several of one game.

    Opening one refuses a missing or doubled shard; reading checks each file's checksum. ``path``, ``manifests`` and
    ``split`` are those of the first.

    Args:
        observation: "cells", "planes" or "moves" replays the games into that encoding, whichever they were stored
            in. With "moves", actions and masks are over the rows.
        dtype: "float32" gives the observations of a -v2 environment.
    """

    def __init__(self, path: _Path | Sequence[_Path], *, observation: str | None = None, dtype: str = "uint8") -> None:
        paths = [path] if isinstance(path, str | os.PathLike) else path
        self.paths = [Path(each).expanduser().absolute() for each in paths]
        if not self.paths:
            raise ValueError("the list of datasets is empty")
        self._manifests = [read_manifests(folder) for folder in self.paths]
        self.path, self.manifests = self.paths[0], self._manifests[0]
        first = self.manifests[0]
        games = [shards[0]["game"] for shards in self._manifests]
        wanted = games if observation is None else [with_observation(game, observation) for game in games]
        # A manifest says enough of its own bytes, even for a game that this package does not have.
        is_as_stored = observation is None and dtype == "uint8" and "observation=moves" not in games[0]
        spec = first if is_as_stored else read_spec(wanted[0])
        self._form = Form(spec, dtype)
        self.game: str = spec["game"]
        self._replays = any(game != self.game for game in games)
        self.split: str = first["split"]
        self.observation_shape, self.actions = self._form.shape, self._form.choices
        self._files: list[list[FilePair]] = []
        for folder, shards, game in zip(self.paths, self._manifests, wanted, strict=True):
            if game != wanted[0]:
                raise ValueError(
                    f"{self.path} holds {first['game_name']}, but {folder} holds {shards[0]['game_name']}; "
                    "a mixture has one game, and one encoding unless observation is given"
                )
            files = [file for manifest in shards for file in manifest["files"]]
            self._files.append([FilePair(folder, *pair) for pair in zip(files[::2], files[1::2], strict=True)])

    def __len__(self) -> int:
        """Counts the steps."""
        return sum(pair.steps["rows"] for files in self._files for pair in files)

    @property
    def win_rate(self) -> float:
        """The share of all the games that were won."""
        shards = [manifest for manifests in self._manifests for manifest in manifests]
        return float(sum(m["wins"] for m in shards) / sum(m["episodes"] for m in shards))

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
            keys: the arrays wanted. Beside the default ones there are next_observations and next_masks (after the
                action), returns (the sum of the rewards from this step on), won, episodes, steps and action_probs.
                action_values and winnable_after have a row like a mask, with NaN where there is no number.
            shuffle: True, or the number of rows to mix at a time. The datasets are then read in a random order, and
                evenly mixed. 0 keeps the order.
            part: (i, n) takes the i-th of n nearly equal parts, for one of n workers.
        """
        if batch_size < 1 or shuffle < 0:
            raise ValueError("want a batch_size of 1 or more, and a shuffle of True, or 0 or more")
        self._check(keys, part)
        rng = np.random.default_rng(seed)
        if shuffle is True:
            row_bytes = 2 * self._form.scaled(np.zeros(self.observation_shape, np.uint8)).nbytes + 4 * self.actions
            shuffle = min(_SHUFFLED_BYTES // row_bytes, _MOST_SHUFFLED_ROWS)
        pieces = (self._arrays(*games, keys) for games in self._games(keys, part, rng if shuffle else None))
        # Bytes are a quarter of the work to shuffle, so they are scaled last.
        return map(self._scaled, _rebatch(pieces, batch_size, shuffle, rng))

    def episodes(self, *, keys: Sequence[str] | None = None, part: tuple[int, int] = (0, 1)) -> Iterator[Batch]:
        """Yields whole games in order, each as one batch. The keys default to all that every dataset has."""
        keys = [key for key in _SOURCES if key not in ("action_values", "winnable_after")] if keys is None else keys
        self._check(keys, part)
        for steps, episodes in self._games(keys, part, None):
            arrays = self._scaled(self._arrays(steps, episodes, keys))
            for start, end in _bounds(episodes):
                yield {key: array[start:end].copy() for key, array in arrays.items()}

    def chats(self, *, whole_games: bool = False, part: tuple[int, int] = (0, 1)) -> Iterator[dict[str, Any]]:
        """Yields the games as chats to fine-tune a language model on: ``messages``, ``episode`` and ``won``.

        Each choice is a chat of its own, as a ``ChatAgent`` would ask it. With ``whole_games``, a chat is a game of
        ``TextEnv``. Steps that offer no choice are left out.
        """
        self._check(["episodes"], part)
        engine = Engine(self.game)
        for span in (span for files in self._files for span in _spans(files, part)):
            for steps, episodes in span.read(["action"], ["episode", "deal", "won"]):
                games = engine.ask("transcribe", **_replay_arguments(steps, episodes))
                for choices, outcome in zip(games, episodes.select(["episode", "won"]).to_pylist(), strict=True):
                    yield from ({"messages": chat, **outcome} for chat in _chats(choices or [], whole_games))

    def position(self, episode: int, step: int = -1, *, hidden: bool = False, dataset: int = 0) -> str:
        """Returns what the player knew before a step, as the text that ``advise`` and ``positions`` read.

        Args:
            episode, step: as in the tables. The step after the last, or -1, gives the position in which the game ended.
            hidden: also gives the cards that the player had not seen, in brackets.
            dataset: which of a mixture's ``paths`` holds the episode.
        """
        first = self._manifests[dataset][0]
        if not 0 <= episode - first["start"] < first["total_episodes"]:
            last = first["start"] + first["total_episodes"] - 1
            raise ValueError(f"{self.paths[dataset]} has no episode {episode}; it has {first['start']} to {last}")
        deal, actions = read_game(self._files[dataset], episode - first["start"])
        if not -len(actions) - 1 <= step <= len(actions):
            raise ValueError(f"episode {episode} has no step {step}; want 0 to {len(actions)}, or -1 for its end")
        (texts,) = Engine(self.game).ask("positions", deals=[deal], actions=[actions[: step % (len(actions) + 1)]])
        if hidden and not texts["whole"]:
            raise ValueError(f"{first['game_name']} has no text for its hidden cards")
        return str(texts["whole" if hidden else "seen"])

    def _check(self, keys: Sequence[str], part: tuple[int, int]) -> None:
        if not 0 <= part[0] < part[1]:
            raise ValueError(f"part is {part}, want (i, n) with 0 <= i < n")
        if not keys or set(keys) - set(_SOURCES):
            raise ValueError(f"keys are {json.dumps(list(keys))}, want some of {', '.join(_SOURCES)}")
        if "winnable_after" in keys and not all(shards[0].get("solve_states") for shards in self._manifests):
            raise ValueError("winnable_after is only in a dataset that was exported with --solve")

    def _games(
        self, keys: Sequence[str], part: tuple[int, int], rng: np.random.Generator | None
    ) -> Iterator[tuple[pa.Table, pa.Table]]:
        """Yields a few whole games at a time: in order, or else from a dataset drawn by the rows that it has left."""
        sources = _SOURCES | _REPLAYED if self._replays else _SOURCES
        step_columns, episode_columns = (sorted({c for key in keys for c in sources[key][i]}) for i in (0, 1))
        streams, rows_left = [], []
        for files in self._files:
            spans = _spans(files, part)
            if rng is not None:
                spans = [spans[i] for i in rng.permutation(len(spans))]
            streams.append(games for span in spans for games in span.read(step_columns, episode_columns))
            rows_left.append(sum(span.end_row - span.first_row for span in spans))
        left = np.array(rows_left)
        while left.any():
            chosen = int(np.flatnonzero(left)[0] if rng is None else rng.choice(len(left), p=left / left.sum()))
            steps, episodes = next(streams[chosen])
            left[chosen] -= len(steps)
            yield steps, episodes

    def _arrays(self, steps: pa.Table, episodes: pa.Table, keys: Sequence[str]) -> Batch:
        arrays = {}
        if self._replays and _REPLAYED.keys() & keys:
            cells, lengths = self._replay(steps, episodes)[0], episodes["steps"].to_numpy()
            before = np.arange(len(steps)) + np.repeat(np.arange(len(lengths)), lengths)
            arrays = {key: cells[before + later] for later, key in enumerate(_REPLAYED) if key in keys}
        return {key: arrays[key] if key in arrays else self._array(steps, episodes, key) for key in keys}

    def _scaled(self, batch: Batch) -> Batch:
        return {key: self._form.scaled(array) if key in _REPLAYED else array for key, array in batch.items()}

    def _array(self, steps: pa.Table, episodes: pa.Table, key: str) -> NDArray[Any]:
        lengths = episodes["steps"].to_numpy()
        last = np.cumsum(lengths) - 1
        match key:
            case "observations":
                return byte_rows(steps["observation"], self.observation_shape)
            case "masks":
                masks = np.zeros((len(steps), self.actions), np.bool_)
                masks[self._legal_places(steps)] = True
                return masks
            case "actions" if self._form.has_rows:
                counts, legal = flat_lists(steps["legal_actions"])
                is_taken = legal.to_numpy() == np.repeat(steps["action"].to_numpy(), counts)
                return np.asarray(self._legal_places(steps)[1][is_taken], np.int64)
            case "next_observations":
                following = np.roll(self._array(steps, episodes, "observations"), -1, axis=0)
                following[last] = byte_rows(episodes["final_observation"], self.observation_shape)
                return following
            case "next_masks":
                following = np.roll(self._array(steps, episodes, "masks"), -1, axis=0)
                following[last] = True
                if (truncated := steps["truncated"].to_numpy()[last]).any():
                    following[last[truncated]] = self._replay(steps, episodes)[1][truncated]
                return following
            case "returns":
                rewards = steps["reward"].to_numpy()
                earned = np.cumsum(rewards)
                return np.asarray(np.repeat(earned[last], lengths) - earned + rewards, np.float32)
            case "won":
                return np.repeat(episodes["won"].to_numpy(), lengths)
            case "action_values" | "winnable_after":
                counts, numbers = flat_lists(steps[key])
                rows, actions = self._legal_places(steps)
                by_action, given = np.full((len(steps), self.actions), np.nan, np.float32), counts[rows] > 0
                by_action[rows[given], actions[given]] = numbers.cast(pa.float32()).to_numpy(zero_copy_only=False)
                return by_action
        return np.asarray(steps[_SOURCES[key][0][0]].to_numpy(), {"actions": np.int64, "rewards": np.float32}.get(key))

    def _replay(self, steps: pa.Table, episodes: pa.Table) -> tuple[NDArray[np.uint8], NDArray[np.bool_]]:
        """Returns each game's observations, its final one included, and each game's last mask."""
        reply = Engine(self.game).request("replay", **_replay_arguments(steps, episodes))
        cells, masks = np.split(np.frombuffer(reply, np.uint8), [-len(episodes) * self.actions])
        return cells.reshape(-1, *self.observation_shape), masks.reshape(-1, self.actions) != 0

    def _legal_places(self, steps: pa.Table) -> tuple[NDArray[Any], NDArray[Any]]:
        """Returns the row and the column of each legal action in a table of masks."""
        counts, actions = flat_lists(steps["legal_actions"])
        rows = np.repeat(np.arange(len(steps)), counts)
        if self._form.has_rows:
            return rows, np.arange(len(rows)) - (np.cumsum(counts) - counts)[rows]
        return rows, actions.to_numpy()


def _bounds(episodes: pa.Table) -> Iterator[tuple[int, int]]:
    """Yields the row at which each game starts, and that at which the next does."""
    return pairwise(accumulate(episodes["steps"].to_pylist(), initial=0))


def _replay_arguments(steps: pa.Table, episodes: pa.Table) -> dict[str, Any]:
    actions = steps["action"].to_numpy().tolist()
    return {"deals": episodes["deal"].to_pylist(), "actions": [actions[start:end] for start, end in _bounds(episodes)]}


def _chats(choices: Sequence[tuple[str, str]], whole_games: bool) -> list[list[dict[str, str]]]:
    chats: list[list[dict[str, str]]] = []
    rules = ""
    for text, move in choices:
        if not (chats and whole_games):
            chats.append([])
        chats[-1] += [{"role": "user", "content": rules + text}, {"role": "assistant", "content": f"[{move}]"}]
        if not (rules or whole_games):
            rules = "".join(text.partition("\n\n")[:2])
    return chats


def _spans(files: Sequence[FilePair], part: tuple[int, int]) -> list[Span]:
    """Lists the games of one dataset that start in a part of its rows."""
    total = sum(pair.steps["rows"] for pair in files)
    low, high = total * part[0] // part[1], total * (part[0] + 1) // part[1]
    spans = []
    for pair in files:
        rows = pair.steps["rows"]
        if low < rows and high > 0:
            spans += pair.spans(max(low, 0), min(high, rows))
        low, high = low - rows, high - rows
    return spans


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
