"""Calls a user's policy on a request of docs/protocol.md, whether that came through a pipe or from the library."""

import io
import json
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, DTypeLike, NDArray

from patience_rl._features import decode_features
from patience_rl._spaces import Form
from patience_rl._values import values_of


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


class CutShortError(EOFError):
    """A request ended before its last array did."""


@dataclass
class Caller:
    """A policy, and how it is called. The fields are the arguments of ``evaluate``."""

    policy: Policy
    version: str | None
    text: bool
    afterstates: bool
    stateful: bool
    features: bool = False
    #: The name of the afterstates' inputs that the policy was made for, if that is known.
    input_set: str | None = None

    def __post_init__(self) -> None:
        if self.afterstates and (self.text or self.stateful):
            raise TypeError("afterstates goes with neither text nor stateful; leave one out")
        if self.text and not self.version:  # a policy for texts may carry its own
            self.version = str(getattr(self.policy, "version", None) or "")

    def answer(self, line: bytes, body: io.BufferedIOBase, form: Form, *last: object) -> dict[str, Any]:
        """Takes a request's line of JSON and what follows that, and any last arguments for the policy."""
        header = json.loads(line)
        if self.afterstates:
            return self._value(header, body)
        memory = [np.array(header["slots"]), np.array(header["starts"])] if self.stateful else []
        if self.text:
            return self._reply(header["texts"], memory)
        return self._act(len(header["slots"]), body, form, [*memory, *last])

    def _value(self, header: dict[str, Any], body: io.BufferedIOBase) -> dict[str, Any]:
        if self.input_set not in (None, header["inputs"]):
            raise ValueError(f"the function reads the inputs {self.input_set}, but this game has {header['inputs']}")
        inputs = _read(body, header["shape"], "<i2").astype(np.int32)
        return {"values": values_of(self.policy, inputs).tolist()}

    def _reply(self, texts: list[str], more: Sequence[object]) -> dict[str, Any]:
        count = len(texts)  # before the policy can change them
        replies: Any = self.policy(texts, *more)
        if isinstance(replies, str) or not hasattr(replies, "__len__") or len(replies) != count:
            raise ValueError(f"the policy returned {replies!a:.80}, want a list with a reply to each of its texts")
        return {"replies": [None if isinstance(reply, _CutOff) else checked_reply(reply) for reply in replies]}

    def _act(self, rows: int, body: io.BufferedIOBase, form: Form, more: Sequence[object]) -> dict[str, Any]:
        cells, legal = _read(body, (rows, *form.shape), np.uint8), _read(body, (rows, form.choices), np.bool_)
        masks = legal.copy()  # which the policy may change
        features = [decode_features(body.read())] if self.features else []
        returned = self.policy(form.observation(form.scaled(cells), masks.copy()), masks, *features, *more)
        given = returned if isinstance(returned, Answer) else Answer(returned)
        actions = np.asarray(given.actions)
        if actions.shape != (rows,) or actions.dtype.kind not in "iu":
            raise ValueError(f"the policy returned {actions.dtype} of shape {actions.shape}, want {rows} integers")
        reply = {"actions": actions.tolist()}
        for name, numbers in (("probs", given.probs), ("values", given.values)):
            if numbers is not None:
                reply[name] = _of_legal_actions(name, np.asarray(numbers, np.float32), legal)
        return reply


def _read(body: io.BufferedIOBase, shape: Sequence[int], dtype: DTypeLike) -> NDArray[Any]:
    array = np.empty(shape, dtype)
    if body.readinto(array.data) < array.nbytes:
        raise CutShortError
    return array


def _of_legal_actions(name: str, numbers: NDArray[np.float32], legal: NDArray[np.bool_]) -> list[list[float]]:
    if numbers.shape != legal.shape or not np.isfinite(numbers[legal]).all():
        raise ValueError(f"the policy's {name} have shape {numbers.shape}, want {legal.shape} and finite where legal")
    flat, ends = numbers[legal].tolist(), np.cumsum(legal.sum(axis=1)).tolist()
    return [flat[start:end] for start, end in zip([0, *ends], ends, strict=False)]
