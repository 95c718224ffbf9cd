"""Calls a user's policy on a request of docs/protocol.md, whether that came through a pipe or from the library."""

import json
import math
from collections.abc import Callable, Mapping, Sequence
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
    return {"replies": [checked_reply(reply) for reply in replies]}


def version_of(policy: Policy, version: str | None, text: bool) -> str:
    """A policy for texts may carry its own."""
    return version or (str(getattr(policy, "version", None) or "") if text else "")


@dataclass(frozen=True)
class Caller:
    policy: Policy
    stateful: bool
    form: Form

    def body_size(self, rows: int) -> int:
        return rows * (math.prod(self.form.shape) + self.form.choices)

    def answer(self, header: Mapping[str, Any], body: bytearray) -> dict[str, Any]:
        """The body holds the observations, the masks and then any features."""
        rows, shape = len(header["slots"]), self.form.shape
        observations = np.frombuffer(body, np.uint8, rows * math.prod(shape)).reshape(rows, *shape)
        masks = np.frombuffer(body, np.bool_, rows * self.form.choices, observations.size).reshape(rows, -1)
        inputs: list[object] = [self.form.observation(self.form.scaled(observations), masks.copy()), masks]
        if len(body) > self.body_size(rows):
            inputs.append(decode_features(body[self.body_size(rows) :]))
        if self.stateful:
            inputs += [np.array(header["slots"]), np.array(header["starts"])]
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

    def answer_request(self, request: bytes) -> dict[str, Any]:
        header, _, body = request.partition(b"\n")
        return self.answer(json.loads(header), bytearray(body))


def _of_legal_actions(name: str, numbers: NDArray[np.float32], legal: NDArray[np.bool_]) -> list[list[float]]:
    if numbers.shape != legal.shape or not np.isfinite(numbers[legal]).all():
        raise ValueError(f"the policy's {name} have shape {numbers.shape}, want {legal.shape} and finite where legal")
    flat, ends = numbers[legal].tolist(), np.cumsum(legal.sum(axis=1)).tolist()
    return [flat[start:end] for start, end in zip([0, *ends], ends, strict=False)]
