"""Run a network in PyTorch, on whichever device it is."""

import warnings
from collections.abc import Mapping

import torch

from dotcount.core.errors import DotcountError
from dotcount.core.geometry import Array
from dotcount.models.registry import Config
from dotcount.nets.base import Network
from dotcount.nets.build import saved_network


class TorchEngine:
    """An `Engine` that runs a network in PyTorch, and puts it in evaluation mode.

    With `mixed`, what takes pixels runs in float16. The rest is cheap, and tells kinds apart by
    small differences between cosines.
    """

    def __init__(self, network: Network, mixed: bool = False) -> None:
        self._graphs, self._mixed = network.eval().graphs(), mixed
        self._device = next(network.parameters()).device

    @torch.no_grad()
    def run(self, graph: str, **inputs: Array) -> dict[str, Array]:
        part, device = self._graphs[graph], self._device
        try:
            batch = {name: torch.from_numpy(a[None]).to(device) for name, a in inputs.items()}
            with torch.autocast(device.type, torch.float16, self._mixed and "pixels" in inputs):
                outputs = zip(part.outputs, part.module(**batch), strict=True)
            return {name: output[0].float().numpy(force=True) for name, output in outputs}
        except torch.OutOfMemoryError as error:
            raise DotcountError(
                "the GPU is out of memory; close other programs that use it, or use --device cpu"
            ) from error


def saved_engine(
    config: Config, files: Mapping[str, bytes], device: str, mixed: bool
) -> TorchEngine:
    """An engine for the network whose tensors are in a model folder's `files`."""
    if device == "cuda" and not mixed:
        torch.backends.cudnn.allow_tf32 = False  # Or its convolutions keep only 10 bits.
    return TorchEngine(saved_network(config, files).to(device), mixed)


def cuda_problem() -> str | None:
    """Why this build of PyTorch cannot use the GPU, if it cannot.

    It calls a GPU available even if it was built with no kernels for it, so one is launched.
    """
    with warnings.catch_warnings(action="ignore"):  # Its own account takes a page.
        if not torch.cuda.is_available():
            return "this PyTorch does not see the GPU"
        try:
            torch.ones(1, device="cuda").item()
        except RuntimeError as error:
            cause = str(error).partition("\n")[0]
            return f"this PyTorch cannot run on the GPU ({cause})"
    return None
