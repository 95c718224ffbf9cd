"""One game as a Gymnasium Env."""

import operator
import os
from typing import Any

import gymnasium
import numpy as np
from numpy.typing import NDArray

from patience_rl._deals import DealList, Deals
from patience_rl._engine import Engine, game_name
from patience_rl._shared import OnEngine, checked_render_mode


class PatienceEnv(OnEngine, gymnasium.Env[NDArray[np.uint8], Any]):
    """A game of patience. Copies and pickles continue from the same position.

    Args:
        game: a preset, with or without options, as for ``patience --game``.
        split: "train" (the default), "validation" or "test".
        start: the number of the first deal; without it, the seed picks one. Later deals follow in order.
        deals: a list of deals, or the path of a deals file, in place of a split.
        illegal_action: "lose", "raise", "ignore" or "replace".
        render_mode: "ansi" returns text, and "human" prints it after each call.
        **rules: the game's options, such as ``passes=3``.
    """

    metadata = {"render_modes": ["ansi", "human"], "render_fps": 4}  # noqa: RUF012

    def __init__(
        self,
        game: str,
        *,
        split: str | None = None,
        start: int | None = None,
        deals: DealList | None = None,
        illegal_action: str = "lose",
        render_mode: str | None = None,
        **rules: object,
    ) -> None:
        self.render_mode = checked_render_mode(render_mode, self.metadata["render_modes"])
        self._engine = Engine(game_name(game, rules), 1, 1, "disabled", illegal_action)
        self._deals = Deals().changed(self._engine, {"split": split, "start": start, "deals": deals})
        self._in_sequence = False
        self.observation_space, self.action_space = self._spaces()

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[NDArray[np.uint8], dict[str, Any]]:
        """Starts the next deal. A seed, or the options split, start or deals, begin the sequence anew.

        The option ``deal``, a deal's text or its number, plays that deal once; the next reset begins anew.
        """
        super().reset(seed=seed)
        options = dict(options or {})
        deal = options.pop("deal", None)
        deals = self._deals.changed(self._engine, options)
        if isinstance(deal, str):
            self._engine.deal({"list": [deal]})
        elif deal is not None:
            self._engine.deal(deals.changed(self._engine, {"start": deal}).choice(self.np_random))
        elif seed is None and not options and self._in_sequence:
            self._engine.restart(np.ones(1, np.bool_))
        else:
            self._engine.deal(deals.choice(self.np_random))
        self._deals, self._in_sequence = deals, deal is None
        return self._observe()

    def step(self, action: Any) -> tuple[NDArray[np.uint8], float, bool, bool, dict[str, Any]]:
        engine = self._started()
        if engine.terminated[0] or engine.truncated[0]:
            raise gymnasium.error.ResetNeeded("the episode has ended; call reset")
        engine.step([operator.index(action)])
        observation, info = self._observe()
        return observation, float(engine.rewards[0]), bool(engine.terminated[0]), bool(engine.truncated[0]), info

    def _observe(self) -> tuple[NDArray[np.uint8], dict[str, Any]]:
        if self.render_mode == "human":
            self.render()
        engine = self._engine
        return engine.observations[0], {
            "action_mask": self.action_masks(),
            "won": bool(engine.won[0]),
            "illegal_action": bool(engine.illegal[0]),
        }

    def action_masks(self) -> NDArray[np.int8]:
        """Returns 1 for each legal action."""
        return np.array(self._started().masks[0])

    def agent_action(self, agent: str | os.PathLike[str], seed: int = 0) -> int:
        """Returns the action that a built-in agent or a policy file would take. Asking changes nothing."""
        if not self.action_masks().any():
            raise gymnasium.error.ResetNeeded("the episode has ended; call reset")
        return int(self._engine.agent_actions(agent, seed)[0])

    def legal_moves(self) -> dict[int, str]:
        """Returns each legal action's hand moves, separated by spaces."""
        return dict(sorted((int(action), moves) for action, moves in self._describe()[0]["moves"].items()))

    def deal(self) -> str:
        """Returns this episode's deal, hidden cards included: for records, not for a player."""
        return str(self._describe()[0]["deal"])

    def deal_number(self) -> int:
        """Returns the number of this episode's deal, which gives its cards away: for records, not for a player."""
        return int(self._started().deal_numbers[0])

    def render(self) -> Any:
        """Shows what the player knows, as text."""
        if self.render_mode is None:
            gymnasium.logger.warn('render needs render_mode="ansi" or "human" when the environment is made')
            return None
        text = self._describe()[0]["text"]
        if self.render_mode == "ansi":
            return text
        print(text)
        return None

    def close(self) -> None:
        self._engine.close()
