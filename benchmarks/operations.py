"""Count the multiply-adds of one SQLNet query at FSC-147's mean size, 384x530."""

from collections.abc import Mapping

import torch
from torch.nn.attention import SDPBackend, sdpa_kernel
from torch.utils.flop_counter import FlopCounterMode

from dotcount.core.geometry import round_up
from dotcount.models.sqlnet.pooling import REGIONS
from dotcount.nets.base import Network
from dotcount.nets.build import new_network
from dotcount.nets.sqlnet.network import Sqlnet
from dotcount.training.presets import load_preset, with_settings

EXAMPLES = 3
_ROWS = ("peers", "neighbours")
"""The inputs that serve as indices."""


def multiply_adds(
    network: Network, graph: str, shapes: Mapping[str, tuple[int, ...]]
) -> dict[str, int]:
    """Those of each module, and under `Global` their sum. The network loses its weights."""
    module = network.eval().to("meta").graphs()[graph].module
    inputs = {
        name: torch.empty(1, *shape, device="meta", dtype=torch.long if name in _ROWS else None)
        for name, shape in shapes.items()
    }
    # The counter does not see inside fused attention.
    with FlopCounterMode(display=False) as counter, sdpa_kernel(SDPBackend.MATH):
        module(**inputs)
    return {name: sum(kinds.values()) // 2 for name, kinds in counter.get_flop_counts().items()}


def main() -> None:
    """Print the parameters and the operations of each part."""
    config = with_settings(load_preset("sqlnet-paper"), {"backbone.pretrained": False})
    network = new_network(config)
    assert isinstance(network, Sqlnet)
    size = (384, round_up(530, config.size_multiple))
    grid = [side // config.network.stride for side in size]
    query = {
        "queries": (*grid, config.network.width),
        "features": (*grid, sum(network.encoder.grid_channels)),
        "examples": (EXAMPLES, REGIONS, sum(network.encoder.channels)),
        "sizes": (EXAMPLES, 2),
        "signs": (EXAMPLES,),
    }
    encoder = multiply_adds(network, "encoder", {"pixels": (*size, 3)})
    head = multiply_adds(network, "head", query)
    for name, count in (encoder | head | {"Global": encoder["Global"] + head["Global"]}).items():
        if name.count(".") <= 1:
            print(f"{name:<28}{count / 1e9:6.2f} G multiply-adds")
    print(f"{sum(p.numel() for p in network.parameters()) / 1e6:.1f} M parameters")


if __name__ == "__main__":
    main()
