"""SOAP (Vyas et al., 2024): AdamW in the eigenbasis of each layer's gradients.

Adam scales each weight on its own, so it crawls where the channels of a layer move together.
In the eigenbasis they do not.
"""

from collections.abc import Iterable
from typing import Any

import torch
from torch import Tensor

_MOMENTUM, _MEMORY, _EPSILON = 0.95, 0.99, 1e-8
_SAMPLE_STEPS, _REFRESH_STEPS = 4, 20
"""How often the covariances see a gradient, and the bases follow them. At first, every step."""


class Soap(torch.optim.Optimizer):
    """Turns a weight along its outputs, its inputs and its kernel. Vectors get plain AdamW."""

    def __init__(self, groups: Iterable[dict[str, Any]], lr: float = 1e-3) -> None:
        super().__init__(groups, {"lr": lr, "weight_decay": 0.0})

    def step(self, closure: Any = None) -> Any:
        loss = closure() if closure else None
        with torch.no_grad():
            for group in self.param_groups:
                for weight in group["params"]:
                    if weight.grad is not None:
                        direction = _direction(self.state[weight], weight.grad)
                        weight.mul_(1 - group["lr"] * group["weight_decay"])
                        weight.sub_(direction.view(weight.shape), alpha=group["lr"])
        return loss


def _direction(state: dict[str, Any], gradient: Tensor) -> Tensor:
    gradient = gradient.flatten(2) if gradient.ndim > 2 else gradient
    gradient = gradient.contiguous()
    if not state:
        sides = gradient.shape if gradient.ndim > 1 else ()
        state["step"] = 0
        state["mean"], state["square"] = torch.zeros_like(gradient), torch.zeros_like(gradient)
        state["covariances"] = [gradient.new_zeros(side, side) for side in sides]
        state["bases"] = [torch.eye(side).to(gradient) for side in sides]
    state["step"] = step = state["step"] + 1

    if step < _REFRESH_STEPS or step % _SAMPLE_STEPS == 0:
        for axis, covariance in enumerate(state["covariances"]):
            rows = gradient.movedim(axis, 0).flatten(1)
            covariance.addmm_(rows, rows.T, beta=_MEMORY**_SAMPLE_STEPS)
    if state["bases"] and (step < _REFRESH_STEPS or step % _REFRESH_STEPS == 0):
        _refresh(state)

    turned = _turn(gradient, state["bases"])
    state["mean"].lerp_(turned, 1 - _MOMENTUM)
    state["square"].lerp_(turned.square(), 1 - _MEMORY)
    spread = (state["square"] / (1 - _MEMORY**step)).sqrt() + _EPSILON
    direction = state["mean"] / (1 - _MOMENTUM**step) / spread
    return _turn(direction, [basis.T for basis in state["bases"]])


def _refresh(state: dict[str, Any]) -> None:
    """Move to the present eigenvectors, and carry both averages over."""
    bases = [torch.linalg.eigh(c.double()).eigenvectors.to(c) for c in state["covariances"]]
    changes = [old.T @ new for old, new in zip(state["bases"], bases, strict=True)]
    state["mean"] = _turn(state["mean"], changes)
    state["square"] = _turn(state["square"], [change.square() for change in changes])
    state["bases"] = bases


def _turn(tensor: Tensor, bases: list[Tensor]) -> Tensor:
    """Each product takes the first axis and puts it last, so the order comes round again."""
    for basis in bases:
        tensor = torch.tensordot(tensor, basis, dims=([0], [0]))
    return tensor
