"""Stable-Baselines3's VecEnv on the native vector. It needs the extra ``sb3``."""

import time
from collections.abc import Mapping, Sequence
from typing import Any, cast

import gymnasium
import numpy as np
from numpy.typing import NDArray
from stable_baselines3.common.monitor import Monitor
from stable_baselines3.common.vec_env import DummyVecEnv, VecEnv
from stable_baselines3.common.vec_env.base_vec_env import VecEnvIndices, VecEnvObs, VecEnvStepReturn

from patience_rl.env import PatienceEnv, single_games

__all__ = ["make_vec_env"]

# The vector's methods with a row for each game, and a single game's names for them.
_BY_ROWS = {"action_masks": "action_masks", "deal_numbers": "deal_number", "agent_actions": "agent_action"}
# A single game's methods that change it. The others can be asked of a copy.
_CHANGING = ("reset", "step", "close", "set_wrapper_attr")
_BEGINNING = {"action_mask": None, "won": False, "is_success": False, "illegal_action": False}
_GOING_ON = {**_BEGINNING, "TimeLimit.truncated": False}


def make_vec_env(env_id: str, n_envs: int = 1, *, seed: int | None = None, **options: Any) -> VecEnv:
    """Returns that many games, with masks for MaskablePPO and episode statistics.

    The options are those of :class:`patience_rl.PatienceVectorEnv`, but for ``autoreset_mode``. They, or one dict for
    ``set_options``, choose deals that the games share out. Once a game has options of its own, or is stepped alone,
    each goes on as a single environment, which is slower.
    """
    if not options.get("copy", True):
        raise ValueError("copy is False, but Stable-Baselines3 reads an observation after the next step; leave it out")
    # A step that deals again does not say what a critic last saw.
    mode = "Disabled" if options.get("critic_observation") else "SameStep"
    envs = _NativeVecEnv(gymnasium.make_vec(env_id, n_envs, "vector_entry_point", autoreset_mode=mode, **options))
    if seed is not None:
        envs.seed(seed)
    return envs


