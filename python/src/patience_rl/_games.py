"""What can be known of the games without loading the library, which would forbid a fork."""

import functools
import json
from collections.abc import Mapping
from typing import Any

from patience_rl._program import bundled, path_text, run_program
from patience_rl._spaces import Form


class UnknownOptionError(TypeError, ValueError):
    """A keyword argument is no option of the game. Some libraries try one, and look for a TypeError."""


@functools.cache
def _presets() -> list[dict[str, Any]]:
    # The wheel's build writes this from the engine's table.
    return list(json.loads(bundled("games.json").read_bytes())["games"])


def gymnasium_ids() -> dict[str, dict[str, str]]:
    """Maps ids such as patience/KlondikeDraw3-v2 to the arguments of their environments."""
    ids = {}
    for preset in _presets():
        stem, game = f"patience/{preset['name'].title().replace('-', '')}", preset["name"]
        ids[f"{stem}-v1"] = {"game": game}
        ids[f"{stem}-v2"] = {"game": game, "dtype": "float32"}
        if "moves" in observation_kinds(game):
            ids[f"{stem}-v2"]["observation"] = "moves"
    return ids


def _options(game: str) -> dict[str, str] | None:
    """Returns the values of each option of a preset or an id, or None if there is no such game."""
    name = game.partition(":")[0].strip()
    for preset in _presets():
        if name in (preset["name"], preset["id"].split(":")[0]):
            return {option["key"]: option["values"] for option in preset["options"] or []}
    return None


def observation_kinds(game: str) -> list[str]:
    """Returns what the game's option observation may be. A game without it has only cells."""
    return (_options(game) or {}).get("observation", "cells").split(", ")


def is_gymnasium_id(game: str) -> bool:
    return "/" in game.removeprefix("patience_rl:").partition(":")[0]


def rules_of(game: str) -> str:
    """Returns the preset of a Gymnasium id, and any other name as it is."""
    return _arguments_of(game)["game"]


def _arguments_of(game: str) -> dict[str, str]:
    arguments = gymnasium_ids().get(game.removeprefix("patience_rl:")) if is_gymnasium_id(game) else {"game": game}
    if arguments is None:
        raise ValueError(f"unknown id {game!r}; want one of {', '.join(gymnasium_ids())}")
    return arguments


def read_form(game: str, options: Mapping[str, Any]) -> tuple[dict[str, Any], Form]:
    """Returns the spec and the form of a preset or a Gymnasium id, with an environment's options."""
    rules: dict[str, Any] = {**_arguments_of(game), **options}
    shown = {key: rules.pop(key) for key in ("dtype", "mask_in_observation") if key in rules}
    spec = read_spec(game_name(rules.pop("game"), rules))
    return spec, Form(spec, **shown)


def game_name(game: str, options: Mapping[str, object]) -> str:
    """Writes keyword arguments as preset:key=value,… for the engine to judge."""
    name, known = game.partition(":")[0].strip(), _options(game)
    for keyword, value in options.items():
        key = keyword.rstrip("_").replace("_", "-")
        if known is not None and key not in known:
            advice = f"{name} has no option {key}; its options are: {', '.join(known) or 'none'}"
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


def with_observation(game_id: str, observation: str) -> str:
    rules = split_id(game_id)[0]
    return rules if observation == "cells" else f"{rules},observation={observation}"


def read_spec(game: str) -> dict[str, Any]:
    """Returns what ``patience spec --json`` prints."""
    # A pack's file may have changed since it was last read.
    read = _spec_text.__wrapped__ if "pack" in game else _spec_text
    return dict(json.loads(read(game)))


@functools.lru_cache(256)
def _spec_text(game: str) -> str:
    return run_program("spec", f"--game={game}", "--json")
