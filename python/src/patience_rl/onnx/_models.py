"""Loads a user's model, and finds the forms of observation that it may read."""

import os
import zipfile
from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np
from gymnasium import spaces
from torch import nn

from patience_rl._games import is_gymnasium_id, observation_kinds, read_form, read_spec, split_id, with_observation
from patience_rl._program import path_text
from patience_rl._spaces import Form


def load(model: Any) -> Any:
    """Returns a module or a model of Stable-Baselines3, given one or the path of one."""
    if isinstance(model, str | os.PathLike):
        model = _load_saved(path_text(model))
    if isinstance(model, nn.Module) and not hasattr(model, "observation_space"):
        return model
    policy = getattr(model, "policy", None)
    if not (hasattr(policy, "get_distribution") or hasattr(policy, "q_net")) or hasattr(policy, "lstm_actor"):
        raise TypeError(
            f"got a {type(model).__name__}, want a torch.nn.Module that returns logits, or a whole PPO, MaskablePPO, "
            "A2C or DQN model; patience_rl.serve plays others"
        )
    if model.get_vec_normalize_env() is None and _learnt_normalised(model):
        raise ValueError(
            "the model was trained under VecNormalize, whose statistics its file lacks: "
            "give the model of load(path, env=VecNormalize.load(...))"
        )
    return model


def _learnt_normalised(model: Any) -> bool:
    if model._last_original_obs is None or not hasattr(model.policy, "q_net"):
        return model._last_original_obs is not None
    # A DQN always keeps its original observations. But a game's own are whole numbers of 256ths.
    last = model._last_obs if isinstance(model._last_obs, dict) else {"": model._last_obs}
    return any(seen is not None and (seen % 2**-8).any() for seen in last.values())


def _load_saved(path: str) -> Any:
    if not os.path.isfile(path) and os.path.isfile(f"{path}.zip"):
        path += ".zip"
    try:
        with zipfile.ZipFile(path) as archive:
            description = archive.read("data")
    except (zipfile.BadZipFile, KeyError) as error:
        raise ValueError(f"{path} is not what Stable-Baselines3 saved; load it, and give the module") from error
    if b"sb3_contrib.common.maskable" in description:
        from sb3_contrib import MaskablePPO

        return MaskablePPO.load(path, device="cpu")
    from stable_baselines3 import DQN, PPO

    return (DQN if b"stable_baselines3.dqn" in description else PPO).load(path, device="cpu")


def forms(model: Any, game: str, options: Mapping[str, Any]) -> Iterator[tuple[dict[str, Any], Form]]:
    """Yields the game's own observation, and then the others unless one was asked for."""
    named, form = read_form(game, options)
    others = [] if "observation" in options or "observation=" in game else observation_kinds(named["game"])[::-1]
    kinds = dict.fromkeys([split_id(named["game"])[1], *others])
    specs = [read_spec(with_observation(named["game"], kind)) for kind in kinds]
    if not isinstance(model, nn.Module):
        yield _form_of_spaces(model, specs)
        return
    for spec in specs:
        yield spec, Form(spec, form.dtype)


def check_dtype_is_known(model: Any, game: str, options: Mapping[str, Any], form: Form) -> None:
    """A preset's name says nothing of rows that it does not have, and a module's shape fits bytes and floats alike."""
    is_named = is_gymnasium_id(game) or "observation=" in game or options.keys() & {"observation", "dtype"}
    if isinstance(model, nn.Module) and form.has_rows and not is_named:
        raise ValueError(
            f'the model reads observation="moves", which {game} does not have. Give the id that it learnt on, '
            'or dtype="float32" (as a -v2 id has) or "uint8"'
        )


def _form_of_spaces(model: Any, specs: list[dict[str, Any]]) -> tuple[dict[str, Any], Form]:
    space = model.observation_space
    keys: Any = tuple(space) if isinstance(space, spaces.Dict) and len(space) == 2 else None
    for spec in specs:
        for dtype in ("float32", "uint8"):
            for form in (Form(spec, dtype, order) for order in ([keys, keys[::-1]] if keys else [False])):
                if form.observation_space == space and getattr(model.action_space, "n", None) == form.choices:
                    return spec, form
    offered = " or ".join(_describe(Form(spec, "float32").observation_space) for spec in specs)
    raise ValueError(
        f"the model's observation space is {_describe(space)}, with the actions {model.action_space}, but "
        f"{specs[0]['name']} has {offered}. It is for another game, or learnt under a wrapper such as "
        "RescaleObservation; a file can hold only VecNormalize, and patience_rl.serve plays any model"
    )


def _describe(space: Any) -> str:
    if isinstance(space, spaces.Box):
        return f"{space.dtype} of shape {space.shape} from {np.min(space.low):g} to {np.max(space.high):g}"
    if isinstance(space, spaces.Dict):
        return str({key: _describe(part) for key, part in space.items()})[:300]
    return type(space).__name__
