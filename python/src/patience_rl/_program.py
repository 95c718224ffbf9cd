"""Finds the files that the wheel carries, and runs its program."""

import importlib.util
import os
import subprocess
import sys
from pathlib import Path


def _offer_onnxruntime() -> None:
    """Tells the program and the library where the extra ``onnx`` has put the runtime, without loading it."""
    package = importlib.util.find_spec("onnxruntime")
    if package is not None and package.origin is not None:
        for library in Path(package.origin).parent.glob("capi/libonnxruntime.*"):
            os.environ.setdefault("PATIENCE_ONNXRUNTIME", str(library))


_offer_onnxruntime()


def bundled(name: str) -> Path:
    path = Path(__file__).parent / "_bin" / name
    if not path.exists():
        raise FileNotFoundError(f"{path} is missing: install the package with pip, which compiles it")
    return path


def program() -> Path:
    """Returns the path of the package's ``patience`` program, which does everything but train."""
    return bundled("patience.exe" if os.name == "nt" else "patience")


def path_text(path: str | os.PathLike[str]) -> str:
    """Returns a user's path as the engine takes it, with ``~`` expanded as a shell would have."""
    return os.path.expanduser(path)


def run_program(*arguments: str, stdin: str = "") -> str:
    """Returns what the program prints. Bad input is a ValueError."""
    ended = subprocess.run([program(), *arguments], input=stdin, capture_output=True, encoding="utf-8", check=False)
    if ended.returncode != 0:
        raise (ValueError if ended.returncode == 2 else RuntimeError)(ended.stderr.strip().removeprefix("patience: "))
    return ended.stdout


def main() -> None:
    os.execv(program(), ["patience", *sys.argv[1:]])
