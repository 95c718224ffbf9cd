"""The function of cmd/libpatience/patience.h, with errors as exceptions."""

import ctypes
import functools
import json
import operator
import os
from collections.abc import Mapping
from ctypes import POINTER, c_char_p, c_size_t, c_uint64, c_void_p
from typing import Any

from numpy.typing import NDArray

from patience_rl._program import bundled


class IllegalActionError(ValueError):
    """An action was not legal under ``illegal_action="raise"``, and no game has changed; or many games were lost so."""


class ForkError(RuntimeError):
    """The engine was called in a fork of a process that had already loaded it."""


class _Reply(ctypes.Structure):
    _fields_ = (("data", c_void_p), ("size", c_size_t))


class Batch(ctypes.Structure):
    _fields_ = (
        *((name, c_size_t) for name in ("games", "cells", "actions", "floats", "room", "line_size", "lines")),
        *((name, c_void_p) for name in ("observations", "masks", "rewards")),
        *((name, c_void_p) for name in ("terminated", "truncated", "won", "illegal")),
        *((name, c_void_p) for name in ("final_observations", "final_masks", "has_final")),
        *((name, c_void_p) for name in ("line_inputs", "line_games", "line_rewards", "line_final")),
    )


_ERRORS: dict[int, type[Exception]] = {2: ValueError, 3: IllegalActionError}
_JSON = json.JSONEncoder(default=operator.index, ensure_ascii=False)
#: Returns the start of an array's memory, several times quicker than array.ctypes does.
start_of: Any = (ctypes.c_char * 0).from_buffer

_has_loaded = _forked = False


def _note_fork() -> None:
    global _forked
    _forked = _has_loaded


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_note_fork)


def refuse_fork() -> None:
    if _forked:
        raise ForkError(
            "this process was forked from one that had already played a patience_rl environment, and the engine's "
            'threads do not survive a fork. Start processes with "spawn" or "forkserver" (for make_vec: '
            'vector_kwargs={"context": "spawn"}), or use the native vector environment, which needs none'
        )


def is_loaded() -> bool:
    return _has_loaded and not _forked


@functools.cache
def _load() -> ctypes.CDLL:
    # Loaded at first use, so that a process that only imports the package can fork freely.
    global _has_loaded
    _has_loaded = True
    library = ctypes.CDLL(str(bundled("libpatience.so")))
    library.patience_request.argtypes = (
        c_uint64,
        c_char_p,
        c_char_p,
        c_void_p,
        c_size_t,
        POINTER(Batch),
        POINTER(_Reply),
    )
    library.patience_free.argtypes, library.patience_free.restype = (c_void_p,), None
    return library


def _encode(arguments: Mapping[str, object]) -> bytes:
    try:
        return _JSON.encode(arguments).encode()
    except UnicodeEncodeError as error:
        near = error.object[max(error.start - 20, 0) : error.end + 20]
        raise ValueError(f"a name or path is not UTF-8, near {near!a}; rename it") from None


def request(
    handle: int, name: str, given: Mapping[str, object], array: NDArray[Any] | None = None, batch: Batch | None = None
) -> bytes:
    """Makes a request of cmd/libpatience/requests.go with the given arguments, and returns its reply."""
    refuse_fork()
    library, reply, data = _load(), _Reply(), b""
    start, size = (None, 0) if array is None else (start_of(array), array.nbytes)
    status = library.patience_request(
        handle, name.encode(), _encode(given) if given else None, start, size, batch, reply
    )
    if reply.size:
        data = ctypes.string_at(reply.data, reply.size)
        library.patience_free(reply.data)
    if status != 0:
        raise _ERRORS.get(status, RuntimeError)(data.decode(errors="replace"))
    return data


def close(handle: int) -> None:
    if not _forked:
        request(handle, "close", {})
