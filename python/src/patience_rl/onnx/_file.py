"""Turns a network into an ONNX file, which is kept only once it has been checked."""

import logging
import tempfile
import warnings
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import torch
from onnx_ir.passes.common import ClearMetadataAndDocStringPass
from torch import Tensor, nn

#: The rows of the program's batches, at which a network that cannot take any number is fixed.
ROWS = 64
#: To check a file, that many games are played for this many steps.
STEPS = 48
#: Two outputs tie if they differ by no more than this share of the larger, or of 1.
NEAR_TIE = 1e-4

# Each export would list the operators of torchvision, if that is missing.
logging.getLogger("torch.onnx._internal.exporter._registration").setLevel(logging.ERROR)


def serialise(
    network: nn.Module,
    inputs: Mapping[str, Tensor],
    outputs: tuple[str, ...],
    spec: Mapping[str, Any],
    metadata: Mapping[str, str],
) -> bytes:
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", ".*LeafSpec", FutureWarning)  # from PyTorch to itself
        program = torch.onnx.export(
            network,
            tuple(inputs.values()),
            input_names=tuple(inputs),
            output_names=outputs,
            dynamic_shapes=({0: torch.export.Dim.AUTO},) * len(inputs),
            opset_version=18,
            dynamo=True,
            verbose=False,
        )
    assert program is not None
    if any(tensor.shape is not None and tensor.shape[0] == ROWS for tensor in program.model.graph.inputs):
        warnings.warn(
            f"the file takes only {ROWS} rows, which slows the search; use x.shape[0], not len(x)", stacklevel=5
        )
    # PyTorch notes where each operation came from, by paths of this machine.
    ClearMetadataAndDocStringPass()(program.model)
    program.model.metadata_props.update(game_name=spec["name"], game=spec["game"], **metadata)
    return bytes(program.model_proto.SerializeToString())


@contextmanager
def staged(path: Path, data: bytes) -> Iterator[Path]:
    """Yields a file of the data, which takes the place of path unless the block raises."""
    path.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=path.parent) as folder:
        file = Path(folder, path.name).absolute()
        file.write_bytes(data)
        yield file
        file.replace(path)
