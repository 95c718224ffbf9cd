"""Makes a script an ``exec:`` agent of the patience program."""

import json
import os
import sys

from patience_rl._games import read_form, split_id
from patience_rl._policy import Caller, CutShortError, Policy, answer_texts, version_of
from patience_rl._spaces import Form
from patience_rl._values import answer_values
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
    **options: object,
) -> None:
    """Answers the program that started this script, as in ``--agent 'exec:python agent.py'``, until it has finished.

    The arguments are as for :func:`evaluate`, but ``game`` and its options say only what the policy reads: without
    them, the bytes of the program's game. From here on, what the script prints goes to standard error.
    """
    if game is None and options:
        raise TypeError(f"serve got {', '.join(options)}, which needs a game")
    if batch_size is not None and not text:
        raise TypeError("serve got batch_size, which needs text=True")
    if afterstates and (text or stateful):
        raise TypeError("serve got afterstates, which goes with neither text nor stateful")
    if sys.stdin.isatty():
        raise RuntimeError(f"this script is an agent; run it as in: patience eval --agent 'exec:python {sys.argv[0]}'")
    with open(0, "rb", closefd=False) as requests, open(os.dup(1), "w") as answers:
        os.dup2(2, 1)
        greeting = json.loads(requests.readline() or "{}")
        if greeting.get("protocol") != _PROTOCOL:
            raise RuntimeError(f"the program speaks protocol {greeting.get('protocol')}, and patience_rl {_PROTOCOL}")
        form = Form(greeting)

        def wish_for(**wish: object) -> None:
            rows = len(json.loads(requests.readline())["slots"])
            requests.read(Caller(policy, stateful, form).body_size(rows))
            print(json.dumps(wish), file=answers, flush=True)

        if text:
            wish_for(observation="text", version=version_of(policy, version, text), batch_size=batch_size)
            for line in requests:
                print(json.dumps(answer_texts(policy, stateful, line)), file=answers, flush=True)
            return
        if afterstates:
            reads = None if game is None else AfterstateVector(game, **options).input_set["name"]  # type: ignore[arg-type]
            wish_for(observation="afterstates", version=version)
            while line := requests.readline():
                print(json.dumps(answer_values(policy, line, requests, reads)), file=answers, flush=True)
            return
        if game is not None:
            spec, wanted = read_form(game, options)
            if (observation := split_id(spec["game"])[1]) != greeting["observation"]:
                wish_for(observation=observation)
                greeting = json.loads(requests.readline())
            form = wanted
            if tuple(greeting["observation_shape"]) != form.shape:
                raise ValueError(f"the policy is for {game}, whose observations do not fit {greeting['game']}")
        caller = Caller(policy, stateful, form)
        while line := requests.readline():
            try:
                answer = caller.answer(line, requests)
            except CutShortError:
                return  # the program has ended
            print(json.dumps(answer | {"version": version}), file=answers, flush=True)
