"""The training loop of the small networks that learn from what a frozen one has already made."""

import logging
from collections.abc import Callable, Sequence
from typing import TypeVar

import torch
from torch import Tensor, nn

from dotcount.training.loop import OPTIMIZERS

log = logging.getLogger("dotcount")

_DECAY, _WARMUP_STEPS = 0.05, 50
_Batch = TypeVar("_Batch")


def descend(
    network: nn.Module, batches: Sequence[_Batch], loss: Callable[[_Batch], Tensor], rate: float
) -> None:
    """A step of SOAP for each batch, at a rate that falls evenly to nothing."""
    parameters = [parameter for parameter in network.parameters() if parameter.requires_grad]
    optimizer = OPTIMIZERS["soap"]([{"params": parameters, "lr": rate, "weight_decay": _DECAY}])
    schedule = torch.optim.lr_scheduler.LambdaLR(
        optimizer, lambda step: min((step + 1) / _WARMUP_STEPS, 1) * (1 - step / len(batches))
    )
    for step, batch in enumerate(batches):
        optimizer.zero_grad()
        loss(batch).backward()
        torch.nn.utils.clip_grad_norm_(parameters, 1.0)
        optimizer.step()
        schedule.step()
        if not step % 500:
            log.info("Step %d of %d.", step, len(batches))
