"""CAAPN as a whole (Figure 2)."""

from typing import NamedTuple

import torch.nn.functional as F
from torch import Tensor, nn

from dotcount.core.config import CaapnConfig
from dotcount.core.errors import UsageError
from dotcount.nets.backbones import build_backbone
from dotcount.nets.base import Graph, Network, start_near
from dotcount.nets.caapn.anchor_pyramid import AnchorPyramid
from dotcount.nets.caapn.feature_pyramid import BACKBONE_STRIDE, FeaturePyramid, tower

_INITIAL_COUNT_LOGIT = -1.5


class CaapnOutput(NamedTuple):
    """Predictions for every level. `core.levels` chooses among them."""

    counts: Tensor
    """[B, rows, columns]: heads in each cell."""
    logits: Tensor
    """[B, rows, columns, anchors]"""
    offsets: Tensor
    """[B, rows, columns, anchors, 2], in pixels from the corner of the cell."""


class Caapn(Network):
    """Backbone, FPN, counting branch and anchor pyramid.

    Heads that read the same pyramid map share the tower on it.
    """

    def __init__(self, config: CaapnConfig, pretrained: bool) -> None:
        super().__init__()
        self.config = network = config.network
        read = sorted({network.count_stride, *network.strides})
        deepest = min(network.coarsest_stride, BACKBONE_STRIDE)
        self.backbone = build_backbone(config.backbone, deepest, pretrained)
        channels = dict(zip(self.backbone.strides, self.backbone.channels, strict=True))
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
            {str(stride): tower(stride, network.width, network.depth) for stride in read}
        )
        self.counting = start_near(nn.Conv2d(network.width, 1, 3, padding=1), _INITIAL_COUNT_LOGIT)
        self.locating = AnchorPyramid(network)

    def forward(self, pixels: Tensor) -> CaapnOutput:
        """`pixels` is uint8 [B, H, W, 3]."""
        maps = self.pyramid(dict(zip(self.backbone.strides, self.backbone(pixels), strict=True)))
        grids = {int(stride): refine(maps[int(stride)]) for stride, refine in self.towers.items()}
        counts = F.softplus(self.counting(grids[self.config.count_stride]))[:, 0]
        return CaapnOutput(counts, *self.locating([grids[s] for s in self.config.strides]))

    def graphs(self) -> dict[str, Graph]:
        return {"network": Graph(self, CaapnOutput._fields)}
