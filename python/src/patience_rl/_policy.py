"""Calls a user's policy on a request of docs/protocol.md, whether that came through a pipe or from the library."""

import io
import json
import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from patience_rl._features import decode_features
from patience_rl._spaces import Form


class Answer(NamedTuple):
    """What a policy returns if it has more than actions to give. A dataset stores all three.

    ``probs`` and ``values`` have a row like each mask, of which only the legal actions count: the chance of taking
    each action, and the policy's estimate for it.
    """

    actions: ArrayLike
    probs: ArrayLike | None = None
    values: ArrayLike | None = None


Policy: TypeAlias = Callable[..., ArrayLike | Answer | Sequence[str]]

#: Games by text are dear, and a run that stops loses those in progress.
TEXT_BATCH_SIZE = 16


class _CutOff(str):
    __slots__ = ()


#: The reply of a model that was stopped at its token limit: an empty text, which results count apart.
CUT_OFF = _CutOff()


def checked_reply(reply: object) -> str:
    """Returns a reply as valid Unicode, which a model's output may not be."""
    if not isinstance(reply, str):
        raise TypeError(f"a reply is of type {type(reply).__name__}, want a str")
    return reply.encode(errors="replace").decode()


def answer_texts(policy: Policy, stateful: bool, request: bytes) -> dict[str, Any]:
    asked = json.loads(request)
    memory = [np.array(asked["slots"]), np.array(asked["starts"])] if stateful else []
    replies: Any = policy(asked["texts"], *memory)
    if isinstance(replies, str) or not hasattr(replies, "__len__") or len(replies) != len(asked["slots"]):
        raise ValueError(f"the policy returned {replies!a:.80}, want a list with a reply to each of its texts")
    return {"replies": [None if isinstance(reply, _CutOff) else checked_reply(reply) for reply in replies]}


def version_of(policy: Policy, version: str | None, text: bool) -> str:
    """A policy for texts may carry its own."""
    return version or (str(getattr(policy, "version", None) or "") if text else "")


class CutShortError(EOFError):
    """A request ended before its last mask."""


@dataclass(frozen=True)
class Caller:
    policy: Policy
    stateful: bool
    form: Form

    def body_size(self, rows: int) -> int:
        return rows * (math.prod(self.form.shape) + self.form.choices)

    def answer(
        self, line: bytes, body: io.BufferedIOBase, has_features: bool = False, games: object = None
    ) -> dict[str, Any]:
        """The body holds the observations, the masks and then any features."""
        header = json.loads(line)
        rows = len(header["slots"])
        cells, masks = np.empty((rows, *self.form.shape), np.uint8), np.empty((rows, self.form.choices), np.bool_)
        if body.readinto(cells.data) + body.readinto(masks.data) < self.body_size(rows):
            raise CutShortError
        inputs: list[object] = [self.form.observation(self.form.scaled(cells), masks.copy()), masks]
        if has_features:
            inputs.append(decode_features(body.read()))
        if self.stateful:
            inputs += [np.array(header["slots"]), np.array(header["starts"])]
        if games is not None:
            inputs.append(games)
        legal = masks.copy()  # before the policy can change them
        returned = self.policy(*inputs)
        given = returned if isinstance(returned, Answer) else Answer(returned)
        actions = np.asarray(given.actions)
        if actions.shape != (rows,) or actions.dtype.kind not in "iu":
            raise ValueError(
                f"the policy returned {actions.dtype} of shape {actions.shape}, want integers of {(rows,)}"
            )
        reply = {"actions": actions.tolist()}
        for name, numbers in (("probs", given.probs), ("values", given.values)):
            if numbers is not None:
                reply[name] = _of_legal_actions(name, np.asarray(numbers, np.float32), legal)
        return reply


def _of_legal_actions(name: str, numbers: NDArray[np.float32], legal: NDArray[np.bool_]) -> list[list[float]]:
    if numbers.shape != legal.shape or not np.isfinite(numbers[legal]).all():
        raise ValueError(f"the policy's {name} have shape {numbers.shape}, want {legal.shape} and finite where legal")
    flat, ends = numbers[legal].tolist(), np.cumsum(legal.sum(axis=1)).tolist()
    return [flat[start:end] for start, end in zip([0, *ends], ends, strict=False)]
