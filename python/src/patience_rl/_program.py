"""Finds the files that the wheel carries."""

import os
import sys
from pathlib import Path


def bundled(name: str) -> Path:
    path = Path(__file__).parent / "_bin" / name
    if not path.exists():
        raise FileNotFoundError(f"{path} is missing: install the package with pip, which compiles it")
    return path


def program() -> Path:
    """Returns the path of the package's ``patience`` program, which does everything but train."""
    return bundled("patience.exe" if os.name == "nt" else "patience")


def main() -> None:
    os.execv(program(), ["patience", *sys.argv[1:]])
