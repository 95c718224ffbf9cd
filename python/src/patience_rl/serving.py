"""Makes a script an ``exec:`` agent of the patience program."""

import contextlib
import json
import math
import os
import sys
from typing import Any

from patience_rl._games import read_form, split_id
from patience_rl._policy import Caller, CutShortError, Policy
from patience_rl._spaces import Form
from patience_rl.afterstates import AfterstateVector

_PROTOCOL = 1


def serve(
    policy: Policy,
    game: str | None = None,
    *,
    text: bool = False,
    afterstates: bool = False,
    batch_size: int | None = None,
    stateful: bool = False,
    version: str | None = None,
    **options: Any,
) -> None:
    """Answers the program that started this script, as in ``--agent 'exec:python agent.py'``, until it has finished.

    The arguments are as for :func:`evaluate`, but ``game`` and its options say only what the policy reads: without
    them, the bytes of the program's game. From here on, what the script prints goes to standard error.
    """
    if game is None and options:
        raise TypeError(f"serve got {', '.join(options)}, which needs a game")
    if batch_size is not None and not text:
        raise TypeError("serve got batch_size, which needs text=True")
    caller = Caller(policy, version, text, afterstates, stateful)
    if sys.stdin.isatty():
        raise RuntimeError(f"this script is an agent; run it as in: patience eval --agent 'exec:python {sys.argv[0]}'")
    with open(0, "rb", closefd=False) as requests, open(os.dup(1), "w") as answers:
        os.dup2(2, 1)
        greeting = json.loads(requests.readline() or "{}")
        if greeting.get("protocol") != _PROTOCOL:
            raise RuntimeError(f"the program speaks protocol {greeting.get('protocol')}, and patience_rl {_PROTOCOL}")
        form = Form(greeting)

        def send(**answer: object) -> None:
            print(json.dumps({**answer, "version": caller.version}), file=answers, flush=True)

        def wish_for(observation: str) -> None:
            rows = len(json.loads(requests.readline())["slots"])
            requests.read(rows * (math.prod(form.shape) + form.choices))
            send(observation=observation, batch_size=batch_size)

        if text or afterstates:
            if afterstates and game is not None:
                caller.input_set = AfterstateVector(game, **options).input_set["name"]
            wish_for("text" if text else "afterstates")
        elif game is not None:
            spec, wanted = read_form(game, options)
            if (observation := split_id(spec["game"])[1]) != greeting["observation"]:
                wish_for(observation)
                greeting = json.loads(requests.readline())
            form = wanted
            if tuple(greeting["observation_shape"]) != form.shape:
                raise ValueError(f"the policy is for {game}, whose observations do not fit {greeting['game']}")
        with contextlib.suppress(CutShortError):  # the program has ended
            while line := requests.readline():
                send(**caller.answer(line, requests, form))
