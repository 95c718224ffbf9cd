"""Many games as a Gymnasium VectorEnv, stepped by one call into Go."""

import os
from collections.abc import Sequence
from typing import Any, TypeAlias

import gymnasium
import numpy as np
from gymnasium.vector import AutoresetMode, VectorEnv
from gymnasium.vector.utils import batch_space
from numpy.typing import ArrayLike, NDArray

from patience_rl._deals import Choice, DealList, Deals
from patience_rl._engine import Engine
from patience_rl._games import game_name
from patience_rl._shared import OnEngine
from patience_rl._spaces import Actions, Form, MaskInObservation

_Seed: TypeAlias = int | Sequence[int | None] | None
# In place of the index of a game's first deal, this leaves it as it is.
_GO_ON = -1


def _autoreset_mode(given: AutoresetMode | str) -> AutoresetMode:
    for mode in AutoresetMode:
        if given in (mode, mode.value, mode.name.lower()):
            return mode
    raise ValueError(f"autoreset_mode is {given!r}, want one of {', '.join(mode.value for mode in AutoresetMode)}")


class PatienceVectorEnv(OnEngine, VectorEnv[Any, Any, NDArray[Any]]):
    """Of n games, the i-th plays deals start+i, start+i+n and so on. Every call returns new arrays.

    Args:
        num_envs: the number of games.
        autoreset_mode: any of Gymnasium's three.
        workers: the most threads to use, or 0 for all cores. Results do not depend on it.
        max_episode_steps: truncates each game, as Gymnasium's TimeLimit does.

    The other arguments are those of :class:`PatienceEnv`.
    """

    metadata = {  # noqa: RUF012
        "render_modes": ["ansi", "rgb_array"],
        "render_fps": 4,
        "autoreset_mode": AutoresetMode.NEXT_STEP,
    }

    def __init__(
        self,
        game: str,
        num_envs: int = 1,
        *,
        autoreset_mode: AutoresetMode | str = AutoresetMode.NEXT_STEP,
        workers: int = 0,
        max_episode_steps: int | None = None,
        split: str | None = None,
        start: int | None = None,
        episodes: int | None = None,
        deals: DealList | None = None,
        deal_order: str | None = None,
        illegal_action: str | None = None,
        dtype: str = "uint8",
        mask_in_observation: MaskInObservation = False,
        render_mode: str | None = None,
        **rules: object,
    ) -> None:
        self.autoreset_mode = _autoreset_mode(autoreset_mode)
        self.metadata = {**self.metadata, "autoreset_mode": self.autoreset_mode}
        self._choose_render_mode(render_mode)
        self._engine = Engine(
            game_name(game, rules),
            games=num_envs,
            workers=workers,
            autoreset=self.autoreset_mode.name.lower(),
            illegal_action=illegal_action,
            max_episode_steps=max_episode_steps or 0,
            keep_actions=render_mode is not None,
        )
        chosen = {"split": split, "start": start, "episodes": episodes, "deals": deals, "deal_order": deal_order}
        self._deals = Deals().changed(self.game_spec["game"], chosen)
        self.num_envs = num_envs
        self._all = np.ones(num_envs, np.bool_)
        self._take_form(Form(self.game_spec, dtype, mask_in_observation))

    def _take_form(self, form: Form) -> None:
        self._form = form
        self.single_observation_space, self.single_action_space = form.observation_space, Actions(form.choices)
        self.observation_space = batch_space(self.single_observation_space, self.num_envs)
        self.action_space = batch_space(self.single_action_space, self.num_envs)

    def reset(self, *, seed: _Seed = None, options: dict[str, Any] | None = None) -> tuple[Any, dict[str, Any]]:
        """Moves every game to its next deal, or only those flagged in the option ``reset_mask``.

        A seed, or an option that chooses deals, begins the sequence anew. With a list of seeds, each game starts on
        the deal that a single environment would with its seed.
        """
        engine = self._engine
        with engine.turn:
            options = self._own_options(options, "reset_mask")
            if (chosen := options.pop("reset_mask", None)) is not None:
                if options:
                    raise ValueError("reset_mask keeps the other games' deals, so it takes no other option")
                self._restart(np.asarray(chosen), seed)
            elif seed is None and not options and engine.dealt:
                engine.restart(self._all)
            else:
                deals = self._deals.changed(self.game_spec["game"], options)
                engine.deal(Choice(deals, self._pick(deals, seed)))
                self._deals, self.closed = deals, False
            return self._form.observation(engine.observations, engine.masks), self._info()

    def _restart(self, chosen: NDArray[Any], seed: _Seed) -> None:
        if chosen.dtype != np.bool_ or chosen.shape != self._all.shape:
            raise ValueError(f"reset_mask is {chosen.dtype} of shape {chosen.shape}, want bool of {self._all.shape}")
        engine = self._started()
        if seed is None:
            engine.restart(chosen)
        else:
            engine.deal(Choice(self._deals, tuple(np.where(chosen, self._pick(self._deals, seed), _GO_ON).tolist())))

    def _pick(self, deals: Deals, seed: _Seed) -> tuple[int, ...]:
        """Returns the index among the deals at which each game starts."""
        first = 0
        if seed is None or isinstance(seed, int | np.integer):
            super().reset(seed=None if seed is None else int(seed))
            if deals.start is None and (seed is not None or deals.count is None):
                first = deals.pick(self.np_random)
        elif len(seed) != self.num_envs:
            raise ValueError(f"got {len(seed)} seeds, want one, or one for each of {self.num_envs} games")
        elif deals.start is None:
            return tuple(deals.pick(np.random.default_rng(own), own) for own in seed)
        return tuple(range(first, first + self.num_envs))

    def step(
        self, actions: ArrayLike
    ) -> tuple[Any, NDArray[np.float32], NDArray[np.bool_], NDArray[np.bool_], dict[str, Any]]:
        engine = self._started()
        with engine.turn:
            engine.step(actions)
            info = self._info()
            if self.autoreset_mode is AutoresetMode.SAME_STEP and (ended := engine.terminated | engine.truncated).any():
                masks = engine.final_masks()
                final = {"action_mask": masks, **{key: info[key] for key in ("won", "is_success", "illegal_action")}}
                last = self._final_observations(masks, ended)
                info |= _flagged({"final_obs": last, "final_info": _flagged(final, ended)}, ended)
            observations = self._form.observation(engine.observations, engine.masks)
            return observations, engine.rewards.copy(), engine.terminated.copy(), engine.truncated.copy(), info

    def _final_observations(self, masks: NDArray[np.bool_], ended: NDArray[np.bool_]) -> NDArray[Any]:
        cells = self._engine.final_observations
        if self._form.keys is None:
            return self._form.scaled(cells)
        dicts = np.full(self.num_envs, None, object)
        for game in np.flatnonzero(ended):
            dicts[game] = self._form.observation(cells[game], masks[game])
        return dicts

    def _info(self) -> dict[str, Any]:
        engine = self._engine
        info = {"action_mask": engine.masks.copy(), "won": engine.won.copy(), "is_success": engine.won.copy()}
        return _flagged(info | {"illegal_action": engine.illegal.copy()}, self._all.copy())

    def action_masks(self) -> NDArray[np.bool_]:
        """Returns True for each legal action, a row for each game. A game that has terminated allows all."""
        return self._started().masks.copy()

    def deal_numbers(self) -> NDArray[np.int64]:
        """Returns the number of each game's deal, which gives its cards away: for records, not for a player."""
        return self._started().deal_numbers.copy()

    def agent_actions(self, agent: str | os.PathLike[str], seed: int = 0) -> NDArray[np.int64]:
        """Returns a built-in agent's or a policy file's action in each game, or 0 where none is legal."""
        return self._started().agent_actions(agent, seed)

    def render(self) -> Any:
        """Returns what the player knows of each game, as text or as a picture."""
        if self.render_mode is None:
            gymnasium.logger.warn('render needs a render_mode, such as "ansi", when the environment is made')
            return None
        return tuple(self._frames())

    def close_extras(self, **kwargs: Any) -> None:
        # Gymnasium also closes an environment whose constructor failed.
        if hasattr(self, "_engine"):
            self._engine.close()


def _flagged(info: dict[str, Any], rows: NDArray[np.bool_]) -> dict[str, Any]:
    """Adds Gymnasium's _key entries, which say what rows each key holds."""
    return info | {"_" + key: rows for key in info}
