"""One game as a Gymnasium Env whose observations and actions are text, for language models."""

import os
import string
from typing import Any

import gymnasium

from patience_rl._games import rules_of
from patience_rl._policy import checked_reply
from patience_rl.env import PatienceEnv


class _AnyText(gymnasium.spaces.Text):
    def __init__(self) -> None:
        super().__init__(2**14, min_length=0, charset=string.printable)

    def contains(self, x: object) -> bool:
        return isinstance(x, str)


class TextEnv(gymnasium.Env[str, str]):
    """A game of patience in words. The arguments, and the options of reset, are those of :class:`PatienceEnv`.

    The first text states the rules, which end at its only blank line. Each has the table and the legal moves. A step
    takes a reply's move, and then any moves that offer no choice; a reset never ends a game. ``info`` has
    ``legal_moves`` (a reply for each legal action), ``hand_moves`` (those just played), ``bad_reply``, ``won`` and
    ``end_reason``.
    """

    metadata = PatienceEnv.metadata

    def __init__(self, game: str, *, render_mode: str | None = None, **options: Any) -> None:
        #: The game under the texts, for its deal and its spec.
        self.table = PatienceEnv(rules_of(game), illegal_action="raise", render_mode=render_mode, **options)
        self.observation_space, self.action_space, self.render_mode = _AnyText(), _AnyText(), render_mode
        self._dialogue: object = None  # None outside a game
        self._unpaid_reward = 0.0

    def reset(self, *, seed: int | None = None, options: dict[str, Any] | None = None) -> tuple[str, dict[str, Any]]:
        super().reset(seed=seed)
        with self.table._engine.turn:
            self.table.reset(seed=seed, options=options)
            self._unpaid_reward = 0.0
            return self._talk()

    def step(self, action: str) -> tuple[str, float, bool, bool, dict[str, Any]]:
        with self.table._engine.turn:
            if self._dialogue is None:
                raise gymnasium.error.ResetNeeded("no game is in progress; call reset")
            text, info = self._talk(dialogue=self._dialogue, reply=checked_reply(action))
            has_ended, truncated = info["end_reason"] != "playing", info["end_reason"] == "truncated"
            reward = 0.0
            # What the forced moves of a reset earned comes with the first move.
            if has_ended or not info["bad_reply"]:
                reward, self._unpaid_reward = self._unpaid_reward, 0.0
            return text, reward, has_ended and not truncated, truncated, info

    def _talk(self, **arguments: object) -> tuple[str, dict[str, Any]]:
        turn = self.table._engine.ask("talk", **arguments)
        for choice in turn["choices"]:
            self._unpaid_reward += self.table.step(choice)[1]
        self._dialogue = turn["dialogue"] if turn["end_reason"] == "playing" else None
        info = {key: turn[key] for key in ("legal_moves", "hand_moves", "end_reason")}
        return turn["text"], info | {
            "won": turn["end_reason"] == "won",
            "bad_reply": turn["dialogue"]["bad_replies"] > 0,
        }

    def agent_action(self, agent: str | os.PathLike[str], seed: int = 0) -> str:
        """Returns the reply of a built-in agent or a policy file. Asking changes nothing."""
        row = list(self.table.legal_moves()).index(self.table.agent_action(agent, seed))
        return str(self.table._engine.ask("talk")["legal_moves"][row])

    def render(self) -> Any:
        return self.table.render()

    def close(self) -> None:
        self._dialogue = None
        self.table.close()
