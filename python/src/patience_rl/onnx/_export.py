"""Finds the observation that a network reads, exports it, and checks the file."""

import logging
import tempfile
import warnings
from collections.abc import Iterator, Mapping
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import onnxruntime
import torch
from numpy.typing import NDArray
from onnx_ir.passes.common import ClearMetadataAndDocStringPass
from torch import Tensor, nn

from patience_rl._games import observation_kinds, read_form, read_spec, split_id, with_observation
from patience_rl.onnx._networks import load, network_of
from patience_rl.vector import PatienceVectorEnv

#: The rows of the program's batches, at which a network that cannot take any number is fixed.
_ROWS = 64
_OUTPUTS = ("logits", "value")

# Each export would list the operators of torchvision, if that is missing.
logging.getLogger("torch.onnx._internal.exporter._registration").setLevel(logging.ERROR)


class _Batch(NamedTuple):
    observation: NDArray[np.float32]
    mask: NDArray[np.bool_]


def export(model: Any, game: str, path: Path, options: Mapping[str, Any]) -> None:
    network, spec, batches = _fit(load(model), game, options)
    with _evaluating(network), warnings.catch_warnings():
        warnings.filterwarnings("ignore", ".*LeafSpec", FutureWarning)  # from PyTorch to itself
        expected = [_run(network, batch) for batch in batches]
        data = _serialise(network, batches[0], len(expected[0]), spec)
    session = onnxruntime.InferenceSession(data, providers=["CPUExecutionProvider"])
    is_fixed = any(tensor.shape[0] == _ROWS for tensor in session.get_inputs())
    for batch, outputs in zip(batches, expected, strict=True):
        for rows in (_ROWS,) if is_fixed else (_ROWS, 1):
            _check(session, _Batch(batch.observation[:rows], batch.mask[:rows]), [output[:rows] for output in outputs])
    if is_fixed:
        warnings.warn(
            f"the file takes only {_ROWS} rows, which slows the search; use x.shape[0], not len(x)", stacklevel=3
        )
    path.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=path.parent) as folder:
        whole = Path(folder, path.name)
        whole.write_bytes(data)
        whole.replace(path)


def _fit(model: Any, game: str, options: Mapping[str, Any]) -> tuple[nn.Module, Mapping[str, Any], list[_Batch]]:
    """Tries the game's own observation, and then the others unless one was asked for."""
    game_id = read_form(game, options)[0]["game"]
    others = [] if "observation" in options or "observation=" in game else observation_kinds(game_id)[::-1]
    reads_bytes = np.dtype(options.get("dtype", "uint8" if game.endswith("-v1") else "float32")) == np.uint8
    faults = []
    for observation in dict.fromkeys([split_id(game_id)[1], *others]):
        spec = read_spec(with_observation(game_id, observation))
        batches = _play_at_random(spec["game"])
        network = network_of(model, spec, reads_bytes)
        try:
            with _evaluating(network):
                _run(network, batches[0])
            return network, spec, batches
        except (RuntimeError, ValueError, IndexError) as error:
            faults.append(f"{spec['name']}, with float32 observations of {batches[0].observation.shape}: {error}")
    raise ValueError("\n  ".join(["the model does not fit", *faults]))


def _play_at_random(game: str) -> list[_Batch]:
    batches, rng = [], np.random.default_rng(0)
    with closing(PatienceVectorEnv(game, _ROWS, autoreset_mode="same_step", dtype="float32")) as vector:
        observations, info = vector.reset(seed=0)
        for _ in range(32):
            masks = info["action_mask"]
            batches.append(_Batch(observations, masks))
            observations, _, _, _, info = vector.step((rng.random(masks.shape) * masks).argmax(1))
    return batches


@contextmanager
def _evaluating(network: nn.Module) -> Iterator[None]:
    """Turns off dropout and the like for a while, as the user may go on training."""
    modes = [(module, module.training) for module in network.modules()]
    validates = torch.distributions.Distribution._validate_args
    network.eval()
    # A distribution's checks depend on the data, and so cannot be exported.
    torch.distributions.Distribution.set_default_validate_args(False)
    try:
        yield
    finally:
        torch.distributions.Distribution.set_default_validate_args(validates)
        for module, training in modes:
            module.training = training


def _tensors(network: nn.Module, batch: _Batch) -> tuple[Tensor, ...]:
    device = next((parameter.device for parameter in network.parameters()), None)
    return tuple(torch.tensor(array, device=device) for array in batch)


def _run(network: nn.Module, batch: _Batch) -> list[NDArray[np.float32]]:
    with torch.no_grad():
        outputs = network(*_tensors(network, batch))
    found = [tuple(x.shape) if isinstance(x, Tensor) and x.dtype == torch.float32 else _kind(x) for x in outputs]
    logits = batch.mask.shape
    if found not in ([logits], [logits, (_ROWS,)], [logits, (_ROWS, 1)]):
        raise ValueError(f"it returned {found}, want float32 logits of {logits}, and perhaps values of {(_ROWS,)}")
    arrays = [output.cpu().numpy() for output in outputs]
    if not all(np.isfinite(numbers).all() for numbers in (arrays[0][batch.mask], *arrays[1:])):
        raise ValueError("it gave NaN or an infinity as a legal action's logit or as a value, want finite numbers")
    return arrays


def _kind(output: object) -> str:
    return str(getattr(output, "dtype", type(output).__name__))


def _serialise(network: nn.Module, batch: _Batch, outputs: int, spec: Mapping[str, Any]) -> bytes:
    rows = {0: torch.export.Dim.AUTO}
    program = torch.onnx.export(
        network,
        _tensors(network, batch),
        input_names=_Batch._fields,
        output_names=_OUTPUTS[:outputs],
        dynamic_shapes=(rows, rows),
        opset_version=18,
        dynamo=True,
        verbose=False,
    )
    assert program is not None
    # PyTorch notes where each operation came from, by paths of this machine.
    ClearMetadataAndDocStringPass()(program.model)
    program.model.metadata_props.update(
        game=spec["game"], game_name=spec["name"], encoding=spec["encoding"], action_set=spec["action_set"]
    )
    return bytes(program.model_proto.SerializeToString())


def _check(session: onnxruntime.InferenceSession, batch: _Batch, expected: list[NDArray[np.float32]]) -> None:
    outputs = session.run(None, {tensor.name: getattr(batch, tensor.name) for tensor in session.get_inputs()})
    for name, got, want in zip(_OUTPUTS, outputs, expected, strict=False):
        counted = batch.mask if name == "logits" else slice(None)
        error = np.abs(got[counted] - want[counted]).max()
        if not error <= 1e-3 * max(1, np.abs(want[counted]).max()):
            raise ValueError(
                f"the exported {name} and the model's differ by {error:.3g}, so no file was written; "
                "a row's outputs must depend on that row alone, and not on chance or a memory"
            )
