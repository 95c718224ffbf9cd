"""A batch of games in the Go engine, which both environments and evaluation stand on."""

import contextlib
import io
import json
import os
import threading
import warnings
import weakref
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from patience_rl import _library
from patience_rl._buffers import Buffers
from patience_rl._deals import OPTIONS, Choice, Deals, KeptList
from patience_rl._games import game_name, read_spec
from patience_rl._program import path_text

# The checkers of Gymnasium and Stable-Baselines3 lose about a dozen games by illegal actions.
_MOST_FORFEITS = 50
_SKIP = np.iinfo(np.int64).min
_QUESTION, _RESULT = b"Q", b"R"


class Engine:
    """Each call that changes the games writes their rows into ``out``. The games are freed with their engine.

    A lazy one loads the library only when it first needs to, so that a process can read its spaces and still fork.
    """

    def __init__(self, game: str, *, lazy: bool = False, like: "Engine | None" = None, **options: Any) -> None:
        """The options are those of the request open. An illegal_action of None loses, but not game after game."""
        self._options = {"game": game, "games": 1, "autoreset": "disabled", **options}
        self._handle: int | None = None
        self._closer: Callable[[], object] = lambda: None
        self._lock = threading.RLock()
        self._known_agents: set[str] = set()
        self.dealt: Choice | None = None
        if like is not None:
            self._open(like._handle)
            self.spec: dict[str, Any] = like.spec
        elif lazy and not _library.is_loaded():
            self.spec = read_spec(game)
            del self.spec["inputs"]
        else:
            self.spec = self._open()["spec"]
        # The id holds a custom pack, so a copy needs no file.
        self._options["game"] = self.spec["game"]
        self.games: int = self._options["games"]
        self.out = Buffers(self.spec, self.games, has_finals=self._options["autoreset"] == "same_step")
        self._forfeits = 0 if options.get("illegal_action") is None and "rows" not in self.spec else None

    def _open(self, like: int | None = None) -> Any:
        opened = json.loads(_library.request(like or 0, "open", self._options))
        self._handle = opened["handle"]
        self._closer = weakref.finalize(self, _library.close, opened["handle"])
        return opened

    @property
    def turn(self) -> contextlib.AbstractContextManager[object]:
        """Hold this from a call until its results have been read, so that threads take turns."""
        _library.refuse_fork()
        return self._lock

    def close(self) -> None:
        """Frees the games, until the next deal."""
        self._closer()
        self._handle, self.dealt = 0, None  # no handle 0 is ever open

    def request(self, name: str, array: NDArray[Any] | None = None, /, **arguments: object) -> bytes:
        with self.turn:
            handle = self._open()["handle"] if self._handle is None else self._handle
            return _library.request(handle, name, arguments, array, self.out.batch)

    def ask(self, name: str, array: NDArray[Any] | None = None, /, **arguments: object) -> Any:
        return json.loads(self.request(name, array, **arguments))

    def change(self, name: str, array: NDArray[Any] | None = None, /, **arguments: object) -> None:
        """Makes a request that changes the games."""
        self.out.renew()
        self.request(name, array, **arguments)

    def __getstate__(self) -> dict[str, Any]:
        saved = self.request("save").decode() if self.dealt else None
        return {"options": self._options, "dealt": self.dealt, "saved": saved}

    def __setstate__(self, state: dict[str, Any]) -> None:
        dealt = state["dealt"]
        Engine.__init__(self, lazy=dealt is None, **state["options"])
        if isinstance(dealt, dict):  # a pickle of the first release
            listed = KeptList(dealt["list"]) if "list" in dealt else None
            dealt = Choice(Deals(dealt.get("split", "train"), dealt["start"], listed))
        if dealt is not None:
            self.deal(dealt, saved=state["saved"])

    def deal_keys(self, choice: Choice) -> dict[str, Any]:
        """Returns a choice as the library takes it."""
        deals = choice.deals
        keys = {"split": deals.split, "start": deals.start, "episodes": deals.episodes, "first": choice.first}
        return keys | {"kept": deals.listed and deals.listed.handle(self.ask), "cards_seed": choice.cards_seed}

    def deal(self, choice: Choice, **more: object) -> None:
        """Starts on new deals. cmd/libpatience/deals.go has the other keys."""
        self._handle = self._handle or None  # a closed engine opens again
        self.change("deal", **self.deal_keys(choice), **more)
        self.dealt = choice

    def like(self, **changes: Any) -> "Engine":
        """Returns an engine with the same options but for the changes, which has not been dealt."""
        return Engine(like=self, **{**self._options, **changes})

    def singles(self, games: Iterable[int]) -> Iterator["Engine"]:
        """Yields an engine for each of the games, which goes on as that game would have."""
        saved = self.ask("save") if self.dealt else {}
        for game in games:
            single = self.like(games=1, autoreset="disabled")
            if self.dealt:
                own = {"stride": self.games, **saved, "games": [saved["games"][game]]}
                single.deal(replace(self.dealt, first=None), saved=json.dumps(own))
            yield single

    def copy(self, source: "Engine", games: ArrayLike, seeds: NDArray[np.uint64] | None) -> None:
        """Puts source's games in place of these, or none for -1. With seeds, unseen cards are drawn afresh."""
        self.change("load", seeds, kept=int(source.request("snapshot", np.array(games, np.intp))))
        self.dealt = self.dealt or Choice(Deals())

    def step(self, actions: ArrayLike, games: NDArray[np.int64] | None = None) -> None:
        given, shape = np.asarray(actions), (self.games if games is None else games.size,)
        if given.dtype.kind not in "iu" and given.size:
            raise TypeError(f"the actions are of type {given.dtype}, want whole numbers")
        if given.shape != shape:
            raise ValueError(f"the actions have shape {given.shape}, want {shape}: one for each game")
        if games is None:
            every = given.astype(np.int64)
        else:
            every = np.full(self.games, _SKIP, np.int64)
            every[games] = given
        self.change("step", every)
        if self._forfeits is not None and (ended := int(np.count_nonzero(self.out.terminated))):
            self._forfeits = self._forfeits + ended if ended == np.count_nonzero(self.out.illegal) else 0
            if self._forfeits >= _MOST_FORFEITS + self.games:
                raise _library.IllegalActionError(
                    f'{self._forfeits} games in a row were lost by an illegal action. Choose by info["action_mask"], '
                    'or take a -v2 id with observation="moves", where none is illegal, or give illegal_action="replace"'
                )

    def deal_numbers(self) -> NDArray[np.int64]:
        return np.frombuffer(self.request("deal_numbers"), np.int64).copy()

    def run_job(self, name: str, answer: Callable[[io.BytesIO], object] | None = None, /, **arguments: object) -> bytes:
        """Runs long work, which a Ctrl-C stops, and passes its questions to answer."""
        with self.turn:
            try:
                reply = self.request(name, **arguments)
                while not reply.startswith(_RESULT):
                    if answer is not None and reply.startswith(_QUESTION):
                        question = io.BytesIO(reply)  # which, unlike a slice, copies nothing
                        question.seek(1)
                        reply = self.request("continue", answer=answer(question))
                    else:
                        reply = self.request("continue")
            except BaseException:
                with contextlib.suppress(ValueError):  # another thread has closed the engine
                    self.request("stop")
                raise
            return reply[1:]

    def agent_actions(self, agent: str | os.PathLike[str], seed: int) -> NDArray[np.int64]:
        name = path_text(agent)
        if name not in self._known_agents:
            for note in self.ask("check_agent", name=name):
                warnings.warn(note, stacklevel=3)
            self._known_agents.add(name)
        # A job costs more than one quick answer does.
        if self.games == 1 and not name.lstrip().startswith("search"):
            reply = self.request("act", name=name, seed=seed)
        else:
            reply = self.run_job("start_act", name=name, seed=seed)
        return np.frombuffer(reply, np.int64).copy()


def open_games(game: str, options: Mapping[str, Any], **session: Any) -> tuple[Engine, Deals]:
    """Takes the OPTIONS that choose deals, and the game's own. The session's are those of an Engine."""
    rules = {key: value for key, value in options.items() if key not in OPTIONS}
    engine = Engine(game_name(game, rules), **session)
    return engine, Deals().changed(engine.spec["game"], options)
