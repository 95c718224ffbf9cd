"""One game as a Gymnasium Env."""

import copy
import operator
import os
from collections.abc import Iterable, Iterator
from typing import Any

import gymnasium
import numpy as np
from numpy.typing import NDArray

from patience_rl._deals import OPTIONS, Choice, DealList, Deals, KeptList
from patience_rl._shared import OnEngine
from patience_rl._spaces import Actions, Form, MaskInObservation
from patience_rl.vector import Fork, fork_games


class PatienceEnv(OnEngine, gymnasium.Env[Any, Any]):
    """A game of patience. Copies and pickles continue from the same position.

    Args:
        game: a preset, with or without options, as for ``patience --game``.
        split: "train" (the default), "validation" or "test".
        start: the number of the first deal; without it, the seed picks one. Later deals follow in order. In a fixed
            set of N deals, a seed begins at start + seed modulo N.
        episodes: play only this many deals, round and round.
        deals: a list of deals, or the path of a deals file, in place of a split.
        deal_order: the order of their cards, as for ``--deal-order``.
        positions: games in progress, in place of deals: a list of their texts, or the path of their file. Each
            episode draws their unknown cards afresh.
        illegal_action: "lose", "raise", "ignore", or "replace" by the legal action of that number, modulo their
            count. By default it loses, and a run of such losses raises.
        dtype: "uint8" for the engine's bytes, or "float32" for a network's inputs.
        mask_in_observation: True makes the observation a dict of "observation" and "action_mask". A pair gives
            other keys.
        critic_observation: adds that key to info, with what ``view="open"`` would show: planes if the observation
            is planes, and otherwise cells. Keep it from the player.
        render_mode: "ansi" returns text, "human" prints it after each call, and "rgb_array" returns a picture.

    Any other keyword is an option of the game, such as ``passes=3`` or ``return_=False``.
    """

    metadata = {"render_modes": ["ansi", "human", "rgb_array"], "render_fps": 4}  # noqa: RUF012
    _in_sequence = _is_resampled = _reset_chose_deals = False
    _last_seed: int | None = None

    def __init__(
        self,
        game: str,
        *,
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
        chosen = dict(zip(OPTIONS, (split, start, episodes, deals, deal_order, positions), strict=True))
        session = {"lazy": True, "keep_actions": True, "illegal_action": illegal_action}
        self._set_up(game, {**chosen, **rules}, session, render_mode)
        self._has_critic = critic_observation
        self._take_form(Form(self.game_spec, dtype, mask_in_observation))

    def _take_form(self, form: Form) -> None:
        self._form, self.observation_space, self.action_space = form, form.observation_space, Actions(form.choices)
        self._engine.out.choose(form.dtype, copy=False)

    def reset(self, *, seed: int | None = None, options: dict[str, Any] | None = None) -> tuple[Any, dict[str, Any]]:
        """Starts the next deal. A seed, or an option that chooses deals, begins the sequence anew.

        The option ``deal``, a deal's text or its number, plays that deal once; the next reset begins anew. So does
        ``position``, the text of a game in progress. The option ``start`` overrides the seed.
        """
        with self._engine.turn:
            super().reset(seed=seed)
            options = self._own_options(options, "deal", "position")
            deal, position = options.pop("deal", None), options.pop("position", None)
            if deal is not None and position is not None:
                raise ValueError("deal and position both choose the game; give one of them")
            deals = self._deals.changed(self.game_spec["game"], options)
            if position is not None:
                self._engine.deal(Deals(listed=KeptList([position], "positions")).choice(None, self.np_random, seed))
            elif isinstance(deal, str):
                self._engine.deal(Choice(Deals(listed=KeptList([deal]))))
            elif deal is not None:
                numbered = Deals(deals.split, operator.index(deal), deals.listed)
                self._engine.deal(numbered.choice(None, self.np_random, seed))
            elif seed is None and not options and self._in_sequence and self._engine.dealt:
                self._engine.change("restart", np.ones(1, np.bool_))
            else:
                self._engine.deal(deals.choice((self._first(deals, seed, bool(options)),), self.np_random, seed))
            self._deals, self._in_sequence, self._is_resampled = deals, deal is None and position is None, False
            self._reset_chose_deals |= bool(options)
            return self._observe()

    def _first(self, deals: Deals, seed: int | None, has_options: bool) -> int:
        """Returns the index among the deals at which a sequence begins."""
        if deals.start is not None:
            if seed is None or has_options:
                return 0
            if self._reset_chose_deals:
                if self._last_seed not in (None, seed):
                    self._warn_once(f"start={deals.start} fixes the first deal, so every seed gives it; leave it out")
                self._last_seed = seed
                return 0
            if deals.count is None:
                raise ValueError(
                    f"start={deals.start} fixes the first deal, so every seed would play the same ones. Leave start "
                    "out, or give episodes=N too, or reset with no seed"
                )
        if has_options and seed is None and deals.count is not None:
            return 0
        return deals.pick(self.np_random, seed)

    def step(self, action: Any) -> tuple[Any, float, bool, bool, dict[str, Any]]:
        engine = self._engine
        with engine.turn:
            self._require_a_game()
            engine.step([operator.index(action)])
            observation, info = self._observe()
            out = engine.out
            return observation, out.rewards.item(), out.terminated.item(), out.truncated.item(), info

    def _require_a_game(self) -> None:
        out = self._started().out
        if out.terminated.item() or out.truncated.item():
            raise gymnasium.error.ResetNeeded("the episode has ended; call reset")

    def _observe(self) -> tuple[Any, dict[str, Any]]:
        if self.render_mode == "human":
            self.render()
        out, mask = self._engine.out, self.action_masks()
        won, illegal = out.won.item(), out.illegal.item()
        info = {"action_mask": mask, "won": won, "is_success": won, "illegal_action": illegal}
        if self._has_critic:
            info["critic_observation"] = self._critic_observations()[0]
        return self._form.observation(out.observations[0].copy(), mask.copy()), info

    def action_masks(self) -> NDArray[np.bool_]:
        """Returns True for each legal action, or for every action once the game has terminated."""
        return np.array(self._started().out.masks[0])

    def agent_action(self, agent: str | os.PathLike[str], seed: int = 0) -> int:
        """Returns the action that a built-in agent or a policy file would take. Asking changes nothing."""
        self._require_a_game()
        return int(self._engine.agent_actions(agent, seed)[0])

    def resample(self, seed: int | None = None) -> "PatienceEnv":
        """Returns a new environment that looks the same, with the unseen cards drawn afresh: for a planner.

        It holds nothing that gives this one's cards away, and its next reset takes a deal of the train split.
        """
        rng = np.random.default_rng(seed)
        with self._engine.turn:
            self._require_a_game()
            engine = self._engine.like()
            engine.copy(self._engine, [0], rng.integers(2**63, size=1, dtype=np.uint64))
            twin = copy.deepcopy(self, {id(self._engine): engine})
        twin._deals, twin._in_sequence, twin._is_resampled = Deals(), False, True
        twin.np_random, twin.spec, twin._last_seed, twin._reset_chose_deals = rng, None, None, False
        return twin

    def fork(self, n: int, seed: int | None = None) -> Fork:
        """Returns a vector of n games that look like this one, and what its reset would: for a planner.

        Each has the unseen cards drawn afresh, so they depend on the view and the seed alone. A game that ends stays
        as it is, as under ``autoreset_mode="Disabled"``.
        """
        with self._engine.turn:
            self._require_a_game()
            return fork_games(self, np.zeros(1, np.int64), n, seed)

    def legal_moves(self) -> dict[int, str]:
        """Returns each legal action's hand moves, separated by spaces."""
        return dict(sorted((int(action), moves) for action, moves in self._describe()[0]["moves"].items()))

    def deal(self) -> str:
        """Returns this episode's deal or first position, hidden cards included: for records, not for a player."""
        self._require_a_deal()
        return str(self._describe()[0]["deal"])

    def deal_number(self) -> int:
        """Returns the number of this episode's deal, which gives its cards away: for records, not for a player."""
        self._require_a_deal()
        return int(self._started().deal_numbers()[0])

    def _require_a_deal(self) -> None:
        if self._is_resampled:
            raise ValueError("a resampled game comes from no deal")

    def render(self) -> Any:
        """Shows what the player knows."""
        frames = super().render()
        if self.render_mode == "human":
            print(frames[0])
            return None
        return frames and frames[0]

    def close(self) -> None:
        self._engine.close()


def single_games(source: OnEngine, games: Iterable[int]) -> Iterator[PatienceEnv]:
    """Yields a copy of each of a vector's games, hidden cards and later deals included."""
    for engine in source._engine.singles(games):
        env = PatienceEnv._beside(source, engine, source._deals)
        env._in_sequence = True
        yield env
