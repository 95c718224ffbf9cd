"""A batch of games in the Go engine, which both environments and evaluation stand on."""

import contextlib
import ctypes
import io
import json
import operator
import os
import threading
import warnings
import weakref
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from patience_rl import _library
from patience_rl._buffers import Buffers, address_of
from patience_rl._deals import Choice, Deals
from patience_rl._features import Features, decode_features
from patience_rl._games import read_spec
from patience_rl._program import path_text

_ILLEGAL_ACTIONS = ("ignore", "lose", "raise", "replace")
# The checkers of Gymnasium and Stable-Baselines3 lose about a dozen games by illegal actions.
_MOST_FORFEITS = 50
_SKIP = np.iinfo(np.int64).min
_QUESTION, _RESULT = b"Q", b"R"


def _encode(value: object) -> bytes:
    try:
        return json.dumps(value, default=operator.index, ensure_ascii=False).encode()
    except UnicodeEncodeError as error:
        near = error.object[max(error.start - 20, 0) : error.end + 20]
        raise ValueError(f"a name or path is not UTF-8, near {near!a}; rename it") from None


class Engine:
    """Each call that changes the games writes their rows into ``out``.

    A lazy one loads the library only when it first needs to, so that a process can read its spaces and still fork.
    """

    def __init__(self, game: str, *, lazy: bool = False, like: "Engine | None" = None, **options: Any) -> None:
        """The options are those of patience_open. An illegal_action of None loses, but not game after game."""
        if (rule := options.get("illegal_action", "raise")) not in (*_ILLEGAL_ACTIONS, None):
            raise ValueError(f"illegal_action is {rule!r}, want one of {', '.join(_ILLEGAL_ACTIONS)}")
        self._options = {"game": game, "games": 1, "autoreset": "disabled", **options}
        self._handle: int | None = None
        self._closer: Callable[[], object] = lambda: None
        self._lock = threading.RLock()
        self._known_agents: set[str] = set()
        self._dealt: Choice | None = None
        self._forfeits = 0 if rule is None else None
        if like is not None:
            self._open(like=like._handle)
            self.spec: dict[str, Any] = like.spec
        elif lazy and not _library.is_loaded():
            self.spec = read_spec(game)
            del self.spec["inputs"]
        else:
            self.spec = json.loads(self._open())
        # The id holds a custom pack, so a copy needs no file.
        self._options["game"] = self.spec["game"]
        self.games: int = self._options["games"]
        self.out = Buffers(self.spec, self.games, has_finals=self._options["autoreset"] == "same_step")
        self._actions = np.zeros(self.games, np.int64)
        self._actions_address = address_of(self._actions)

    def _open(self, **more: object) -> bytes:
        handle = ctypes.c_uint64()
        options = self._options if self._forfeits is None else {**self._options, "illegal_action": "lose"}
        spec = _library.call("patience_open", _encode({**options, **more}), handle)
        self._handle = handle.value
        self._closer = weakref.finalize(self, _library.close, self._handle)
        return spec

    @property
    def turn(self) -> contextlib.AbstractContextManager[object]:
        """Hold this from a call until its results have been read, so that threads take turns."""
        _library.refuse_fork()
        return self._lock

    @property
    def dealt(self) -> bool:
        return self._dealt is not None

    def close(self) -> None:
        """Frees the games, until the next deal."""
        self._closer()
        self._handle, self._dealt = 0, None  # no handle 0 is ever open

    def _call(self, function: str, *arguments: object) -> bytes:
        with self.turn:
            if self._handle is None:
                self._open()
            return _library.call(function, self._handle, *arguments)

    def __getstate__(self) -> dict[str, Any]:
        saved = self.request("save").decode() if self.dealt else None
        return {"options": self._options, "dealt": self._dealt, "saved": saved}

    def __setstate__(self, state: dict[str, Any]) -> None:
        Engine.__init__(self, lazy=state["dealt"] is None, **state["options"])
        if state["dealt"] is not None:
            self.deal(state["dealt"], state["saved"])

    def deal_keys(self, choice: Choice) -> dict[str, Any]:
        """Returns a choice as the library takes it."""
        deals = choice.deals
        keys: dict[str, Any] = {"split": deals.split, "start": deals.start or 0, "episodes": deals.episodes or 0}
        if deals.listed:
            keys["kept"] = deals.listed.handle(lambda kind, texts: self.ask("keep_deals", name=kind, deals=texts))
            keys["cards_seed"] = choice.cards_seed
        return keys if choice.first is None else {**keys, "first": choice.first}

    def deal(self, choice: Choice, saved: str = "", *, alone: bool = False) -> None:
        """Starts on new deals, or goes on from saved games of them. Alone, each game takes its deals one by one."""
        self._handle = self._handle or None  # a closed engine opens again
        # A pickle of the first release has the library's own keys.
        keys = choice if isinstance(choice, dict) else self.deal_keys(choice)
        self._fill("patience_deal", _encode({**keys, "saved": saved, "alone": alone}))
        self._dealt = choice

    def restart(self, chosen: NDArray[np.bool_]) -> None:
        flags = np.array(chosen, np.uint8)
        self._fill("patience_restart", flags.ctypes.data, flags.size)

    def like(self, **changes: Any) -> "Engine":
        """Returns an engine with the same options but for the changes, which has not been dealt."""
        return Engine(like=self, **{**self._options, **changes})

    def singles(self, games: Iterable[int]) -> Iterator["Engine"]:
        """Yields an engine for each of the games, which goes on as that game would have."""
        saved = self.ask("save") if self.dealt else {}
        for game in games:
            single = self.like(games=1, autoreset="disabled")
            if self._dealt is not None:
                own = {"stride": self.games, **saved, "games": [saved["games"][game]]}
                single.deal(replace(self._dealt, first=None), json.dumps(own))
            yield single

    def copy(self, source: "Engine", games: NDArray[np.int64], seeds: NDArray[np.uint64] | None) -> None:
        """Puts source's games in place of these, or none for -1. With seeds, unseen cards are drawn afresh."""
        address = None if seeds is None else address_of(seeds)
        self._fill("patience_copy", source._handle, address_of(games), address, games.size)
        self._dealt = self._dealt or Choice(Deals())

    def step(self, actions: ArrayLike, games: NDArray[np.int64] | None = None) -> None:
        given, shape = np.asarray(actions), (self._actions if games is None else games).shape
        if given.dtype.kind not in "iu" and given.size:
            raise TypeError(f"the actions are of type {given.dtype}, want whole numbers")
        if given.shape != shape:
            raise ValueError(f"the actions have shape {given.shape}, want {shape}: one for each game")
        if games is None:
            self._actions[:] = given
        else:
            self._actions[:] = _SKIP
            self._actions[games] = given
        self._fill("patience_step", self._actions_address, self.games)
        if self._forfeits is not None and (ended := int(np.count_nonzero(self.out.terminated))):
            self._forfeits = self._forfeits + ended if ended == np.count_nonzero(self.out.illegal) else 0
            if self._forfeits >= _MOST_FORFEITS + self.games:
                raise _library.IllegalActionError(
                    f'{self._forfeits} games in a row were lost by an illegal action. Choose by info["action_mask"], '
                    'or take a -v2 id with observation="moves", where none is illegal, or give illegal_action="replace"'
                )

    def list_lines(self, choices_address: int | None, lines: _library.Lines) -> None:
        self._call("patience_list_lines", choices_address, self.games, self.out.batch, lines)

    def _fill(self, function: str, *arguments: object) -> None:
        self.out.renew()
        self._call(function, *arguments, self.out.batch)

    def masks(self) -> NDArray[np.bool_]:
        """Returns new masks, whatever has become of those that were handed out."""
        masks = np.empty(self.out.masks.shape, np.bool_)
        self._call("patience_masks", address_of(masks), masks.size)
        return masks

    def deal_numbers(self) -> NDArray[np.int64]:
        numbers = np.empty(self.games, np.int64)
        self._call("patience_deal_numbers", address_of(numbers), numbers.size)
        return numbers

    def request(self, request: str, **arguments: object) -> bytes:
        return self._call("patience_request", request.encode(), _encode(arguments))

    def ask(self, request: str, **arguments: object) -> Any:
        return json.loads(self.request(request, **arguments))

    def run_job(self, request: str, answer: Callable[[io.BytesIO], object] | None = None, **arguments: object) -> bytes:
        """Runs long work, which a Ctrl-C stops, and passes its questions to answer."""
        with self.turn, self._stopping():
            reply = self.request(request, **arguments)
            while not reply.startswith(_RESULT):
                if answer is not None and reply.startswith(_QUESTION):
                    question = io.BytesIO(reply)  # which, unlike a slice, copies nothing
                    question.seek(1)
                    reply = self.request("continue", answer=answer(question))
                else:
                    reply = self.request("continue")
            return reply[1:]

    @contextlib.contextmanager
    def _stopping(self) -> Iterator[None]:
        try:
            yield
        except BaseException:
            with contextlib.suppress(ValueError):  # another thread has closed the engine
                self.request("stop")
            raise

    def agent_actions(self, agent: str | os.PathLike[str], seed: int) -> NDArray[np.int64]:
        name = path_text(agent)
        if name not in self._known_agents:
            for note in self.ask("check_agents", agents=[name]):
                warnings.warn(note, stacklevel=3)
            self._known_agents.add(name)
        # A job costs more than one quick answer does.
        if self.games == 1 and not name.lstrip().startswith("search"):
            reply = self.request("act", name=name, seed=seed)
        else:
            reply = self.run_job("start_act", name=name, seed=seed)
        return np.frombuffer(reply, np.int64).copy()

    def feature_sets(self) -> dict[str, int]:
        return dict(self.ask("feature_sets"))

    def features(self, name: str | None) -> Features:
        return decode_features(self.request("features", name=name or "default"))
