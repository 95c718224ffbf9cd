"""Calls a user's value function or module on afterstates."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np
from numpy.typing import NDArray


@contextmanager
def evaluating(network: Any) -> Iterator[None]:
    """Turns off a PyTorch module's dropout and the like for a while, as the user may go on training."""
    modes = [(module, module.training) for module in network.modules()]
    network.eval()
    try:
        yield
    finally:
        for module, training in modes:
            module.training = training


def device_of(network: Any) -> Any:
    return next((parameter.device for parameter in network.parameters()), None)


def values_of(function: Any, inputs: NDArray[Any]) -> NDArray[np.float32]:
    """A PyTorch module gets a tensor on its own device, with dropout and gradients off."""
    torch = sys.modules.get("torch")
    if torch is not None and isinstance(function, torch.nn.Module):
        with evaluating(function), torch.no_grad():
            returned = function(torch.from_numpy(inputs).to(device_of(function)))
    else:
        returned = function(inputs)
    if torch is not None and isinstance(returned, torch.Tensor):
        returned = returned.detach().float().cpu()
    values = np.asarray(returned, np.float32)
    if values.shape not in ((len(inputs),), (len(inputs), 1)) or not np.isfinite(values).all():
        raise ValueError(f"the values have shape {values.shape}, want {(len(inputs),)} and finite: one for each line")
    return values.ravel()
