"""Evaluates or exports a Python policy. The games, the statistics and the files are the Go code's."""

import io
import json
import os
import warnings
from collections.abc import Mapping, Sequence
from contextlib import closing
from typing import Any, TypeAlias

import numpy as np

from patience_rl._deals import OPTIONS, Choice, DealList, Deals
from patience_rl._engine import Engine
from patience_rl._games import is_gymnasium_id, read_form, split_id
from patience_rl._policy import TEXT_BATCH_SIZE, Caller, Policy, answer_texts, version_of
from patience_rl._program import path_text
from patience_rl._spaces import Form
from patience_rl._values import answer_values
from patience_rl.vector import PatienceVectorEnv

_Path: TypeAlias = str | os.PathLike[str]


def evaluate(
    policy: Policy | Mapping[str, Policy] | list[Policy],
    game: str,
    agents: Sequence[_Path] = ("heuristic",),
    *,
    episodes: int | None = None,
    split: str | None = None,
    start: int = 0,
    deals: DealList | None = None,
    deal_order: str | None = None,
    positions: DealList | None = None,
    seed: int = 0,
    name: str = "python",
    version: str | None = None,
    text: bool = False,
    afterstates: bool = False,
    planner: bool = False,
    features: bool | str = False,
    stateful: bool = False,
    illegal_action: str = "raise",
    batch_size: int | None = None,
    workers: int = 0,
    out: _Path | None = None,
    trace: _Path | None = None,
    differences: _Path | None = None,
    solve: bool = False,
    max_states: int | None = None,
    repeats: int = 1,
    agreement: bool = False,
    luck: bool = False,
    shard: tuple[int, int] = (0, 1),
    resume: bool = False,
    force: bool = False,
    **rules: object,
) -> dict[str, Any]:
    """Plays every deal to its end with the policy and each agent, and returns what ``patience eval --json`` prints.

    ``game`` is a preset, or a Gymnasium id, whose observations and actions the policy then gets and gives.
    ``policy(observations, masks)`` gets a row for each of up to ``batch_size`` unfinished games, and returns an action
    for each, or an :class:`Answer`. With ``features`` (True, or a set's name) it next gets their :class:`Features`.
    With ``stateful`` it also gets ``slots`` and ``starts``: each row's slot, a number below ``batch_size`` that a game
    keeps to its end, and whether this is that game's first step.

    With ``planner`` it last gets a :class:`PatienceVectorEnv` of games that look like those, with the unseen cards
    drawn afresh, to fork and step. With ``afterstates`` it is a function or a PyTorch module that takes the ``inputs``
    of an :class:`AfterstateVector`, and returns the reward still to come after each line.

    With ``text`` it gets a list of :class:`TextEnv`'s texts in place of observations and masks, and returns a list of
    replies. ``batch_size`` is then 16 by default, and otherwise 1,024.

    Results call the policy ``name``, and know it by its play in a few fixed games. One that plays by chance, or is dear
    to ask, gives a ``version`` in place of that, which must change whenever its weights do. Several policies are
    given as a list, or as a dict by their names, and share the other arguments.

    The deals are 1,000 of the test split, or all of a list, unless the arguments say otherwise. ``seed`` seeds the
    built-in agents, and the unknown cards of ``positions``. With ``illegal_action="lose"`` an illegal action is a
    loss, counted as "abandoned". The arguments from ``out`` on are the flags of ``patience eval``.
    """
    return _run("start_evaluate", "test", {**locals()})


def export(
    policy: Policy,
    game: str,
    out: _Path,
    *,
    episodes: int | None = None,
    split: str | None = None,
    start: int = 0,
    deals: DealList | None = None,
    deal_order: str | None = None,
    positions: DealList | None = None,
    seed: int = 0,
    name: str = "python",
    version: str | None = None,
    text: bool = False,
    afterstates: bool = False,
    planner: bool = False,
    features: bool | str = False,
    stateful: bool = False,
    illegal_action: str = "raise",
    batch_size: int | None = None,
    workers: int = 0,
    store_features: bool | str = False,
    solve: bool = False,
    max_states: int | None = None,
    shard: tuple[int, int] = (0, 1),
    resume: bool = False,
    force: bool = False,
    **rules: object,
) -> dict[str, Any]:
    """Writes the policy's games as a dataset in ``out``, and returns what ``patience export --json`` prints.

    The arguments are those of :func:`evaluate`, but the deals are of the train split. Those from ``store_features``
    (``--features``) on are the flags of ``patience export``. After an error the finished games are kept for ``resume``.
    """
    return _run("start_export", "train", {**locals()})


