"""Plays some games with a model, exports it, and keeps the file if the program then plays it alike."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any
from unittest import mock

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn

from patience_rl._spaces import Form
from patience_rl._values import device_of, evaluating
from patience_rl.onnx._file import NEAR_TIE, ROWS, STEPS, serialise, staged
from patience_rl.onnx._models import check_dtype_is_known, forms, load
from patience_rl.onnx._networks import BaselinesNetwork, FileNetwork, ModuleNetwork
from patience_rl.vector import PatienceVectorEnv


@dataclass(frozen=True)
class _Owner:
    """A model as its owner plays it."""

    network: ModuleNetwork | BaselinesNetwork
    spec: Mapping[str, Any]
    form: Form
    masked: bool = True

    def choose(self, cells: NDArray[np.uint8], masks: NDArray[np.bool_]) -> NDArray[np.int64]:
        """Returns the legal action that comes of its choice in each game."""
        observations = self.form.scaled(cells)
        if isinstance(self.network, BaselinesNetwork) and self.network.is_maskable == self.masked:
            chosen = self.network.predict(observations, masks)
        else:
            logits = _logits(self.network, observations, masks)
            chosen = (np.where(masks, logits, -np.inf) if self.masked else logits).argmax(1)
        wrapped = (masks.cumsum(1) > (chosen % masks.sum(1))[:, None]).argmax(1)
        return np.where(masks[np.arange(len(masks)), chosen], chosen, wrapped)


# A distribution's checks depend on the data, and so cannot be exported.
@mock.patch.object(torch.distributions.Distribution, "_validate_args", False)
def export(model: Any, game: str, path: Path, masked: bool | None, options: Mapping[str, Any]) -> None:
    owner = _fit(load(model), game, options)
    usual = _usual_masking(owner)
    owner = replace(owner, masked=next(choice for choice in (masked, usual, True) if choice is not None))
    vector = PatienceVectorEnv(owner.spec["game"], ROWS * STEPS, autoreset_mode="SameStep")
    with evaluating(owner.network):
        cells, masks, chosen = _play(vector, owner)
        if masked is None and usual is None:
            _check_masks_do_not_matter(owner, cells, masks, chosen)
        network = FileNetwork(owner.network, owner.spec, owner.form, owner.masked).eval()
        observations = Form(owner.spec, "float32").scaled(cells)
        logits = np.concatenate([_logits(network, *batch) for batch in _batches(observations, masks)])
        observation, mask = _tensors(network, observations[:ROWS], masks[:ROWS])
        outputs = ("logits", "value")[: len(network(observation, mask))]
        metadata = {key: owner.spec[key] for key in ("encoding", "action_set")}
        data = serialise(network, {"observation": observation, "mask": mask}, outputs, owner.spec, metadata)
    with staged(path, data) as file:
        _check_agreement(logits, chosen, vector.agent_actions(file))


def _fit(model: Any, game: str, options: Mapping[str, Any]) -> _Owner:
    faults = []
    for spec, form in forms(model, game, options):
        network = ModuleNetwork(model) if isinstance(model, nn.Module) else BaselinesNetwork(model, form)
        if any(parameter.dtype == torch.bfloat16 for parameter in network.parameters()):
            raise ValueError("the model's weights are bfloat16, which onnxruntime's CPU lacks; give model.float()")
        cells, info = PatienceVectorEnv(spec["game"], ROWS).reset(seed=0)
        with evaluating(network):
            try:
                _logits(network, form.scaled(cells), info["action_mask"])
            except (RuntimeError, ValueError, IndexError) as error:
                faults.append(f"{spec['name']}, with float32 observations of {cells.shape}: {str(error)[:300]}")
                continue
        check_dtype_is_known(model, game, options, form)
        return _Owner(network, spec, form)
    raise ValueError("\n  ".join(["the model does not fit", *faults]))


def _usual_masking(owner: _Owner) -> bool | None:
    """Says whether such a model is played with masks, unless it is played in both ways."""
    if isinstance(owner.network, ModuleNetwork):
        return None if owner.form.has_rows else True
    if owner.network.is_maskable:
        return True
    return False if owner.form.has_rows else None


def _play(vector: PatienceVectorEnv, owner: _Owner) -> tuple[NDArray[np.uint8], NDArray[np.bool_], NDArray[np.int64]]:
    """Leaves each step's positions in games of their own. Returns them all, with the owner's choices."""
    cells, info = vector.reset(seed=0)
    chosen: list[NDArray[np.int64]] = []
    for games in np.arange(vector.num_envs).reshape(STEPS, ROWS):
        if chosen:
            vector.copy_games(games - ROWS, games)
            cells, *_, info = vector.step(chosen[-1], games)
        chosen.append(owner.choose(cells[games], info["action_mask"][games]))
    return cells, info["action_mask"], np.concatenate(chosen)


def _batches(observations: NDArray[Any], masks: NDArray[np.bool_]) -> Iterator[tuple[NDArray[Any], NDArray[np.bool_]]]:
    return zip(np.split(observations, STEPS), np.split(masks, STEPS), strict=True)


def _check_masks_do_not_matter(
    owner: _Owner, cells: NDArray[np.uint8], masks: NDArray[np.bool_], chosen: NDArray[np.int64]
) -> None:
    unmasked = np.concatenate([replace(owner, masked=False).choose(*batch) for batch in _batches(cells, masks)])
    if differing := np.count_nonzero(unmasked != chosen):
        raise ValueError(
            f"in {differing} of {len(chosen)} positions the model chooses otherwise with a mask than without. Give "
            "masked=True if you play its best legal action, or masked=False if you play its best of all, modulo the "
            'legal ones, as observation="moves" and illegal_action="replace" do'
        )


def _check_agreement(logits: NDArray[np.float32], chosen: NDArray[np.int64], played: NDArray[np.int64]) -> None:
    ours, theirs = (logits[np.arange(len(logits)), actions] for actions in (chosen, played))
    if differing := np.count_nonzero(np.abs(ours - theirs) > NEAR_TIE * np.maximum(1, np.abs(ours))):
        raise ValueError(
            f"the file and the model choose other actions in {differing} of {len(chosen)} positions, so no file was "
            "written; a row's outputs must depend on that row alone, and not on chance or a memory"
        )


def _tensors(network: nn.Module, observations: NDArray[Any], masks: NDArray[np.bool_]) -> tuple[Tensor, Tensor]:
    device = device_of(network)
    return torch.tensor(observations, device=device).float(), torch.tensor(masks, device=device)


def _logits(network: nn.Module, observations: NDArray[Any], masks: NDArray[np.bool_]) -> NDArray[np.float32]:
    with torch.no_grad():
        outputs = network(*_tensors(network, observations, masks))
    found = [tuple(x.shape) if isinstance(x, Tensor) and x.dtype == torch.float32 else _kind(x) for x in outputs]
    if found not in ([masks.shape], [masks.shape, (ROWS,)], [masks.shape, (ROWS, 1)]):
        raise ValueError(f"it returned {found}, want float32 logits of {masks.shape}, and perhaps values of {(ROWS,)}")
    logits, *values = (output.cpu().numpy() for output in outputs)
    if not all(np.isfinite(numbers).all() for numbers in (logits[masks], *values)):
        raise ValueError("it gave NaN or an infinity as a legal action's logit or as a value, want finite numbers")
    return np.asarray(logits)


def _kind(output: object) -> str:
    return str(getattr(output, "dtype", type(output).__name__))
