"""From a few-shot model's proposals to one detection an object."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.spatial import KDTree
from scipy.special import expit

from dotcount.core.config.sqlnet import SqlnetCounting
from dotcount.core.geometry import Array, cell_corners
from dotcount.inference.tiling import Maps

_NEGLIGIBLE_SCORE = 0.01


@dataclass(frozen=True, eq=False)
class Detections:
    """Parallel arrays."""

    points: Array
    extents: Array
    """[n, 2]: widths and heights."""
    scores: Array

    def __getitem__(self, index: Array) -> Self:
        return type(self)(self.points[index], self.extents[index], self.scores[index])


def find_leaders(found: Detections, radius: float) -> Array:
    """For each detection, the index of the surest one that it coincides with, itself at least.

    A leader takes what lies within the ellipse of `radius` times its own width and height.
    """
    leaders = np.full(len(found.scores), -1)
    reach = radius * found.extents
    near = KDTree(found.points).query_ball_point(found.points, reach.max(axis=1))
    for index in np.argsort(-found.scores, kind="stable"):
        if leaders[index] < 0:
            free = np.array([other for other in near[index] if leaders[other] < 0])
            spans = np.square((found.points[free] - found.points[index]) / reach[index]).sum(axis=1)
            leaders[free[spans <= 1]] = index
    return leaders


def merge(found: Detections, radius: float) -> Detections:
    """Join coinciding proposals at their weighted mean, and add their scores.

    One-to-one matching teaches the anchors round an object to share out one unit of score, so
    when the centre is in doubt none may pass the threshold though their sum does.
    """
    _, groups = np.unique(find_leaders(found, radius), return_inverse=True)
    totals = np.bincount(groups, found.scores)

    def mean(values: Array) -> Array:
        return np.stack([np.bincount(groups, found.scores * v) / totals for v in values.T], axis=1)

    return Detections(mean(found.points), mean(found.extents), np.minimum(totals, 1))


def decode(maps: Maps, stride: int, counting: SqlnetCounting) -> Detections:
    """The detections in a head's stitched maps, in the network's pixels."""
    scores = expit(maps["logits"])
    rows, columns, _ = scores.shape
    points = maps["offsets"] + cell_corners(rows, columns, stride)[:, :, None]
    found = Detections(points, np.maximum(maps["extents"], 1), scores)[scores > _NEGLIGIBLE_SCORE]
    if counting.merge_radius and len(found.scores):
        found = merge(found, counting.merge_radius)
    return found[found.scores > counting.threshold]
