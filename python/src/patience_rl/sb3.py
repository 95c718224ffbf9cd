"""Stable-Baselines3's VecEnv on the native vector. It needs the extra ``sb3``."""

from typing import Any

import gymnasium
import numpy as np
from numpy.typing import NDArray
from stable_baselines3.common.vec_env import VecEnv, VecMonitor
from stable_baselines3.common.vec_env.base_vec_env import VecEnvIndices, VecEnvObs, VecEnvStepReturn

__all__ = ["make_vec_env"]


def make_vec_env(env_id: str, n_envs: int = 1, *, seed: int | None = None, **options: Any) -> VecEnv:
    """Returns that many games, with masks for MaskablePPO and episode statistics.

    The options are those of :class:`patience_rl.PatienceVectorEnv`, but for ``autoreset_mode``.
    """
    envs = _NativeVecEnv(gymnasium.make_vec(env_id, n_envs, "vector_entry_point", autoreset_mode="SameStep", **options))
    if seed is not None:
        envs.seed(seed)
    return VecMonitor(envs)


class _NativeVecEnv(VecEnv):
    def __init__(self, games: Any) -> None:
        self.games = games
        super().__init__(games.num_envs, games.single_observation_space, games.single_action_space)
        self.metadata["render_fps"] = games.metadata["render_fps"]

    def reset(self) -> VecEnvObs:
        observations: VecEnvObs = self.games.reset(seed=self._seeds[0], options=self._options[0])[0]
        self._reset_seeds()
        self._reset_options()
        return observations

    def step_async(self, actions: NDArray[Any]) -> None:
        self._actions = actions

    def step_wait(self) -> VecEnvStepReturn:
        observations, rewards, terminated, truncated, info = self.games.step(self._actions)
        ended = terminated | truncated
        infos: list[dict[str, Any]] = [{"illegal_action": illegal} for illegal in info["illegal_action"].tolist()]
        for i in np.flatnonzero(ended):
            won = bool(info["won"][i])
            infos[i] |= {"won": won, "is_success": won, "TimeLimit.truncated": bool(truncated[i])}
            infos[i]["terminal_observation"] = info["final_obs"][i]
        return observations, rewards, ended, infos

    def close(self) -> None:
        self.games.close()

    def get_images(self) -> list[NDArray[Any] | None]:
        return list(self.games.render())

    def get_attr(self, attr_name: str, indices: VecEnvIndices = None) -> list[Any]:
        return [getattr(self.games, attr_name) for _ in self._get_indices(indices)]

    def set_attr(self, attr_name: str, value: Any, indices: VecEnvIndices = None) -> None:
        if indices is not None:
            raise ValueError("the games share one environment, so an attribute is set for all of them")
        setattr(self.games, attr_name, value)

    def env_method(
        self, method_name: str, *arguments: Any, indices: VecEnvIndices = None, **keywords: Any
    ) -> list[Any]:
        """Calls a method of the vector that has a row for each game, such as action_masks or agent_actions."""
        rows = getattr(self.games, method_name)(*arguments, **keywords)
        return [rows[i] for i in self._get_indices(indices)]

    def env_is_wrapped(self, wrapper_class: type, indices: VecEnvIndices = None) -> list[bool]:
        return [False for _ in self._get_indices(indices)]
