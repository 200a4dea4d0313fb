"""CAAPN as a whole (Figure 2)."""

import math
from typing import NamedTuple

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from dotcount.core.errors import UsageError
from dotcount.models.caapn.config import BACKBONE_STRIDE, CELL, CaapnConfig
from dotcount.nets.backbones import build_backbone
from dotcount.nets.backbones.dinov2 import PATCH, Dinov2
from dotcount.nets.base import ExtraModule, Graph, Network, start_near
from dotcount.nets.caapn.anchor_pyramid import AnchorPyramid
from dotcount.nets.caapn.feature_pyramid import FeaturePyramid, ResidualBlock, tower

_INITIAL_COUNT_LOGIT = -1.5


class CaapnOutput(NamedTuple):
    """CAAPN's output: a count map, and proposals at every level for `choose_levels`."""

    counts: Tensor
    """[B, rows, columns]: heads in each cell."""
    logits: Tensor
    """[B, rows, columns, anchors]"""
    offsets: Tensor
    """[B, rows, columns, anchors, 2], in pixels from the corner of the cell."""
    parts: Tensor
    """[B, rows, columns, count_detail ** 2]: heads in each part of a cell, row by row."""


class Caapn(Network):
    """CAAPN: backbone, FPN, counting branch and anchor pyramid.

    Heads that read the same pyramid map share the tower on it.
    """

    growing_parts = ("blocks.",)

    def __init__(
        self, config: CaapnConfig, pretrained: bool, extra: ExtraModule = nn.Identity
    ) -> None:
        super().__init__()
        self.config = network = config.network
        read = sorted({network.count_stride, *network.strides})
        deepest = network.deepest_stride
        self.backbone = build_backbone(config.backbone, deepest, pretrained)
        channels = dict(zip(self.backbone.strides, self.backbone.channels, strict=True))
        if isinstance(self.backbone, Dinov2):
            channels = {CELL: sum(self.backbone.channels)}
        fused = [stride for stride in (8, 16, 32) if min(read[0], deepest) <= stride <= deepest]
        if not channels.keys() >= set(fused):
            raise UsageError(
                f"{config.backbone.name}: has no maps at the strides {fused}; "
                "choose a convolutional backbone"
            )
        self.pyramid = FeaturePyramid(
            {stride: channels[stride] for stride in fused},
            network.width,
            extra_level=read[-1] > BACKBONE_STRIDE,
        )
        self.towers = nn.ModuleDict(
            {
                str(s): tower(s, network.width, network.depth).append(extra(network.width))
                for s in read
            }
        )
        self.blocks = nn.ModuleDict(
            {
                stride: nn.Sequential(
                    *(ResidualBlock(network.width) for _ in range(network.residual_blocks))
                )
                for stride in self.towers
            }
        )
        parts = network.count_detail**2
        self.counting = start_near(
            nn.Conv2d(network.width, parts, 3, padding=1), _INITIAL_COUNT_LOGIT - math.log(parts)
        )
        self.locating = AnchorPyramid(network)

    def forward(self, pixels: Tensor) -> CaapnOutput:
        """`pixels` is uint8 [B, H, W, 3]."""
        if isinstance(self.backbone, Dinov2):
            return self.locate({CELL: torch.cat(self.backbone(on_patches(pixels)), dim=1)})
        return self.locate(dict(zip(self.backbone.strides, self.backbone(pixels), strict=True)))

    def locate(self, features: dict[int, Tensor]) -> CaapnOutput:
        """All that follows the backbone, from its maps by stride."""
        maps = self.pyramid(features)
        grids = {int(s): self.blocks[s](refine(maps[int(s)])) for s, refine in self.towers.items()}
        parts = self.counting(grids[self.config.count_stride]).float()
        parts = F.softplus(parts).permute(0, 2, 3, 1)
        logits, offsets = self.locating([grids[stride] for stride in self.config.strides])
        return CaapnOutput(parts.sum(dim=3), logits, offsets, parts)

    def graphs(self) -> dict[str, Graph]:
        return {"network": Graph(self, CaapnOutput._fields)}


def on_patches(pixels: Tensor) -> Tensor:
    """[B, H, W, 3], reduced so that each cell becomes one of DINOv2's patches."""
    size = [side // CELL * PATCH for side in pixels.shape[1:3]]
    planes = pixels.permute(0, 3, 1, 2).float()
    return F.interpolate(planes, size, mode="bilinear").permute(0, 2, 3, 1)
