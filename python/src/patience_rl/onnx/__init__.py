"""Exports a network as one file, which every command plays. docs/models.md has its inputs and outputs."""

import os
from pathlib import Path
from typing import Any

from patience_rl._program import path_text


def export_onnx(model: Any, game: str, path: str | os.PathLike[str], **options: Any) -> None:
    """Writes a model as an ONNX file, in place of any at that path. It needs the extras ``onnx`` and ``torch``.

    The file is first checked against the model on 2,048 real positions, and nothing is written if they disagree.

    Args:
        model: a ``torch.nn.Module`` that takes observations and perhaps masks, and returns logits or (logits, values);
            a Stable-Baselines3 model; or the path of what PPO or MaskablePPO saved, whose pickles are run.
        game: the Gymnasium id or the name of the game that it was trained on.
        options: that game's options. Without ``observation``, the one that fits the model is found.
    """
    if Path(path).suffix != ".onnx":
        raise ValueError(f"path is {os.fspath(path)!r}, want a name that ends in .onnx, by which the program knows it")
    # Importing onnxruntime starts its reports to Microsoft, unless this is set.
    os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
    try:
        from patience_rl.onnx._export import export
    except ModuleNotFoundError as error:
        raise ModuleNotFoundError(f"export_onnx needs {error.name}: install patience-rl[onnx,torch]") from error
    export(model, game, Path(path_text(path)), options)
