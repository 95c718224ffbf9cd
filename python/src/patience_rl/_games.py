"""What can be known of the games without loading the library, which would forbid a fork."""

import functools
import json
from collections.abc import Mapping
from typing import Any

from patience_rl._program import bundled, run_program


class UnknownOptionError(TypeError, ValueError):
    """A keyword argument is no option of the game. Some libraries try one, and look for a TypeError."""


@functools.cache
def _presets() -> list[dict[str, Any]]:
    # The wheel's build writes this from the engine's table.
    return list(json.loads(bundled("games.json").read_bytes())["games"])


def gymnasium_ids() -> dict[str, str]:
    """Maps ids such as patience/KlondikeDraw3-v1 to presets such as klondike-draw3."""
    ids = {}
    for preset in _presets():
        version = preset["id"].partition(":")[0].rpartition("-")[2]
        ids[f"patience/{preset['name'].title().replace('-', '')}-{version}"] = preset["name"]
    return ids


def game_name(game: str, options: Mapping[str, object]) -> str:
    """Writes keyword arguments as preset:key=value,… for the engine to judge."""
    name = game.partition(":")[0].strip()
    known = [[o["key"] for o in p["options"] or []] for p in _presets() if name in (p["name"], p["id"].split(":")[0])]
    for keyword, value in options.items():
        key = keyword.rstrip("_").replace("_", "-")
        if known and key not in known[0]:
            advice = f"{name} has no option {key}, only {', '.join(known[0])}"
            raise UnknownOptionError(f"got an unexpected keyword argument {keyword!r}: {advice}")
        text = ("yes" if value else "no") if isinstance(value, bool) else str(value)
        if "," in text or '"' in text:
            text = '"' + text.replace('"', '""') + '"'
        game += f"{',' if ':' in game else ':'}{key}={text}"
    return game


def read_spec(game: str) -> dict[str, Any]:
    """Returns what ``patience spec --json`` prints."""
    # A pack's file may have changed since it was last read.
    read = _spec_text.__wrapped__ if "pack" in game else _spec_text
    return dict(json.loads(read(game)))


@functools.lru_cache(256)
def _spec_text(game: str) -> str:
    return run_program("spec", f"--game={game}", "--json")
