"""Many games as a Gymnasium VectorEnv, stepped by one call into Go."""

import os
from typing import Any

import gymnasium
import numpy as np
from gymnasium.vector import AutoresetMode, VectorEnv
from gymnasium.vector.utils import batch_space
from numpy.typing import ArrayLike, NDArray

from patience_rl._deals import DealList, Deals
from patience_rl._engine import Engine, game_name
from patience_rl._shared import OnEngine, checked_render_mode


def _autoreset_mode(given: AutoresetMode | str) -> AutoresetMode:
    for mode in AutoresetMode:
        if given in (mode, mode.value, mode.name.lower()):
            return mode
    raise ValueError(f"autoreset_mode is {given!r}, want one of {', '.join(mode.value for mode in AutoresetMode)}")


class PatienceVectorEnv(OnEngine, VectorEnv[NDArray[np.uint8], Any, NDArray[Any]]):
    """Of n games, the i-th plays deals start+i, start+i+n and so on. Every call returns new arrays.

    Args:
        num_envs: the number of games.
        autoreset_mode: any of Gymnasium's three.
        workers: the most threads to use, or 0 for all cores. Results do not depend on it.

    The other arguments are those of :class:`PatienceEnv`.
    """

    metadata = {"render_modes": ["ansi"], "render_fps": 4, "autoreset_mode": AutoresetMode.NEXT_STEP}  # noqa: RUF012

    def __init__(
        self,
        game: str,
        num_envs: int = 1,
        *,
        autoreset_mode: AutoresetMode | str = AutoresetMode.NEXT_STEP,
        workers: int = 0,
        split: str | None = None,
        start: int | None = None,
        deals: DealList | None = None,
        illegal_action: str = "lose",
        render_mode: str | None = None,
        **rules: object,
    ) -> None:
        self.autoreset_mode = _autoreset_mode(autoreset_mode)
        self.metadata = {**self.metadata, "autoreset_mode": self.autoreset_mode}
        self.render_mode = checked_render_mode(render_mode, self.metadata["render_modes"])
        self._engine = Engine(
            game_name(game, rules), num_envs, workers, self.autoreset_mode.name.lower(), illegal_action
        )
        self._deals = Deals().changed(self._engine, {"split": split, "start": start, "deals": deals})
        self.num_envs = num_envs
        self._all = np.ones(num_envs, np.bool_)
        self.single_observation_space, self.single_action_space = self._spaces()
        self.observation_space = batch_space(self.single_observation_space, num_envs)
        self.action_space = batch_space(self.single_action_space, num_envs)

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[NDArray[np.uint8], dict[str, Any]]:
        """Moves every game to its next deal, or only those flagged in the option ``reset_mask``.

        A seed, or the options split, start or deals, begin the sequence anew.
        """
        options = dict(options or {})
        if (chosen := options.pop("reset_mask", None)) is not None:
            chosen = np.asarray(chosen)
            if seed is not None or options:
                raise ValueError("reset_mask keeps the other games' deals, so it takes no seed and no other option")
            if chosen.dtype != np.bool_ or chosen.shape != self._all.shape:
                raise ValueError(
                    f"reset_mask is {chosen.dtype} of shape {chosen.shape}, want bool of {self._all.shape}"
                )
            self._started().restart(chosen)
        elif seed is None and not options and self._engine.dealt:
            self._engine.restart(self._all)
        else:
            super().reset(seed=seed)
            deals = self._deals.changed(self._engine, options)
            self._engine.deal(deals.choice(self.np_random))
            self._deals = deals
        return self._engine.observations, self._info()

    def step(
        self, actions: ArrayLike
    ) -> tuple[NDArray[np.uint8], NDArray[np.float32], NDArray[np.bool_], NDArray[np.bool_], dict[str, Any]]:
        engine = self._started()
        engine.step(actions)
        info = self._info()
        if self.autoreset_mode is AutoresetMode.SAME_STEP and (ended := engine.terminated | engine.truncated).any():
            final = {"won": info["won"], "illegal_action": info["illegal_action"]}
            info |= _flagged({"final_obs": engine.final_observations, "final_info": _flagged(final, ended)}, ended)
        return engine.observations, engine.rewards.copy(), engine.terminated.copy(), engine.truncated.copy(), info

    def _info(self) -> dict[str, Any]:
        engine = self._engine
        info = {"action_mask": engine.masks, "won": engine.won.copy(), "illegal_action": engine.illegal.copy()}
        return _flagged(info, self._all.copy())

    def action_masks(self) -> NDArray[np.int8]:
        """Returns 1 for each legal action, a row for each game. A game that has terminated has none."""
        return self._started().masks.copy()

    def deal_numbers(self) -> NDArray[np.int64]:
        """Returns the number of each game's deal, which gives its cards away: for records, not for a player."""
        return self._started().deal_numbers.copy()

    def agent_actions(self, agent: str | os.PathLike[str], seed: int = 0) -> NDArray[np.int64]:
        """Returns a built-in agent's or a policy file's action in each game, or 0 where none is legal."""
        return self._started().agent_actions(agent, seed)

    def render(self) -> Any:
        """Returns what the player knows of each game, as text."""
        if self.render_mode is None:
            gymnasium.logger.warn('render needs render_mode="ansi" when the environment is made')
            return None
        return tuple(game["text"] for game in self._describe())

    def close_extras(self, **kwargs: Any) -> None:
        # Gymnasium also closes an environment whose constructor failed.
        if hasattr(self, "_engine"):
            self._engine.close()


def _flagged(info: dict[str, Any], rows: NDArray[np.bool_]) -> dict[str, Any]:
    """Adds Gymnasium's _key entries, which say what rows each key holds."""
    return info | {"_" + key: rows for key in info}
