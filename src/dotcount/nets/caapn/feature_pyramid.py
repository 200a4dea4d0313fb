"""The FPN, and the towers that bring its maps to the one grid on which CAAPN predicts."""

import torch.nn.functional as F
from torch import Tensor, nn

from dotcount.models.caapn.config import BACKBONE_STRIDE, CELL
from dotcount.nets.base import conv_block


class FeaturePyramid(nn.Module):
    """Top-down fusion of backbone maps, whose strides double from each to the next."""

    def __init__(self, channels: dict[int, int], width: int, extra_level: bool) -> None:
        super().__init__()
        self.laterals = nn.ModuleDict(
            {str(stride): conv_block(count, width, kernel=1) for stride, count in channels.items()}
        )
        self.extra = conv_block(width, width, kernel=4, stride=2) if extra_level else None

    def forward(self, maps: dict[int, Tensor]) -> dict[int, Tensor]:
        fused: dict[int, Tensor] = {}
        for stride in sorted(map(int, self.laterals), reverse=True):
            fused[stride] = self.laterals[str(stride)](maps[stride])
            if 2 * stride in fused:
                fused[stride] = fused[stride] + F.interpolate(fused[2 * stride], scale_factor=2.0)
        if self.extra is not None:
            fused[2 * BACKBONE_STRIDE] = self.extra(fused[BACKBONE_STRIDE])
        return fused


class ResidualBlock(nn.Module):
    """Two convolutions that add to their input, and at first add nothing."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.first, self.second = (nn.Conv2d(width, width, 3, padding=1) for _ in range(2))
        for parameter in self.second.parameters():
            nn.init.zeros_(parameter)

    def forward(self, grid: Tensor) -> Tensor:
        return grid + self.second(F.relu(self.first(grid)))


def tower(stride: int, width: int, depth: int) -> nn.Sequential:
    """Resample a pyramid map of `stride` to the grid of cells, and refine it there."""
    layers: list[nn.Module] = []
    if stride < CELL:
        layers.append(conv_block(width, width, kernel=2 * CELL // stride, stride=CELL // stride))
    elif stride > CELL:
        layers.append(nn.Upsample(scale_factor=stride / CELL, mode="bilinear"))
    return nn.Sequential(*layers, *(conv_block(width, width) for _ in range(depth)))
