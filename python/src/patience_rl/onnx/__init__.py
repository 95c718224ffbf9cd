"""Exports a network as one file, which every command plays. docs/models.md has its inputs and outputs."""

import os
from pathlib import Path
from typing import Any

from patience_rl._program import path_text


def export_onnx(
    model: Any,
    game: str,
    path: str | os.PathLike[str],
    *,
    masked: bool | None = None,
    afterstates: bool = False,
    **options: Any,
) -> None:
    """Writes a model as an ONNX file, in place of any at that path. It needs the extras ``onnx`` and ``torch``.

    The model first plays some games, and nothing is written unless the program plays the file alike but for near ties.

    Args:
        model: a ``torch.nn.Module`` that takes observations and perhaps masks, and returns logits or (logits, values);
            or a PPO, MaskablePPO, A2C or DQN of Stable-Baselines3, or the path of a saved one, whose pickles are run.
        game: the Gymnasium id or the name of the game that it was trained on.
        masked: True if you play its best legal action, and False if its best of all, modulo the legal ones. It is
            asked for only where the two differ, and the kind of model does not tell.
        afterstates: the module takes the inputs of an :class:`AfterstateVector`, and returns their values.
        options: that game's options. Without ``observation``, the one that fits the model is found.
    """
    if Path(path).suffix != ".onnx":
        raise ValueError(f"path is {os.fspath(path)!r}, want a name that ends in .onnx, by which the program knows it")
    try:
        from patience_rl.onnx._export import export
        from patience_rl.onnx._values import export_values
    except ModuleNotFoundError as error:
        raise ModuleNotFoundError(f"export_onnx needs {error.name}: install patience-rl[onnx,torch]") from error
    if afterstates and masked is not None:
        raise TypeError("masked has no meaning with afterstates; leave it out")
    if afterstates:
        export_values(model, game, Path(path_text(path)), options)
    else:
        export(model, game, Path(path_text(path)), masked, options)
