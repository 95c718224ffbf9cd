"""What can be known of the games without loading the library, which would forbid a fork."""

import functools
import json
from collections.abc import Mapping
from typing import Any

from patience_rl._program import bundled, path_text, run_program
from patience_rl._spaces import Form

#: What each version of the Gymnasium ids makes the default.
_VERSIONS: dict[str, dict[str, str]] = {"v1": {}, "v2": {"observation": "moves", "dtype": "float32"}}


class UnknownOptionError(TypeError, ValueError):
    """A keyword argument is no option of the game. Some libraries try one, and look for a TypeError."""


@functools.cache
def _presets() -> list[dict[str, Any]]:
    # The wheel's build writes this from the engine's table.
    return list(json.loads(bundled("games.json").read_bytes())["games"])


def gymnasium_ids() -> dict[str, dict[str, str]]:
    """Maps ids such as patience/KlondikeDraw3-v2 to the arguments of their environments."""
    return {
        f"patience/{preset['name'].title().replace('-', '')}-{version}": {"game": preset["name"], **defaults}
        for preset in _presets()
        for version, defaults in _VERSIONS.items()
    }


def is_gymnasium_id(game: str) -> bool:
    return "/" in game.removeprefix("patience_rl:").partition(":")[0]


def read_form(game: str, options: Mapping[str, Any]) -> tuple[dict[str, Any], Form]:
    """Returns the spec and the form of a preset or a Gymnasium id, with an environment's options."""
    arguments: dict[str, Any] | None = {"game": game}
    if is_gymnasium_id(game):
        arguments = gymnasium_ids().get(game.removeprefix("patience_rl:"))
    if arguments is None:
        raise ValueError(f"unknown id {game!r}; want one of {', '.join(gymnasium_ids())}")
    rules = {**arguments, **options}
    shown = {key: rules.pop(key) for key in ("dtype", "mask_in_observation") if key in rules}
    spec = read_spec(game_name(rules.pop("game"), rules))
    return spec, Form(spec, **shown)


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
        if key == "pack":
            text = path_text(text)
        if "," in text or '"' in text:
            text = '"' + text.replace('"', '""') + '"'
        game += f"{',' if ':' in game else ':'}{key}={text}"
    if "max_steps" in options and "actions=atomic" not in game:
        raise ValueError('max_steps limits only a game with actions="atomic"; max_episode_steps limits any')
    return game


def split_id(game_id: str) -> tuple[str, str]:
    """Returns the id of a game's rules, and the kind of its observation."""
    rules, _, observation = game_id.partition(",observation=")
    return rules, observation or "cells"


def read_spec(game: str) -> dict[str, Any]:
    """Returns what ``patience spec --json`` prints."""
    # A pack's file may have changed since it was last read.
    read = _spec_text.__wrapped__ if "pack" in game else _spec_text
    return dict(json.loads(read(game)))


@functools.lru_cache(256)
def _spec_text(game: str) -> str:
    return run_program("spec", f"--game={game}", "--json")
