"""Run a network in PyTorch, on whichever device it is."""

import torch

from dotcount.core.geometry import Array
from dotcount.nets.base import Network


class TorchEngine:
    """See `Engine`. Puts the network in evaluation mode."""

    def __init__(self, network: Network) -> None:
        self._graphs = network.eval().graphs()
        self._device = next(network.parameters()).device

    @torch.no_grad()
    def run(self, graph: str, **inputs: Array) -> dict[str, Array]:
        part = self._graphs[graph]
        batch = {name: torch.from_numpy(a[None]).to(self._device) for name, a in inputs.items()}
        outputs = zip(part.outputs, part.module(**batch), strict=True)
        return {name: output[0].numpy(force=True) for name, output in outputs}


def has_cuda() -> bool:
    """Whether this build of PyTorch can use a GPU here."""
    return torch.cuda.is_available()
