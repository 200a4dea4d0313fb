"""CAAPN's training step: crops in, weighted losses out."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch
import torch.nn.functional as F
from torch import Tensor

from dotcount.core.geometry import Array, cell_corners
from dotcount.models.caapn.config import CELL, CaapnConfig
from dotcount.models.caapn.levels import anchor_mask
from dotcount.nets.caapn.network import Caapn, CaapnOutput
from dotcount.training.caapn.anchors import learn_anchors
from dotcount.training.caapn.count_loss import (
    cascade_loss,
    crop_weights,
    part_map,
    poisson_loss,
    rounding_loss,
)
from dotcount.training.caapn.crops import CropSampler
from dotcount.training.caapn.locating_loss import head_slack, locating_loss
from dotcount.training.point_maps import density_map, point_map
from dotcount.training.precision import mixed_precision
from dotcount.training.sources import Sources
from dotcount.training.task import ExtraLoss, Losses, require_finite


class CrowdBatch(NamedTuple):
    """A batch of crops, uint8 [B, H, W, 3], and the heads in each."""

    pixels: Tensor
    points: list[Array]
    backgrounds: list[int]
    """The indices of the crops that are from pictures with nobody in them."""
    slack: list[Array]
    """The `head_slack` of each crop's heads."""


@dataclass(frozen=True)
class CaapnTask:
    """CAAPN's `TrainingTask`: crops of crowds and of backgrounds."""

    network: Caapn
    config: CaapnConfig
    sources: Sources
    seed: int
    extra_loss: ExtraLoss | None = None
    cache: Path | None = None
    """Unused, as no crop is drawn twice."""

    def fit_priors(self) -> None:
        if self.config.network.anchor_positions == "kmeans":
            points = np.concatenate([sample.objects.points for sample in self.sources.samples])
            anchors = learn_anchors(points, self.config.network.anchors)
            self.network.locating.anchors.copy_(torch.from_numpy(anchors))

    def batch(self, index: int) -> CrowdBatch:
        sampler = CropSampler(self.config, self.sources, np.random.default_rng([self.seed, index]))
        crops = [sampler.draw() for _ in range(self.config.schedule.batch_size)]
        return CrowdBatch(
            torch.from_numpy(np.stack([np.asarray(crop.image) for crop in crops])),
            [crop.heads.points for crop in crops],
            [i for i, crop in enumerate(crops) if crop.is_background],
            [head_slack(crop.heads, self.config.loss.head_side) for crop in crops],
        )

    def losses(self, batch: CrowdBatch) -> Losses:
        with mixed_precision(self.config.schedule, batch.pixels.device):
            output = self.network(batch.pixels)
        return self.losses_of(output, batch)

    def losses_of(self, output: CaapnOutput, batch: CrowdBatch) -> Losses:
        """As `losses`, where the network has already run."""
        counts, logits, offsets, parts = output
        require_finite(counts, logits, offsets)
        _, rows, columns = counts.shape
        points = offsets + offsets.new_tensor(cell_corners(rows, columns, CELL))[:, :, None]
        masks = anchor_mask(counts.numpy(force=True), self.config.network)
        locating = [
            locating_loss(logits[i][masks[i]], points[i][masks[i]], true, self.config.loss, slack)
            for i, (true, slack) in enumerate(zip(batch.points, batch.slack, strict=True))
        ]
        shares = crop_weights(counts, self.config.loss.balance, self.config.loss.least_density)
        terms = {
            "classification": shares @ torch.stack([loss.classification for loss in locating]),
            "distance": shares @ torch.stack([loss.distance for loss in locating]),
        }
        if weight := self.config.loss.background:
            false_heads = counts[batch.backgrounds].sum()
            false_scores = sum(locating[i].classification for i in batch.backgrounds)
            terms["background"] = weight * (false_heads + false_scores)
        terms = {name: total / counts.numel() for name, total in terms.items()}
        # Weighted by heads, since a crop with nobody in it agrees for nothing.
        heads = [len(true) + 1e-9 for true in batch.points]
        agreement = np.average([loss.agreement for loss in locating], weights=heads)
        terms |= self._count_terms(counts, parts, batch, shares)
        if self.extra_loss:
            outputs = {"counts": counts, "logits": logits, "points": points}
            terms["extra"] = self.extra_loss(outputs, batch.points)
        return Losses(terms, {"agreement": float(agreement)})

    def _count_terms(
        self, counts: Tensor, parts: Tensor, batch: CrowdBatch, shares: Tensor
    ) -> dict[str, Tensor]:
        weights, detail = self.config.loss, self.config.network.count_detail
        _, rows, columns = counts.shape

        def true(draw: Callable[..., Array], *settings: float) -> Tensor:
            maps = [draw(heads, rows, columns, *settings) for heads in batch.points]
            return counts.new_tensor(np.stack(maps))

        def true_parts() -> Tensor:
            maps = [
                part_map(heads, rows, columns, detail, weights.poisson_sigma * slack)
                for heads, slack in zip(batch.points, batch.slack, strict=True)
            ]
            return counts.new_tensor(np.stack(maps))

        terms: dict[str, Callable[[], Tensor]] = {
            "cascade": lambda: cascade_loss(counts, true(point_map, CELL), weights.cascade_levels),
            "rounding": lambda: rounding_loss(counts),
            "poisson": lambda: poisson_loss(parts, true_parts(), shares),
            "density": lambda: F.mse_loss(counts, true(density_map, CELL, weights.density_sigma)),
        }
        return {name: w * term() for name, term in terms.items() if (w := getattr(weights, name))}
