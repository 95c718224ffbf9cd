"""Klondike and Metro Solo for Gymnasium, on the Patience engine.

Importing the package registers its ids for ``gymnasium.make`` and ``make_vec``, as does an id such as
``patience_rl:patience/Metro-v2``. A policy of your own is compared by :func:`evaluate`, recorded by :func:`export`, and
offered to the ``patience`` program by :func:`serve`.
"""

import gymnasium

from patience_rl._features import Features
from patience_rl._games import gymnasium_ids
from patience_rl._library import ForkError, IllegalActionError
from patience_rl._policy import CUT_OFF, Answer
from patience_rl._program import program
from patience_rl.afterstates import AfterstateVector, Lines, Outcomes
from patience_rl.env import PatienceEnv
from patience_rl.evaluation import evaluate, export
from patience_rl.onnx import export_onnx
from patience_rl.serving import serve
from patience_rl.text import TextEnv
from patience_rl.vector import PatienceVectorEnv

__all__ = [
    "CUT_OFF",
    "AfterstateVector",
    "Answer",
    "Features",
    "ForkError",
    "IllegalActionError",
    "Lines",
    "Outcomes",
    "PatienceEnv",
    "PatienceVectorEnv",
    "TextEnv",
    "evaluate",
    "export",
    "export_onnx",
    "program",
    "serve",
]

for _id, _arguments in gymnasium_ids().items():
    gymnasium.register(
        _id,
        entry_point="patience_rl:PatienceEnv",
        vector_entry_point="patience_rl:PatienceVectorEnv",
        kwargs=_arguments,
    )
