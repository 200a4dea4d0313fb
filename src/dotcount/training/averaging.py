"""A moving average of a network's weights."""

from collections.abc import Iterator
from contextlib import contextmanager

import torch
from torch import Tensor, nn


def trained_state(network: nn.Module) -> dict[str, Tensor]:
    """A copy of the tensors that training changes: all but the frozen parameters."""
    frozen = {name for name, p in network.named_parameters() if not p.requires_grad}
    return {name: t.clone() for name, t in network.state_dict().items() if name not in frozen}


def load_trained_state(network: nn.Module, state: dict[str, Tensor]) -> None:
    """The reverse of `trained_state`."""
    network.load_state_dict(network.state_dict() | state)


@contextmanager
def borrowed_state(network: nn.Module, state: dict[str, Tensor]) -> Iterator[None]:
    """Let a network in training use other weights for a while."""
    own = trained_state(network)
    load_trained_state(network, state)
    try:
        yield
    finally:
        load_trained_state(network, own)
        network.train()


@torch.no_grad()
def update_average(average: dict[str, Tensor], network: nn.Module, decay: float, step: int) -> None:
    """Move `average` towards the network. It forgets faster at first, to shed the start."""
    decay = min(decay, step / (step + 10))
    current = network.state_dict()
    for name, tensor in average.items():
        average[name] = tensor = tensor.to(current[name].device)
        if tensor.is_floating_point():
            tensor.lerp_(current[name], 1 - decay)
