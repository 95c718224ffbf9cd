"""Gives a user's model the inputs and outputs of an ONNX file: observation and mask, logits and perhaps value."""

import inspect
from collections.abc import Mapping
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn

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
    """The policy of PPO, MaskablePPO, A2C or DQN, after its VecNormalize if it has one."""

    def __init__(self, model: Any, form: Form) -> None:
        super().__init__()
        self.policy = model.policy
        self._model, self._form, self._normaliser = model, form, model.get_vec_normalize_env()
        self.is_maskable = "action_masks" in inspect.signature(model.predict).parameters

    def predict(self, observations: NDArray[Any], masks: NDArray[np.bool_]) -> NDArray[np.int64]:
        """Asks the model itself."""
        seen = self._form.observation(observations, masks)
        if self._normaliser is not None:
            seen = self._normaliser.normalize_obs(seen)
        more = {"action_masks": masks} if self.is_maskable else {}
        return np.asarray(self._model.predict(seen, deterministic=True, **more)[0])

    def forward(self, observation: Tensor, mask: Tensor) -> tuple[Tensor, ...]:
        seen: Any = observation
        normaliser = self._normaliser
        statistics = normaliser.obs_rms if normaliser is not None and normaliser.norm_obs else None
        if self._form.keys is not None:
            parts = zip(self._form.keys, (observation, mask.float()), strict=True)
            seen = {key: self._normalised(part, (statistics or {}).get(key)) for key, part in parts}
        else:
            seen = self._normalised(observation, statistics)
        if hasattr(self.policy, "q_net"):
            logits = self.policy.q_net(seen)
            values = logits.amax(1)
        else:
            logits, values = self.policy.get_distribution(seen).distribution.logits, self.policy.predict_values(seen)
        if normaliser is not None and normaliser.norm_reward:
            values = values * self._deviation(normaliser.ret_rms, observation.device).float()
        return logits, values

    def _normalised(self, numbers: Tensor, statistics: Any) -> Tensor:
        if statistics is None:
            return numbers
        centred, clip = numbers - torch.as_tensor(statistics.mean, device=numbers.device), self._normaliser.clip_obs
        return (centred / self._deviation(statistics, numbers.device)).float().clamp(-clip, clip)

    def _deviation(self, statistics: Any, device: torch.device) -> Tensor:
        return torch.as_tensor((statistics.var + self._normaliser.epsilon) ** 0.5, device=device)


class FileNetwork(nn.Module):
    """A network as the program plays it: on scaled observations, by the best logit of a legal action."""

    def __init__(self, network: nn.Module, spec: Mapping[str, Any], form: Form, masked: bool) -> None:
        super().__init__()
        self.network, self._masked = network, masked
        self._reads_bytes = form.has_rows and form.dtype == np.uint8  # other bytes have no scale
        floats = Form(spec, "float32")
        self._of_zero, self._of_one = (floats.scaled(np.full(form.shape, byte, np.uint8)) for byte in (0, 1))

    def forward(self, observation: Tensor, mask: Tensor) -> tuple[Tensor, ...]:
        if self._reads_bytes:
            zero, one = observation.new_tensor(self._of_zero), observation.new_tensor(self._of_one)
            observation = ((observation - zero) / (one - zero)).round()
        logits, *values = self.network(observation, mask)
        return (logits if self._masked else _folded(logits, mask), *values)


def _folded(logits: Tensor, mask: Tensor) -> Tensor:
    """Gives each legal action the best logit of those that play it: any other is taken modulo the legal ones."""
    places = (mask.long().cumsum(1) - 1).clamp(min=0)
    wrapped = torch.arange(mask.shape[1], device=mask.device) % mask.sum(1, keepdim=True)
    best = torch.full_like(logits, -1e9).scatter_reduce(1, torch.where(mask, places, wrapped), logits, "amax")
    return best.gather(1, places)