def _set_name(features: bool | str) -> str:
    return "default" if features is True else features or ""


def _flags(options: dict[str, Any]) -> dict[str, str]:
    """Writes options as the program's flags would give them, for the engine to judge."""
    options["shard"] = "/".join(map(str, options["shard"]))
    options["features"] = _set_name(options.pop("store_features", False)) or None
    paths = ("out", "trace", "differences")
    texts = {key: path_text(v) if key in paths else str(v) for key, v in options.items() if v is not None}
    return {key.replace("_", "-"): text for key, text in texts.items()}


def _lookalikes(game: str, form: Form, positions: list[str], workers: int) -> PatienceVectorEnv:
    shown: dict[str, Any] = {"dtype": np.dtype(form.dtype).name, "mask_in_observation": form.keys or False}
    games = PatienceVectorEnv(
        game, len(positions), deals=positions, start=0, autoreset_mode="Disabled", workers=workers, **shown
    )
    games.reset()
    return games


def _run(request: str, split: str, arguments: dict[str, Any]) -> dict[str, Any]:
    """Takes out the arguments that are the package's own. The rest are the task's options."""
    take = arguments.pop
    policy, name, game, text, stateful = map(take, ("policy", "name", "game", "text", "stateful"))
    if isinstance(policy, list):
        policy = {f"{name}-{number}": each for number, each in enumerate(policy, 1)}
    policies = policy if isinstance(policy, Mapping) else {name: policy}
    functions, version, agents = list(policies.values()), take("version"), take("agents", ())
    spec, form = read_form(game, take("rules"))
    afterstates, planner = take("afterstates"), take("planner")
    if afterstates and stateful:
        raise TypeError("stateful has no meaning with afterstates; leave it out")

    def answer(question: io.BytesIO) -> object:
        function = functions[int(question.readline())]
        if text:
            return answer_texts(function, stateful, question.read())
        if afterstates:
            return answer_values(function, question.readline(), question)
        games = None
        if planner:
            games = _lookalikes(spec["game"], form, json.loads(question.readline()), session["workers"])
        return Caller(function, stateful, form).answer(question.readline(), question, bool(task["features"]), games)

    played, observation = split_id(spec["game"])
    chosen = {key: take(key) for key in OPTIONS}
    files = [key for key in ("deals", "positions") if isinstance(chosen[key], str | os.PathLike)]
    task: dict[str, Any] = {
        "policies": [{"name": n, "version": version_of(f, version, text)} for n, f in policies.items()],
        "agents": [path_text(agent) for agent in ([agents] if isinstance(agents, str) else agents)],
        "inputs": {key: [path_text(chosen[key])] for key in files if "\n" not in str(chosen[key])},
        "features": _set_name(take("features")),
    }
    session = {"games": take("batch_size"), "workers": take("workers"), "illegal_action": take("illegal_action")}
    if session["games"] is None:
        session["games"] = TEXT_BATCH_SIZE if text else 1024
    choice = Choice(Deals(split).changed(played, chosen), None, take("seed"))
    task |= {"seed": choice.cards_seed, "text": text, "observation": observation, "options": _flags(arguments)}
    task |= {"afterstates": afterstates, "planner": planner}
    # An id's observation is the policy's own affair, while a preset's is also that of a dataset.
    with closing(Engine(played if is_gymnasium_id(game) else spec["game"], **session)) as engine:
        reply = json.loads(engine.run_job(request, answer, task={**task, **engine.deal_keys(choice)}))
    for note in reply["notes"]:
        warnings.warn(note, stacklevel=3)
    return dict(reply["result"])
