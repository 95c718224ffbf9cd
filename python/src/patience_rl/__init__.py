"""Klondike and Metro Solo for Gymnasium, on the Patience engine.

Importing the package registers its ids for ``gymnasium.make`` and ``make_vec``.
"""

import gymnasium

from patience_rl._features import Features
from patience_rl._library import ForkError, IllegalActionError
from patience_rl._program import program
from patience_rl.env import PatienceEnv
from patience_rl.evaluation import evaluate
from patience_rl.vector import PatienceVectorEnv

__all__ = [
    "Features",
    "ForkError",
    "IllegalActionError",
    "PatienceEnv",
    "PatienceVectorEnv",
    "evaluate",
    "program",
]

_PRESETS = {
    "patience/Klondike-v1": "klondike",
    "patience/KlondikeDraw1-v1": "klondike-draw1",
    "patience/KlondikeDraw3-v1": "klondike-draw3",
    "patience/Metro-v1": "metro",
}

for _id, _preset in _PRESETS.items():
    gymnasium.register(
        _id,
        entry_point="patience_rl:PatienceEnv",
        vector_entry_point="patience_rl:PatienceVectorEnv",
        kwargs={"game": _preset},
    )
