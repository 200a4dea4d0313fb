"""The near network's training views, each encoded once by its frozen backbone and kept on disk."""

import logging
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from dotcount.core.geometry import Array
from dotcount.io.files import atomically
from dotcount.models.caapn.config import CaapnConfig
from dotcount.models.engines import Engine
from dotcount.nets.backbones.dinov2 import PATCH, WIDTH
from dotcount.nets.caapn.network import on_patches
from dotcount.training.caapn.crops import CropSampler
from dotcount.training.presets import with_settings
from dotcount.training.sources import Sources

log = logging.getLogger("dotcount")

CROPS = (256, 384, 256, 320, 384, 512)
"""Small ones show more heads for their cost. The features change a little with a view's size."""
_SEED = 30


class NearView(NamedTuple):
    """A crop's features, [channels, rows, columns], and its heads."""

    features: Tensor
    points: Array
    boxes: Array
    is_background: bool


@dataclass(frozen=True)
class NearViews:
    """View `n` has the side `CROPS[n % len(CROPS)]`, and depends on `n` alone."""

    config: CaapnConfig
    sources: Sources
    encoder: Engine
    """That of `objects`, which reads the same blocks, and in int8 is quicker than PyTorch."""
    folder: Path

    def __getitem__(self, number: int) -> NearView:
        if not (file := self.folder / f"{number}.pt").exists():
            with atomically(file) as scratch:
                torch.save(self._encoded(number), scratch)
        features, points, boxes, is_background = torch.load(file)
        return NearView(features, points.numpy(), boxes.numpy(), is_background)

    def _encoded(self, number: int) -> tuple[Tensor, Tensor, Tensor, bool]:
        config = with_settings(self.config, {"data.crop": CROPS[number % len(CROPS)]})
        assert isinstance(config, CaapnConfig)
        crop = CropSampler(config, self.sources, np.random.default_rng([_SEED, number])).draw()
        pixels = on_patches(torch.from_numpy(np.array(crop.image))[None])[0].round().byte()
        maps = self.encoder.run("encoder", pixels=pixels.contiguous().numpy())
        levels = maps[f"features_{PATCH}"]
        # Its own stem lies before the last block.
        blocks = np.dstack([levels[..., : 2 * WIDTH], levels[..., -WIDTH:]])
        features = torch.from_numpy(blocks).permute(2, 0, 1).half()
        points, boxes = map(torch.tensor, (crop.heads.points, crop.heads.boxes))
        return features, points, boxes, crop.is_background
