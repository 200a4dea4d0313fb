"""A backbone's starting weights from a local file."""

from pathlib import Path
from typing import Any

import safetensors.torch
import torch
from torch import Tensor

from dotcount.core.errors import DotcountError


def read_weights(path: Path, model: Any) -> dict[str, Tensor]:
    """A whole state for a timm `model`. The file may lack the classifier, and nothing else.

    Self-supervised checkpoints such as MoCo's keep the backbone under a prefix, beside other
    networks. The first prefix under which every tensor is found is used.
    """
    if path.suffix == ".safetensors":
        stored: dict[str, Any] = safetensors.torch.load_file(path)
    else:
        stored = torch.load(path, map_location="cpu", weights_only=True)
    stored = stored.get("state_dict", stored.get("model", stored))
    state: dict[str, Tensor] = model.state_dict()
    head = ("head.", "fc.", "classifier.", "pre_logits.")
    needed = [n for n in state if not n.startswith(head) and not n.endswith("num_batches_tracked")]
    for prefix in (name.removesuffix(needed[0]) for name in stored if name.endswith(needed[0])):
        found = {name: stored.get(prefix + name) for name in needed}
        fitting = {n: t for n, t in found.items() if t is not None and t.shape == state[n].shape}
        if len(fitting) == len(needed):
            return state | fitting
    raise DotcountError(
        f"{path}: lacks some of this backbone's tensors, such as {needed[0]} to {needed[-1]}; "
        "set backbone.name to the model that it holds, in timm's naming"
    )
