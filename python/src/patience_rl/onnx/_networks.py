"""Gives a user's network the inputs and outputs of an ONNX model: observation and mask, logits and perhaps value."""

import inspect
import os
import zipfile
from collections.abc import Mapping
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from patience_rl._program import path_text
from patience_rl._spaces import Form


class ModuleNetwork(nn.Module):
    """A module that takes observations and perhaps masks, and returns logits or (logits, values)."""

    def __init__(self, module: nn.Module) -> None:
        super().__init__()
        self.module = module
        second = list(inspect.signature(module.forward).parameters.values())[1:2]
        self._takes_mask = any("mask" in parameter.name or _is_required(parameter) for parameter in second)

    def forward(self, observation: Tensor, mask: Tensor) -> tuple[Tensor, ...]:
        outputs = self.module(observation, mask) if self._takes_mask else self.module(observation)
        return tuple(outputs) if isinstance(outputs, tuple | list) else (outputs,)


def _is_required(parameter: inspect.Parameter) -> bool:
    return parameter.default is parameter.empty and parameter.kind is parameter.POSITIONAL_OR_KEYWORD


class BaselinesNetwork(nn.Module):
    """The policy of PPO, MaskablePPO or A2C, after its VecNormalize if it has one."""

    def __init__(self, model: Any, spec: Mapping[str, Any]) -> None:
        super().__init__()
        self.policy = model.policy
        self._normaliser = model.get_vec_normalize_env()
        self._may_choose_any_row = "rows" in spec and "action_masks" not in inspect.signature(model.predict).parameters

    def forward(self, observation: Tensor, mask: Tensor) -> tuple[Tensor, ...]:
        if observation.shape[1:] != self.policy.observation_space.shape:
            raise ValueError(f"it reads {self.policy.observation_space}")
        normaliser = self._normaliser
        if normaliser is not None and normaliser.norm_obs:
            centred = observation - torch.as_tensor(normaliser.obs_rms.mean, device=observation.device)
            scaled = centred / self._deviation(normaliser.obs_rms, observation.device)
            observation = scaled.float().clamp(-normaliser.clip_obs, normaliser.clip_obs)
        logits = self.policy.get_distribution(observation).distribution.logits
        values = self.policy.predict_values(observation)
        if normaliser is not None and normaliser.norm_reward:
            values = values * self._deviation(normaliser.ret_rms, observation.device).float()
        if self._may_choose_any_row:
            # The game takes a row modulo the number of legal ones.
            rows = torch.arange(mask.shape[1], device=mask.device) % mask.sum(1, keepdim=True)
            logits = torch.full_like(logits, -1e9).scatter_reduce(1, rows, logits, "amax")
        return logits, values

    def _deviation(self, statistics: Any, device: torch.device) -> Tensor:
        return torch.as_tensor((statistics.var + self._normaliser.epsilon) ** 0.5, device=device)


class UnscaledNetwork(nn.Module):
    """A network that learnt from the bytes of ``moves``, where a file is given them scaled."""

    def __init__(self, network: nn.Module, spec: Mapping[str, Any]) -> None:
        super().__init__()
        self.network = network
        form = Form(spec, "float32")
        self._of_zero, self._of_one = (form.scaled(np.full(form.shape, byte, np.uint8)) for byte in (0, 1))

    def forward(self, observation: Tensor, mask: Tensor) -> Any:
        zero, one = observation.new_tensor(self._of_zero), observation.new_tensor(self._of_one)
        return self.network(((observation - zero) / (one - zero)).round(), mask)


def load(model: Any) -> Any:
    """Returns a model that network_of takes, given one or the path of one."""
    if isinstance(model, str | os.PathLike):
        model = _load_saved(path_text(model))
    if isinstance(model, nn.Module) and not hasattr(model, "observation_space"):
        return model
    policy = getattr(model, "policy", None)
    if not hasattr(policy, "get_distribution") or hasattr(policy, "lstm_actor"):
        raise TypeError(
            f"got a {type(model).__name__}, want a torch.nn.Module that returns logits, or a whole PPO, MaskablePPO "
            "or A2C model; patience_rl.serve plays others"
        )
    if model.get_vec_normalize_env() is None and model._last_original_obs is not None:
        raise ValueError(
            "the model was trained under VecNormalize, whose statistics its file lacks: "
            "give the model of load(path, env=VecNormalize.load(...))"
        )
    return model


def _load_saved(path: str) -> Any:
    if not os.path.isfile(path) and os.path.isfile(f"{path}.zip"):
        path += ".zip"
    try:
        with zipfile.ZipFile(path) as archive:
            description = archive.read("data")
    except (zipfile.BadZipFile, KeyError) as error:
        raise ValueError(f"{path} is not what PPO or MaskablePPO saved; load it, and give the module") from error
    if b"sb3_contrib.common.maskable" in description:
        from sb3_contrib import MaskablePPO

        return MaskablePPO.load(path, device="cpu")
    from stable_baselines3 import PPO

    return PPO.load(path, device="cpu")


def network_of(model: Any, spec: Mapping[str, Any], reads_bytes: bool) -> nn.Module:
    network: nn.Module
    if isinstance(model, nn.Module):
        network = ModuleNetwork(model)
    else:
        network, reads_bytes = BaselinesNetwork(model, spec), model.observation_space.dtype == np.uint8
    return UnscaledNetwork(network, spec) if reads_bytes and "rows" in spec else network
