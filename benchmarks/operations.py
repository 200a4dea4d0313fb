"""Count the multiply-adds of one SQLNet query at FSC-147's mean size, 384x530."""

import torch
from torch.nn.attention import SDPBackend, sdpa_kernel
from torch.utils.flop_counter import FlopCounterMode

from dotcount.core.geometry import round_up
from dotcount.core.pooling import REGIONS
from dotcount.nets.build import new_network
from dotcount.nets.sqlnet.network import Sqlnet
from dotcount.training.presets import load_preset, with_settings

EXAMPLES = 3


def main() -> None:
    """Print the parameters and the operations of each part."""
    config = with_settings(load_preset("sqlnet-paper"), {"backbone.pretrained": False})
    network = new_network(config).eval()
    assert isinstance(network, Sqlnet)
    pixels = torch.zeros(1, 384, round_up(530, config.size_multiple), 3, dtype=torch.uint8)
    examples = torch.zeros(1, EXAMPLES, REGIONS, sum(network.encoder.channels))
    # The counter does not see inside the CPU's fused attention.
    with FlopCounterMode(display=False) as counter, sdpa_kernel(SDPBackend.MATH):
        queries, *_, features = network.encoder(pixels)
        network.head(
            queries, features, examples, torch.ones(1, EXAMPLES, 2), torch.ones(1, EXAMPLES)
        )
    for name, operations in counter.get_flop_counts().items():
        if name.count(".") <= 1:
            print(f"{name:<28}{sum(operations.values()) / 2e9:6.2f} G multiply-adds")
    print(f"{sum(p.numel() for p in network.parameters()) / 1e6:.1f} M parameters")


if __name__ == "__main__":
    main()
