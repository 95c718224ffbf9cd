"""A batch of games in the Go engine, which both environments and evaluation stand on."""

import ctypes
import json
import operator
import os
import threading
import warnings
import weakref
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from patience_rl import _library
from patience_rl._features import Features


def game_name(game: str, options: Mapping[str, object]) -> str:
    """Writes keyword arguments as preset:key=value,… for the engine to judge."""
    for key, value in options.items():
        text = ("yes" if value else "no") if isinstance(value, bool) else str(value)
        game += f"{',' if ':' in game else ':'}{key.rstrip('_').replace('_', '-')}={text}"
    return game


def _encode(value: object) -> bytes:
    return json.dumps(value, default=operator.index).encode()


def _address(array: NDArray[Any]) -> int:
    # Several times quicker than array.ctypes.data.
    return ctypes.addressof(ctypes.c_char.from_buffer(array.data))


class Engine:
    """Each call makes new observations and masks, and overwrites the other arrays."""

    def __init__(self, game: str, games: int, workers: int, autoreset: str, illegal_action: str) -> None:
        options = dict(games=games, workers=workers, autoreset=autoreset, illegal_action=illegal_action)
        handle = ctypes.c_uint64()
        self.spec: dict[str, Any] = json.loads(
            _library.call("patience_open", _encode({"game": game, **options}), handle)
        )
        self._handle = handle.value
        self._closer = weakref.finalize(self, _library.close, self._handle)
        # The id holds a custom pack, so a copy needs no file.
        self._options = {"game": self.spec["game"], **options}
        self._lock = threading.Lock()
        self._known_agents: set[str] = set()
        self._keeps_final = autoreset == "same_step"
        self._dealt: dict[str, Any] | None = None

        self.games = games
        self.observations: NDArray[np.uint8] = np.zeros((games, *self.spec["observation_shape"]), np.uint8)
        self.final_observations = self.observations
        self.masks: NDArray[np.int8] = np.zeros((games, self.spec["actions"]), np.int8)
        self.rewards = np.zeros(games, np.float32)
        self.terminated, self.truncated, self.won, self.illegal = np.zeros((4, games), np.bool_)
        self.deal_numbers = np.zeros(games, np.int64)
        self._actions = np.zeros(games, np.int64)
        self._actions_address = _address(self._actions)
        self._batch = _library.Batch(games, self.observations[0].size, self.spec["actions"])
        for name in ("rewards", "terminated", "truncated", "won", "illegal", "deal_numbers"):
            setattr(self._batch, name, _address(getattr(self, name)))

    @property
    def dealt(self) -> bool:
        return self._dealt is not None

    def close(self) -> None:
        self._closer()

    def __getstate__(self) -> dict[str, Any]:
        saved = self.request("save").decode() if self.dealt else None
        return {"options": self._options, "dealt": self._dealt, "saved": saved}

    def __setstate__(self, state: dict[str, Any]) -> None:
        Engine.__init__(self, **state["options"])
        if state["dealt"] is not None:
            self._fill("patience_deal", _encode({**state["dealt"], "saved": state["saved"]}))
            self._dealt = state["dealt"]

    def deal(self, choice: dict[str, Any]) -> None:
        self._fill("patience_deal", _encode(choice))
        self._dealt = choice

    def restart(self, chosen: NDArray[np.bool_]) -> None:
        flags = np.array(chosen, np.uint8)
        self._fill("patience_restart", flags.ctypes.data, flags.size)

    def step(self, actions: ArrayLike) -> None:
        given = np.asarray(actions)
        if given.dtype.kind not in "iu":
            raise TypeError(f"the actions are of type {given.dtype}, want whole numbers")
        if given.shape != self._actions.shape:
            raise ValueError(f"the actions have shape {given.shape}, want {self._actions.shape}: one for each game")
        self._actions[:] = given
        self._fill("patience_step", self._actions_address, self.games)

    def _fill(self, function: str, *arguments: object) -> None:
        observations, masks = np.empty(self.observations.shape, np.uint8), np.empty(self.masks.shape, np.int8)
        final = np.zeros(observations.shape, np.uint8) if self._keeps_final else observations
        _library.refuse_fork()
        # Another thread must not repoint the batch while the engine writes to it.
        with self._lock:
            self._batch.observations, self._batch.masks = _address(observations), _address(masks)
            self._batch.final_observations = _address(final) if self._keeps_final else None
            _library.call(function, self._handle, *arguments, self._batch)
            self.observations, self.masks, self.final_observations = observations, masks, final

    def request(self, request: str, **arguments: object) -> bytes:
        return _library.call("patience_request", self._handle, request.encode(), _encode(arguments))

    def ask(self, request: str, **arguments: object) -> Any:
        return json.loads(self.request(request, **arguments))

    def load_agents(self, names: Sequence[str]) -> None:
        if new := [name for name in names if name not in self._known_agents]:
            for note in self.ask("check_agents", agents=new):
                warnings.warn(note, stacklevel=4)
            self._known_agents.update(new)

    def agent_actions(self, agent: str | os.PathLike[str], seed: int) -> NDArray[np.int64]:
        name = os.fspath(agent)
        self.load_agents([name])
        return np.frombuffer(self.request("act", name=name, seed=seed), np.int64).copy()

    def feature_sets(self) -> dict[str, int]:
        return dict(self.ask("feature_sets"))

    def features(self, name: str | None) -> Features:
        rest = np.frombuffer(self.request("features", name=name or next(iter(self.feature_sets()))), np.int32).copy()
        arrays = []
        while rest.size:
            arrays.append(rest[1 : 1 + rest[0]])
            rest = rest[1 + rest[0] :]
        return Features(*arrays)
