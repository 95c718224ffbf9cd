"""Many games as a Gymnasium VectorEnv, stepped by one call into Go."""

import operator
import os
from collections.abc import Sequence
from functools import cached_property
from typing import Any, TypeAlias

import gymnasium
import numpy as np
from gymnasium.vector import AutoresetMode, VectorEnv
from gymnasium.vector.utils import batch_space
from numpy.typing import ArrayLike, NDArray

from patience_rl._deals import OPTIONS, Choice, DealList, Deals
from patience_rl._shared import OnEngine
from patience_rl._spaces import Actions, Form, MaskInObservation

_Seed: TypeAlias = int | Sequence[int | None] | None
#: A vector, with its observations and info.
Fork: TypeAlias = "tuple[PatienceVectorEnv, tuple[Any, dict[str, Any]]]"
# In place of the index of a game's first deal, this leaves it as it is.
_GO_ON = -1
_MODES = {name: mode for mode in AutoresetMode for name in (mode, mode.value, mode.name.lower())}


class PatienceVectorEnv(OnEngine, VectorEnv[Any, Any, NDArray[Any]]):
    """Of n games, the i-th plays deals start+i, start+i+n and so on.

    Args:
        num_envs: the number of games.
        autoreset_mode: any of Gymnasium's three.
        workers: the most threads to use, or 0 for all cores. Results do not depend on it.
        copy: by default an array that was handed out never changes. With False, the next call overwrites it.
        max_episode_steps: truncates each game, as Gymnasium's TimeLimit does.

    The other arguments are those of :class:`PatienceEnv`.
    """

    metadata = {  # noqa: RUF012
        "render_modes": ["ansi", "rgb_array"],
        "render_fps": 4,
        "autoreset_mode": AutoresetMode.NEXT_STEP,
    }
    _copies = True

    def __init__(
        self,
        game: str,
        num_envs: int = 1,
        *,
        autoreset_mode: AutoresetMode | str = AutoresetMode.NEXT_STEP,
        workers: int = 0,
        copy: bool = True,
        max_episode_steps: int | None = None,
        split: str | None = None,
        start: int | None = None,
        episodes: int | None = None,
        deals: DealList | None = None,
        deal_order: str | None = None,
        positions: DealList | None = None,
        illegal_action: str | None = None,
        dtype: str = "uint8",
        mask_in_observation: MaskInObservation = False,
        critic_observation: bool = False,
        render_mode: str | None = None,
        **rules: object,
    ) -> None:
        self._choose_autoreset_mode(autoreset_mode)
        self._copies = copy
        chosen = dict(zip(OPTIONS, (split, start, episodes, deals, deal_order, positions), strict=True))
        session = {
            "games": num_envs,
            "workers": workers,
            "autoreset": self.autoreset_mode.name.lower(),
            "illegal_action": illegal_action,
            "max_episode_steps": max_episode_steps,
            "keep_actions": render_mode is not None,
        }
        self._set_up(game, {**chosen, **rules}, session, render_mode)
        self._has_critic = critic_observation
        self._take_form(Form(self.game_spec, dtype, mask_in_observation))

    def _choose_autoreset_mode(self, given: AutoresetMode | str) -> None:
        if given not in _MODES:
            raise ValueError(f"autoreset_mode is {given!r}, want one of {', '.join(m.value for m in AutoresetMode)}")
        self.autoreset_mode = _MODES[given]
        self.metadata = {**self.metadata, "autoreset_mode": self.autoreset_mode}

    def _take_form(self, form: Form) -> None:
        self._form, self.num_envs, self._all = form, self._engine.games, np.ones(self._engine.games, np.bool_)
        self._engine.out.choose(form.dtype, self._copies)
        for space in ("single_observation_space", "single_action_space", "observation_space", "action_space"):
            self.__dict__.pop(space, None)  # an old pickle's

    # The spaces take longer to make than a fork's games do.
    @cached_property
    def single_observation_space(self) -> "gymnasium.Space[Any]":  # type: ignore[override]
        return self._form.observation_space

    @cached_property
    def single_action_space(self) -> "gymnasium.Space[Any]":  # type: ignore[override]
        return Actions(self._form.choices)

    @cached_property
    def observation_space(self) -> "gymnasium.Space[Any]":  # type: ignore[override]
        return batch_space(self.single_observation_space, self.num_envs)

    @cached_property
    def action_space(self) -> "gymnasium.Space[Any]":  # type: ignore[override]
        return batch_space(self.single_action_space, self.num_envs)

    def reset(self, *, seed: _Seed = None, options: dict[str, Any] | None = None) -> tuple[Any, dict[str, Any]]:
        """Moves every game to its next deal, or only those flagged in the option ``reset_mask``.

        A seed, or an option that chooses deals, begins the sequence anew. With a list of seeds, each game starts on
        the deal that a single environment would with its seed, and in an endless split goes on as that would.
        """
        engine = self._engine
        with engine.turn:
            options = self._own_options(options, "reset_mask", "position")
            if (position := options.pop("position", None)) is not None:
                options["positions"] = [position]
            if (chosen := options.pop("reset_mask", None)) is not None:
                if options:
                    raise ValueError("reset_mask keeps the other games' deals, so it takes no other option")
                self._restart(np.asarray(chosen), seed)
            elif seed is None and not options and engine.dealt:
                engine.change("restart", self._all)
            else:
                deals = self._deals.changed(self.game_spec["game"], options)
                alone = np.ndim(seed) > 0 and deals.start is None and deals.count is None  # type: ignore[arg-type]
                engine.deal(deals.choice(self._pick(deals, seed), self.np_random, seed), alone=alone)
                self._deals, self.closed = deals, False
            return self._observe()

    def _observe(self) -> tuple[Any, dict[str, Any]]:
        return self._form.observation(self._engine.out.observations, self._engine.out.masks), self._info()

    def _restart(self, chosen: NDArray[Any], seed: _Seed) -> None:
        if chosen.dtype != np.bool_ or chosen.shape != self._all.shape:
            raise ValueError(f"reset_mask is {chosen.dtype} of shape {chosen.shape}, want bool of {self._all.shape}")
        engine = self._started()
        if seed is None:
            engine.change("restart", chosen.copy())
        else:
            engine.deal(Choice(self._deals, tuple(np.where(chosen, self._pick(self._deals, seed), _GO_ON).tolist())))

    def _pick(self, deals: Deals, seed: _Seed) -> tuple[int, ...]:
        """Returns the index among the deals at which each game starts."""
        if seed is None or isinstance(seed, int | np.integer):
            super().reset(seed=None if seed is None else int(seed))
            return deals.in_a_row(self.num_envs, self.np_random, seed)
        if len(seed) != self.num_envs:
            raise ValueError(f"got {len(seed)} seeds, want one, or one for each of {self.num_envs} games")
        # The first game's generator goes on as the vector's, so that later resets repeat too.
        super().reset(seed=None if seed[0] is None else int(seed[0]))
        if deals.start is not None:
            return tuple(range(self.num_envs))
        return tuple(map(deals.pick, [self.np_random, *map(np.random.default_rng, seed[1:])], seed))

    def step(
        self, actions: ArrayLike, games: ArrayLike | None = None
    ) -> tuple[Any, NDArray[np.float32], NDArray[np.bool_], NDArray[np.bool_], dict[str, Any]]:
        """Takes an action in each game, or in each of the chosen games. Every game has a row in what it returns."""
        engine = self._started()
        with engine.turn:
            engine.step(actions, None if games is None else self._numbers(games, distinct=True))
            (observations, info), out = self._observe(), engine.out
            if self.autoreset_mode is AutoresetMode.SAME_STEP and np.count_nonzero(out.has_final):
                ended = out.has_final.copy()
                final = {key: info[key] for key in ("won", "is_success", "illegal_action")}
                final = _flagged({"action_mask": out.final_masks, **final}, ended)
                info |= _flagged({"final_obs": self._final_observations(ended), "final_info": final}, ended)
            return observations, self._own(out.rewards), self._own(out.terminated), self._own(out.truncated), info

    def _own(self, small: NDArray[Any]) -> NDArray[Any]:
        return small.copy() if self._copies else small

    def _final_observations(self, ended: NDArray[np.bool_]) -> NDArray[Any]:
        out = self._engine.out
        if self._form.keys is None:
            return out.final_observations
        dicts = np.full(self.num_envs, None, object)
        dicts[ended] = list(map(self._form.observation, out.final_observations[ended], out.final_masks[ended]))
        return dicts

    def _info(self) -> dict[str, Any]:
        out = self._engine.out
        info = {"action_mask": out.masks, "won": self._own(out.won), "is_success": self._own(out.won)}
        if self._has_critic:
            info["critic_observation"] = self._critic_observations()
        return _flagged(info | {"illegal_action": self._own(out.illegal)}, self._all.copy())

    def write_into(self, **arrays: Any) -> None:
        """Has later calls write into arrays of the caller's, such as pinned tensors or one row of a rollout.

        The keys are any of observations, masks, rewards, terminated and truncated. Each is a NumPy array or a tensor
        on the CPU, of the shape and type that a step returns. A copy of the vector has arrays of its own.
        """
        with self._engine.turn:
            self._engine.out.adopt(arrays)

    def _numbers(self, games: ArrayLike | None, *, distinct: bool = False) -> NDArray[np.int64]:
        """Reads a choice of games: their numbers, a mask of bool, or None for all."""
        given = self._all if games is None else np.atleast_1d(games)
        if given.dtype == np.bool_ and given.shape == self._all.shape:
            return np.flatnonzero(given)
        if given.size and (given.dtype.kind not in "iu" or given.ndim > 1):
            raise ValueError(f"the games are {given.dtype} of shape {given.shape}, want numbers, or a bool for each")
        if given.size and not 0 <= given.min() <= given.max() < self.num_envs:
            raise ValueError(f"the games run from {given.min()} to {given.max()}, want 0 to {self.num_envs - 1}")
        numbers = given.astype(np.int64)
        if distinct and np.bincount(numbers, minlength=1).max() > 1:
            raise ValueError("a game is chosen twice, but can change only once")
        return numbers

    def fork(self, n: int, seed: int | None = None, games: ArrayLike | None = None) -> Fork:
        """Is :meth:`PatienceEnv.fork` for each of the chosen games, in one vector: first the first one's n copies."""
        with self._engine.turn:
            return fork_games(self, self._numbers(games), n, seed)

    def copy_games(self, sources: ArrayLike, targets: ArrayLike) -> tuple[Any, dict[str, Any]]:
        """Puts each source, hidden cards included, in place of its target, all at once. Returns what reset would."""
        games = np.full(self.num_envs, _GO_ON, np.int64)
        games[self._numbers(targets, distinct=True)] = self._numbers(sources)
        with self._engine.turn:
            self._engine.copy(self._started(), games, None)
            return self._observe()

    def resample_games(self, games: ArrayLike | None = None, seed: int | None = None) -> tuple[Any, dict[str, Any]]:
        """Draws the unseen cards of the chosen games afresh, where they stand. Returns what reset would."""
        sources, chosen = np.full(self.num_envs, _GO_ON, np.int64), self._numbers(games)
        sources[chosen] = chosen
        with self._engine.turn:
            self._engine.copy(self._started(), sources, _seeds(seed, self.num_envs))
            return self._observe()

    def action_masks(self) -> NDArray[np.bool_]:
        """Returns True for each legal action, a row for each game. A game that has terminated allows all."""
        masks = np.empty(self._engine.out.masks.shape, np.bool_)  # those that were handed out may have been changed
        self._started().request("masks", masks)
        return masks

    def deal_numbers(self) -> NDArray[np.int64]:
        """Returns the number of each game's deal, or -1 for a copy. It gives cards away: keep it from the player."""
        return self._started().deal_numbers()

    def agent_actions(self, agent: str | os.PathLike[str], seed: int = 0) -> NDArray[np.int64]:
        """Returns a built-in agent's or a policy file's action in each game, or 0 where none is legal."""
        return self._started().agent_actions(agent, seed)

    def close_extras(self, **kwargs: Any) -> None:
        # Gymnasium also closes an environment whose constructor failed.
        if hasattr(self, "_engine"):
            self._engine.close()


def _seeds(seed: int | None, count: int) -> NDArray[np.uint64]:
    return np.random.default_rng(seed).integers(2**63, size=count, dtype=np.uint64)


def fork_games(source: OnEngine, games: NDArray[np.int64], n: int, seed: int | None) -> Fork:
    if operator.index(n) < 1 or not games.size:
        raise ValueError(f"got {n} copies of each of {games.size} games, want at least one of each")
    engine, is_drawn = source._started(), source.render_mode not in (None, "human")
    copies = engine.like(games=n * games.size, autoreset="disabled", keep_actions=is_drawn)
    fork = PatienceVectorEnv._beside(source, copies, Deals())
    fork._choose_autoreset_mode(AutoresetMode.DISABLED)
    fork.render_mode = source.render_mode if is_drawn else None
    copies.copy(engine, games.repeat(n), np.tile(_seeds(seed, n), games.size))
    return fork, fork._observe()


def _flagged(info: dict[str, Any], rows: NDArray[np.bool_]) -> dict[str, Any]:
    """Adds Gymnasium's _key entries, which say what rows each key holds."""
    return info | {"_" + key: rows for key in info}
