"""What the single and the vector environment have in common."""

import copy
import os
import warnings
from collections.abc import Mapping
from dataclasses import replace
from typing import Any, TypeAlias, TypeVar

import numpy as np
from gymnasium import error, spaces
from gymnasium.envs.registration import EnvSpec
from numpy.typing import NDArray

from patience_rl._deals import OPTIONS, Deals
from patience_rl._engine import Engine
from patience_rl._features import Features

_Self = TypeVar("_Self", bound="OnEngine")
#: False, True, or the keys for the observation and the mask.
MaskInObservation: TypeAlias = bool | tuple[str, str]


class OnEngine:
    metadata: dict[str, Any]
    render_mode: str | None
    _engine: Engine
    _deals: Deals
    _keys: tuple[str, str] | None = None
    _spec: EnvSpec | None = None
    _warned: frozenset[str] = frozenset()
    _last_seed: object = None

    def _choose_outputs(self, render_mode: str | None, mask_in_observation: MaskInObservation) -> None:
        if render_mode is not None and render_mode not in self.metadata["render_modes"]:
            raise ValueError(f"render_mode is {render_mode!r}, want one of {', '.join(self.metadata['render_modes'])}")
        self.render_mode = render_mode
        if mask_in_observation is True:
            self._keys = ("observation", "action_mask")
        elif mask_in_observation:
            if not isinstance(mask_in_observation, tuple | list) or len(set(mask_in_observation)) != 2:
                raise ValueError(
                    f'mask_in_observation is {mask_in_observation!r}, want True or two keys: ("obs", "mask")'
                )
            self._keys = (mask_in_observation[0], mask_in_observation[1])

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
        return self._engine.feature_sets()

    def features(self, name: str | None = None) -> Features:
        """Returns the features of each legal action, from the default set unless one is named."""
        return self._started().features(name)

    def __copy__(self: _Self) -> _Self:
        # A shallow copy would go on playing the same games.
        return copy.deepcopy(self)

    def __deepcopy__(self: _Self, memo: dict[int, object]) -> _Self:
        twin = memo[id(self)] = object.__new__(type(self))
        if self._spec is not None and (listed := self._spec.kwargs.get("deals")) is not None:
            memo[id(listed)] = listed  # it may be long
        with self._engine.turn:
            twin.__dict__.update(copy.deepcopy(self.__dict__, memo))
        return twin

    def _started(self) -> Engine:
        if not self._engine.dealt:
            raise error.ResetNeeded("no cards have been dealt; call reset first")
        return self._engine

    def _spaces(self) -> tuple["spaces.Space[Any]", "spaces.Discrete[Any]"]:
        fields, actions = self.game_spec["fields"], self.game_spec["actions"]
        high = np.repeat([field["max"] for field in fields], [field["length"] for field in fields])
        high = high.astype(np.uint8).reshape(self.game_spec["observation_shape"])
        cells = spaces.Box(np.zeros_like(high), high, dtype=np.uint8)
        if self._keys is None:
            return cells, spaces.Discrete(actions)
        mask = spaces.Box(0, 1, (actions,), np.int8)
        return spaces.Dict({self._keys[0]: cells, self._keys[1]: mask}), spaces.Discrete(actions)

    def _observation(self, cells: NDArray[np.uint8], masks: NDArray[np.int8]) -> Any:
        return cells if self._keys is None else {self._keys[0]: cells, self._keys[1]: masks.copy()}

    def _describe(self) -> list[dict[str, Any]]:
        return list(self._started().ask("describe"))

    def _frames(self) -> list[Any]:
        """Returns each game's text or picture."""
        if self.render_mode != "rgb_array":
            return [game["text"] for game in self._describe()]
        from patience_rl._picture import draw_table

        look = self._engine.ask("look")
        return [draw_table(look, game["piles"], game["text"]) for game in self._describe()]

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

    def _check_seed(self, seed: object, options: Mapping[str, Any]) -> None:
        """Warns of a second seed that will not give other deals."""
        if seed is None or options or self._deals.start is None:
            return
        if self._last_seed not in (None, seed):
            self._warn_once(f"start={self._deals.start} fixes the first deal, so every seed gives it; leave start out")
        self._last_seed = seed
