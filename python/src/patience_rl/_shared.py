"""What the single and the vector environment have in common."""

import copy
import os
import warnings
from collections.abc import Mapping
from dataclasses import replace
from typing import Any, TypeVar

import numpy as np
from gymnasium import Space, error, logger
from gymnasium.envs.registration import EnvSpec
from numpy.typing import NDArray

from patience_rl._deals import OPTIONS, Deals
from patience_rl._engine import Engine, open_games
from patience_rl._features import Features, decode_features
from patience_rl._games import read_spec
from patience_rl._spaces import Form

_Self = TypeVar("_Self", bound="OnEngine")


class OnEngine:
    metadata: dict[str, Any]
    render_mode: str | None
    _engine: Engine
    _deals: Deals
    _form: Form
    _spec: EnvSpec | None = None
    _warned: frozenset[str] = frozenset()
    _has_critic = False
    #: A vector's ``copy``. A single game copies its row out of the engine's arrays, which may so be overwritten.
    _copies = False

    def _set_up(self, game: str, options: dict[str, Any], session: dict[str, Any], render_mode: str | None) -> None:
        """Takes the arguments of open_games."""
        if render_mode is not None and render_mode not in self.metadata["render_modes"]:
            raise ValueError(f"render_mode is {render_mode!r}, want one of {', '.join(self.metadata['render_modes'])}")
        self.render_mode = render_mode
        self._engine, self._deals = open_games(game, options, **session)

    @classmethod
    def _beside(cls: type[_Self], source: "OnEngine", engine: Engine, deals: Deals) -> _Self:
        """Returns an environment that shows another engine's games as source shows its own."""
        env = cls.__new__(cls)
        env._engine, env._deals = engine, deals
        env.render_mode, env._has_critic = source.render_mode, source._has_critic
        env._take_form(source._form)
        return env

    def _take_form(self, form: Form) -> None:
        """Keeps the form, and makes the spaces."""
        raise NotImplementedError

    def __setstate__(self, state: dict[str, Any]) -> None:
        self.__dict__.update(state)
        if "_form" not in state:  # a pickle from before masks were bool
            self._take_form(Form(self.game_spec, "uint8", state.get("_keys") or False))
        self._engine.out.choose(self._form.dtype, self._copies)

    @property
    def spec(self) -> EnvSpec | None:
        """How Gymnasium made the environment, with paths as text so that it can be written as JSON."""
        return self._spec

    @spec.setter
    def spec(self, spec: EnvSpec | None) -> None:
        if spec is not None:
            spec = replace(
                spec, kwargs={k: os.fspath(v) if isinstance(v, os.PathLike) else v for k, v in spec.kwargs.items()}
            )
        self._spec = spec

    @property
    def game_spec(self) -> dict[str, Any]:
        """The game's id, and the meaning of its cells and actions, as ``patience spec --json`` prints them."""
        return self._engine.spec

    @property
    def feature_sets(self) -> dict[str, int]:
        """The name and number of inputs of each feature set, the default first."""
        return dict(self._engine.ask("feature_sets"))

    def features(self, name: str | None = None) -> Features:
        """Returns the features of each legal action, from the set that training uses unless one is named."""
        return decode_features(self._started().request("features", name=name or "default"))

    @property
    def _open_game(self) -> str:
        """The game whose observation a critic gets."""
        rules = self.game_spec["game"].rpartition(",view=")[0]
        return f"{rules},view=open,observation={'planes' if len(self._form.shape) > 1 else 'cells'}"

    @property
    def critic_observation_space(self) -> "Space[Any]":
        """The space of one game's ``info["critic_observation"]``."""
        return Form(read_spec(self._open_game), self._form.dtype).observation_space

    def _critic_observations(self) -> NDArray[Any]:
        cells = np.frombuffer(self._engine.request("critic", name=self._open_game), np.uint8)
        return cells.reshape(self._engine.games, -1, *self._form.shape[1:]).astype(self._form.dtype)

    def __copy__(self: _Self) -> _Self:
        # A shallow copy would go on playing the same games.
        return copy.deepcopy(self)

    def __deepcopy__(self: _Self, memo: dict[int, object]) -> _Self:
        twin = memo[id(self)] = object.__new__(type(self))
        for name in ("deals", "positions"):
            if self._spec is not None and (listed := self._spec.kwargs.get(name)) is not None:
                memo[id(listed)] = listed  # it may be long
        with self._engine.turn:
            twin.__setstate__(copy.deepcopy(self.__dict__, memo))
        return twin

    def _started(self) -> Engine:
        if not self._engine.dealt:
            raise error.ResetNeeded("no cards have been dealt; call reset first")
        return self._engine

    def _describe(self) -> list[dict[str, Any]]:
        return list(self._started().ask("describe"))

    def render(self) -> Any:
        """Returns what the player knows of each game, as text or as a picture."""
        if self.render_mode is None:
            logger.warn('render needs a render_mode, such as "ansi", when the environment is made')
            return None
        if self.render_mode != "rgb_array":
            return tuple(game["text"] for game in self._describe())
        from patience_rl._picture import draw_table

        look = self._engine.ask("look")
        return tuple(draw_table(look, game["piles"], game["text"]) for game in self._describe())

    def _warn_once(self, message: str) -> None:
        if message not in self._warned:
            self._warned |= {message}
            warnings.warn(message, stacklevel=4)

    def _own_options(self, options: Mapping[str, Any] | None, *more: str) -> dict[str, Any]:
        """Leaves out the options of reset that a wrapper has passed down."""
        known, options = (*OPTIONS, *more), options or {}
        for name in options.keys() - set(known):
            self._warn_once(f"reset takes no notice of the option {name!r}; its own are {', '.join(known)}")
        return {name: value for name, value in options.items() if name in known}
