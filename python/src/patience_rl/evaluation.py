"""Evaluates or exports a Python policy. The games, the statistics and the files are the Go code's."""

import inspect
import io
import json
import os
import warnings
from collections.abc import Mapping, Sequence
from typing import Any, TypeAlias

from patience_rl._deals import OPTIONS, Choice, DealList, Deals
from patience_rl._engine import Engine
from patience_rl._games import is_gymnasium_id, read_form, split_id
from patience_rl._policy import TEXT_BATCH_SIZE, Caller, Policy
from patience_rl._program import path_text
from patience_rl._spaces import Form
from patience_rl.vector import PatienceVectorEnv

_Path: TypeAlias = str | os.PathLike[str]
# The flags that both tasks pass on as they are.
_SHARED_FLAGS = ("solve", "max_states", "resume", "force")
_POLICY_OPTIONS = ("name", "version", "text", "afterstates", "planner", "features", "stateful", "illegal_action")
_SHARED_OPTIONS = (*OPTIONS, *_POLICY_OPTIONS, *_SHARED_FLAGS, "seed", "batch_size", "workers", "shard")


def evaluate(
    policy: Policy | Mapping[str, Policy] | list[Policy],
    game: str,
    agents: Sequence[_Path] = ("heuristic",),
    *,
    split: str | None = None,
    start: int | None = None,
    episodes: int | None = None,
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
    solve: bool = False,
    max_states: int | None = None,
    shard: tuple[int, int] = (0, 1),
    resume: bool = False,
    force: bool = False,
    out: _Path | None = None,
    trace: _Path | None = None,
    differences: _Path | None = None,
    repeats: int = 1,
    agreement: bool = False,
    luck: bool = False,
    **rules: Any,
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

    The arguments that choose deals are those of :class:`PatienceEnv`, but the default is 1,000 of the test split, or
    all of a list. ``seed`` seeds the built-in agents, and the unknown cards of ``positions``. With
    ``illegal_action="lose"`` an illegal action is a loss, counted as "abandoned". The arguments from ``workers`` on
    are flags of ``patience eval``.
    """
    options = {key: value for key, value in locals().items() if key in _SHARED_OPTIONS}
    paths = {"out": out, "trace": trace, "differences": differences}
    flags = {key: path_text(path) for key, path in paths.items() if path is not None}
    flags |= {"repeats": str(repeats), "agreement": str(bool(agreement)), "luck": str(bool(luck))}
    others = [path_text(agent) for agent in ([agents] if isinstance(agents, str) else agents)]
    return _run("start_evaluate", Deals("test"), policy, game, others, flags, **options, **rules)


def export(
    policy: Policy, game: str, out: _Path, *, store_features: bool | str = False, **options: Any
) -> dict[str, Any]:
    """Writes the policy's games as a dataset in ``out``, and returns what ``patience export --json`` prints.

    The options are those of :func:`evaluate` up to ``force``, but the deals are of the train split. ``store_features``
    is the flag ``--features``. After an error the finished games are kept for ``resume``.
    """
    flags = {"out": path_text(out)}
    if store_features:
        flags["features"] = _set_name(store_features)
    parameters = inspect.signature(evaluate).parameters
    defaults = {key: parameters[key].default for key in _SHARED_OPTIONS}
    return _run("start_export", Deals("train"), policy, game, [], flags, **(defaults | options))


def _set_name(features: bool | str) -> str:
    return "default" if features is True else features or ""


def _lookalikes(game: str, form: Form, positions: list[str], workers: int) -> PatienceVectorEnv:
    shown: dict[str, Any] = {"dtype": form.dtype.name, "mask_in_observation": form.keys or False}
    games = PatienceVectorEnv(
        game, len(positions), deals=positions, start=0, autoreset_mode="Disabled", workers=workers, **shown
    )
    games.reset()
    return games


def _run(
    request: str,
    deals: Deals,
    policy: Policy | Mapping[str, Policy] | list[Policy],
    game: str,
    agents: list[str],
    flags: dict[str, str],
    /,
    *,
    seed: int,
    name: str,
    version: str | None,
    text: bool,
    afterstates: bool,
    planner: bool,
    features: bool | str,
    stateful: bool,
    illegal_action: str,
    batch_size: int | None,
    workers: int,
    shard: tuple[int, int],
    **options: Any,
) -> dict[str, Any]:
    """Takes the options that both tasks have. The flags are as the program would get them, for the engine to judge."""
    flags["shard"] = "/".join(map(str, shard))
    for key in _SHARED_FLAGS:
        if (value := options.pop(key)) is not None:
            flags[key.replace("_", "-")] = str(value)
    chosen = {key: options.pop(key) for key in OPTIONS}
    spec, form = read_form(game, options)
    played, observation = split_id(spec["game"])
    if isinstance(policy, list):
        policy = {f"{name}-{number}": each for number, each in enumerate(policy, 1)}
    policies = policy if isinstance(policy, Mapping) else {name: policy}
    callers = [Caller(each, version, text, afterstates, stateful, bool(features)) for each in policies.values()]

    def answer(question: io.BytesIO) -> object:
        caller = callers[int(question.readline())]
        games = [_lookalikes(spec["game"], form, json.loads(question.readline()), workers)] if planner else []
        return caller.answer(question.readline(), question, form, *games)

    files = [key for key in ("deals", "positions") if isinstance(chosen[key], str | os.PathLike)]
    task = {
        "policies": [{"name": label, "version": c.version} for label, c in zip(policies, callers, strict=True)],
        "agents": agents,
        "inputs": {key: path_text(chosen[key]) for key in files if "\n" not in str(chosen[key])},
        "observation": observation,
        "options": flags,
    }
    kind = {"features": _set_name(features), "text": text, "afterstates": afterstates, "planner": planner}
    if batch_size is None:
        batch_size = TEXT_BATCH_SIZE if text else 1024
    # An id's observation is the policy's own affair, while a preset's is also that of a dataset.
    stored = played if is_gymnasium_id(game) else spec["game"]
    engine = Engine(stored, games=batch_size, workers=workers, illegal_action=illegal_action)
    choice = Choice(deals.changed(played, chosen), None, seed)
    reply = json.loads(engine.run_job(request, answer, task=task | kind, seed=seed, **engine.deal_keys(choice)))
    for note in reply["notes"]:
        warnings.warn(note, stacklevel=3)
    return dict(reply["result"])
