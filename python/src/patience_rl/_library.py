"""The functions of cmd/libpatience/patience.h, with errors as exceptions."""

import ctypes
import os
import threading
from ctypes import POINTER, c_char_p, c_size_t, c_uint64, c_void_p

from patience_rl._program import bundled


class IllegalActionError(ValueError):
    """An action was not legal under ``illegal_action="raise"``, and no game has changed; or many games were lost so."""


class ForkError(RuntimeError):
    """The engine was called in a fork of a process that had already loaded it."""


class _Reply(ctypes.Structure):
    _fields_ = (("data", c_void_p), ("size", c_size_t))


class Batch(ctypes.Structure):
    _fields_ = (
        ("games", c_size_t),
        ("cells", c_size_t),
        ("actions", c_size_t),
        ("floats", c_size_t),
        ("observations", c_void_p),
        ("masks", c_void_p),
        ("rewards", c_void_p),
        ("terminated", c_void_p),
        ("truncated", c_void_p),
        ("won", c_void_p),
        ("illegal", c_void_p),
        ("final_observations", c_void_p),
        ("final_masks", c_void_p),
        ("has_final", c_void_p),
    )


class Lines(ctypes.Structure):
    _fields_ = (
        ("room", c_size_t),
        ("size", c_size_t),
        ("of_outcomes", c_size_t),
        ("count", c_size_t),
        ("inputs", c_void_p),
        ("games", c_void_p),
        ("rewards", c_void_p),
        ("is_final", c_void_p),
    )


# Each also takes a reply, last.
_ARGUMENTS: dict[str, tuple[type, ...]] = {
    "patience_open": (c_char_p, POINTER(c_uint64)),
    "patience_close": (c_uint64,),
    "patience_deal": (c_uint64, c_char_p, POINTER(Batch)),
    "patience_restart": (c_uint64, c_void_p, c_size_t, POINTER(Batch)),
    "patience_step": (c_uint64, c_void_p, c_size_t, POINTER(Batch)),
    "patience_copy": (c_uint64, c_uint64, c_void_p, c_void_p, c_size_t, POINTER(Batch)),
    "patience_list_lines": (c_uint64, c_void_p, c_size_t, POINTER(Batch), POINTER(Lines)),
    "patience_masks": (c_uint64, c_void_p, c_size_t),
    "patience_deal_numbers": (c_uint64, c_void_p, c_size_t),
    "patience_request": (c_uint64, c_char_p, c_char_p),
}
_ERRORS: dict[int, type[Exception]] = {2: ValueError, 3: IllegalActionError}

_library: ctypes.CDLL | None = None
_loading = threading.Lock()
_forked = False


def _note_fork() -> None:
    global _forked
    _forked = _library is not None or _loading.locked()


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
    return _library is not None and not _forked


def _load() -> ctypes.CDLL:
    # Loaded at first use, so that a process that only imports the package can fork freely.
    global _library
    with _loading:
        if _library is None:
            library = ctypes.CDLL(str(bundled("libpatience.so")))
            for name, arguments in _ARGUMENTS.items():
                getattr(library, name).argtypes = (*arguments, POINTER(_Reply))
            library.patience_free.argtypes, library.patience_free.restype = (c_void_p,), None
            _library = library
        return _library


def call(name: str, *arguments: object) -> bytes:
    """Calls a function of the library, and returns its reply."""
    refuse_fork()
    library, reply = _library or _load(), _Reply()
    status = getattr(library, name)(*arguments, reply)
    data = b""
    if reply.data:
        data = ctypes.string_at(reply.data, reply.size)
        library.patience_free(reply.data)
    if status != 0:
        raise _ERRORS.get(status, RuntimeError)(data.decode(errors="replace"))
    return data


def close(handle: int) -> None:
    if not _forked:
        call("patience_close", handle)