class _NativeVecEnv(VecEnv):
    def __init__(self, games: Any) -> None:
        self.games = games
        #: The games, once they have left the native vector.
        self._singles: DummyVecEnv | None = None
        self._shares_options = True
        self._attributes: dict[tuple[int, str], Any] = {}
        self._returns, self._lengths, self._began = np.zeros(games.num_envs), np.zeros(games.num_envs, int), time.time()
        super().__init__(games.num_envs, games.single_observation_space, games.single_action_space)
        self.metadata["render_fps"] = games.metadata["render_fps"]

    def _as_singles(self) -> DummyVecEnv:
        if self._singles is None:
            singles = iter(single_games(self.games, range(self.num_envs)))
            self._singles = DummyVecEnv([singles.__next__] * self.num_envs)
            self._singles.reset_infos = self.reset_infos
            self.games.close()
        return self._singles

    def set_options(self, options: list[dict[str, Any]] | dict[str, Any] | None = None) -> None:
        super().set_options(options)
        self._shares_options = isinstance(options, dict) and not options.keys() & {"deal", "position"}

    def reset(self) -> VecEnvObs:
        seeds, options = self._seeds, self._options
        self._reset_seeds()
        self._reset_options()
        self._returns[:], self._lengths[:] = 0, 0
        if self._singles is not None or (any(options) and not self._shares_options):
            singles = self._as_singles()
            singles._seeds, singles._options = seeds, options
            return singles.reset()
        observations, info = self.games.reset(seed=None if seeds[0] is None else seeds, options=options[0])
        self.reset_infos[:] = _infos(info, slice(None))
        return cast(VecEnvObs, observations)

    def step_async(self, actions: NDArray[Any]) -> None:
        self._actions = actions

    def step_wait(self) -> VecEnvStepReturn:
        step = self._step_natively if self._singles is None else self._singles.step
        observations, rewards, ended, infos = step(self._actions)
        self._returns += rewards
        self._lengths += 1
        seconds = round(time.time() - self._began, 6)
        for game in ended.nonzero()[0].tolist():
            earned, length = self._returns.item(game), self._lengths.item(game)
            infos[game]["episode"] = {"r": round(earned, 6), "l": length, "t": seconds}
            self._returns[game], self._lengths[game] = 0, 0
        return observations, rewards, ended, infos

    def _step_natively(self, actions: NDArray[Any]) -> VecEnvStepReturn:
        observations, rewards, terminated, truncated, info = self.games.step(actions)
        ended = terminated | truncated
        # Copying a dict is the quickest way to make one for every game.
        infos: list[dict[str, Any]] = [dict(_GOING_ON, action_mask=mask) for mask in info["action_mask"]]
        for game in info["illegal_action"].nonzero()[0].tolist():
            infos[game]["illegal_action"] = True
        for each, seen in zip(infos, info.get("critic_observation", ()), strict=False):
            each["critic_observation"] = seen
        # Few games end in a step, so a loop is quicker than indexing by arrays.
        games = ended.nonzero()[0].tolist()
        for game in games:
            ending, won = infos[game], info["won"].item(game)
            ending |= {"won": won, "is_success": won, "TimeLimit.truncated": truncated.item(game)}
            if "final_obs" in info:
                self.reset_infos[game] = dict(_BEGINNING, action_mask=ending["action_mask"].copy())
                ending["action_mask"] = info["final_info"]["action_mask"][game].copy()
                ending["terminal_observation"] = info["final_obs"][game].copy()
        if games and "final_obs" not in info:
            last = _rows(observations, games)
            observations, info = self.games.reset(options={"reset_mask": ended})
            for game, seen, beginning in zip(games, last, _infos(info, games), strict=True):
                infos[game]["terminal_observation"], self.reset_infos[game] = seen, beginning
        return observations, rewards, ended, infos

    def close(self) -> None:
        (self._singles or self.games).close()

    def get_images(self) -> Sequence[NDArray[Any] | None]:
        return self.env_method("render") if self.render_mode == "rgb_array" else [None] * self.num_envs

    def get_attr(self, attr_name: str, indices: VecEnvIndices = None) -> list[Any]:
        games = self._numbers(indices)
        unset = [game for game in games if (game, attr_name) not in self._attributes]
        found = dict(zip(unset, self._own_attributes(attr_name, unset) if unset else [], strict=True))
        return [found[game] if game in found else self._attributes[game, attr_name] for game in games]

    def _own_attributes(self, name: str, games: list[int]) -> list[Any]:
        if self._singles is not None:
            return self._singles.get_attr(_BY_ROWS.get(name, name), games)
        if hasattr(PatienceEnv, name) and not hasattr(self.games, name):
            return [getattr(single, name) for single in single_games(self.games, games)]
        return [getattr(self.games, f"single_{name}", None) or getattr(self.games, name)] * len(games)

    def set_attr(self, attr_name: str, value: Any, indices: VecEnvIndices = None) -> None:
        self._attributes |= {(game, attr_name): value for game in self._numbers(indices)}

    def env_method(
        self, method_name: str, *arguments: Any, indices: VecEnvIndices = None, **keywords: Any
    ) -> list[Any]:
        """Calls a single game's method, or one of the native vector's, such as deal_numbers or agent_actions."""
        games = self._numbers(indices)
        if method_name == "reset":
            self._returns[games], self._lengths[games] = 0, 0
            if self._singles is None and (answers := self._reset_natively(games, **keywords)):
                return answers
        if self._singles is not None or method_name in _CHANGING:
            name = _BY_ROWS.get(method_name, method_name)
            return self._as_singles().env_method(name, *arguments, indices=games, **keywords)
        if method_name not in _BY_ROWS and hasattr(PatienceEnv, method_name):
            return [getattr(single, method_name)(*arguments, **keywords) for single in single_games(self.games, games)]
        answer = getattr(self.games, method_name)(*arguments, **keywords)
        if method_name not in _BY_ROWS:
            return [answer] * len(games)
        return list(answer if indices is None else answer[games])

    def _reset_natively(
        self, games: list[int], seed: int | None = None, options: Mapping[str, Any] | None = None
    ) -> list[Any]:
        """Returns nothing if the vector cannot do just what single games would."""
        chosen = np.isin(np.arange(self.num_envs), games)
        if chosen.all() and set(options or {}) <= {"split"}:
            observations, info = self.games.reset(seed=None if seed is None else [seed] * len(chosen), options=options)
        elif seed is None and not options:
            observations, info = self.games.reset(options={"reset_mask": chosen})
        else:
            return []
        return list(zip(_rows(observations, games), _infos(info, games), strict=True))

    def env_is_wrapped(self, wrapper_class: type, indices: VecEnvIndices = None) -> list[bool]:
        return [issubclass(Monitor, wrapper_class)] * len(self._numbers(indices))

    def _numbers(self, indices: VecEnvIndices) -> list[int]:
        every = range(self.num_envs)
        return list(every) if indices is None else [every[game] for game in self._get_indices(indices)]


def _rows(arrays: Any, games: Any) -> list[Any]:
    """Splits an array, or a dict of them, into one for each of the games."""
    if not isinstance(arrays, dict):
        return list(arrays[games]) if arrays.ndim > 1 else list(arrays[games].tolist())
    columns = (_rows(array, games) for array in arrays.values())
    return [dict(zip(arrays, row, strict=True)) for row in zip(*columns, strict=True)]


def _infos(info: Mapping[str, Any], games: Any) -> list[dict[str, Any]]:
    return _rows({key: info[key] for key in (*_BEGINNING, "critic_observation") if key in info}, games)
