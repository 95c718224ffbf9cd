"""Makes a script an ``exec:`` agent of the patience program."""

import json
import os
import sys

from patience_rl._policy import Caller, Policy

_PROTOCOL = 1


def serve(policy: Policy, *, stateful: bool = False, version: str | None = None) -> None:
    """Answers the program that started this script, as in ``--agent 'exec:python agent.py'``, until it has finished.

    The arguments are as for :func:`evaluate`. From here on, what the script prints goes to standard error.
    """
    if sys.stdin.isatty():
        raise RuntimeError(f"this script is an agent; run it as in: patience eval --agent 'exec:python {sys.argv[0]}'")
    with open(0, "rb", closefd=False) as requests, open(os.dup(1), "w") as answers:
        os.dup2(2, 1)
        greeting = json.loads(requests.readline() or "{}")
        if greeting.get("protocol") != _PROTOCOL:
            raise RuntimeError(f"the program speaks protocol {greeting.get('protocol')}, and patience_rl {_PROTOCOL}")
        caller = Caller(policy, stateful, greeting)
        while line := requests.readline():
            header = json.loads(line)
            body = bytearray(caller.body_size(len(header["slots"])))
            if requests.readinto(body) < len(body):
                return  # the program has ended
            answers.write(json.dumps(caller.answer(header, body) | {"version": version}) + "\n")
            answers.flush()
