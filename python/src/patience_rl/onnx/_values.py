"""Exports a network that values afterstates, and keeps the file if it values those of some games alike."""

import copy
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
import onnxruntime
import torch
from torch import Tensor, nn

from patience_rl._values import values_of
from patience_rl.afterstates import AfterstateVector
from patience_rl.onnx._file import NEAR_TIE, ROWS, STEPS, serialise, staged
from patience_rl.vector import PatienceVectorEnv


class _SumOfRows(nn.Module):
    """Stands in for an EmbeddingBag, which would be exported as a slow loop over its bags."""

    def __init__(self, bag: nn.EmbeddingBag) -> None:
        super().__init__()
        self.weight = nn.Parameter(bag.weight.detach().clone(), requires_grad=False)
        if bag.padding_idx is not None:
            self.weight[bag.padding_idx] = 0

    def forward(self, rows: Tensor) -> Tensor:
        return nn.functional.embedding(rows, self.weight).sum(1)


def _exportable(model: nn.Module) -> nn.Module:
    network = copy.deepcopy(model).cpu().eval()
    for name, module in list(network.named_modules()):
        if isinstance(module, nn.EmbeddingBag) and module.mode == "sum":
            network.set_submodule(name, _SumOfRows(module))
    return network


def export_values(model: Any, game: str, path: Path, options: Mapping[str, Any]) -> None:
    if not isinstance(model, nn.Module):
        raise TypeError(f"got a {type(model).__name__}, want a torch.nn.Module; patience_rl.serve plays any function")
    envs = AfterstateVector(game, ROWS, **options)
    lines, batches = envs.reset(seed=0), []
    for _ in range(STEPS):
        best = lines.best(lines.rewards + values_of(model, lines.inputs) * ~lines.final)
        batches.append(lines.inputs[best].astype(np.int64))
        lines = envs.step(best)[0]
    first, metadata = {"afterstate": torch.from_numpy(batches[0])}, {"inputs": envs.input_set["name"]}
    data = serialise(_exportable(model), first, ("value",), envs.game_spec, metadata)
    session = onnxruntime.InferenceSession(data)
    for inputs in batches:
        ours, theirs = values_of(model, inputs), session.run(None, {"afterstate": inputs})[0].ravel()
        if not np.allclose(theirs, ours, NEAR_TIE, NEAR_TIE):
            raise ValueError(
                "the file and the model give other values, so no file was written; "
                "a line's value must depend on its inputs alone, and not on chance or a memory"
            )
    vector = PatienceVectorEnv(envs.game_spec["game"])
    vector.reset(seed=0)
    with staged(path, data) as file:
        vector.agent_actions(file)  # the program must take it too
