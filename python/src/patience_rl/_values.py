"""Calls a user's value function or module on afterstates."""

import io
import json
import math
import sys
from typing import Any

import numpy as np
from numpy.typing import NDArray


def values_of(function: Any, inputs: NDArray[Any]) -> NDArray[np.float32]:
    """A PyTorch module gets a tensor on its own device, with dropout and gradients off."""
    torch = sys.modules.get("torch")
    if torch is not None and isinstance(function, torch.nn.Module):
        modes = [(module, module.training) for module in function.modules()]
        device = next((parameter.device for parameter in function.parameters()), None)
        try:
            with torch.no_grad():
                returned = function.eval()(torch.from_numpy(inputs).to(device))
        finally:
            for module, training in modes:
                module.training = training
    else:
        returned = function(inputs)
    if torch is not None and isinstance(returned, torch.Tensor):
        returned = returned.detach().float().cpu()
    values = np.asarray(returned, np.float32)
    if values.shape not in ((len(inputs),), (len(inputs), 1)) or not np.isfinite(values).all():
        raise ValueError(f"the values have shape {values.shape}, want {(len(inputs),)} and finite: one for each line")
    return values.ravel()


def answer_values(function: Any, line: bytes, body: io.BufferedIOBase, reads: str | None = None) -> dict[str, Any]:
    """Answers a request of docs/protocol.md. ``reads`` names the inputs that the function was made for."""
    header = json.loads(line)
    if reads not in (None, header["inputs"]):
        raise ValueError(f"the function reads the inputs {reads}, but this game has {header['inputs']}")
    inputs = np.frombuffer(body.read(2 * math.prod(header["shape"])), "<i2").reshape(header["shape"])
    return {"values": values_of(function, inputs.astype(np.int32)).tolist()}
