"""From a model's proposals to one detection an object."""

from collections.abc import Sequence
from dataclasses import dataclass, fields
from itertools import chain
from typing import Self

import numpy as np
from scipy.spatial import KDTree
from scipy.special import expit, logit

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

    @classmethod
    def concatenate(cls, parts: Sequence[Self]) -> Self:
        parts = [cls(np.empty((0, 2)), np.empty((0, 2)), np.empty(0)), *parts]
        return cls(*(np.concatenate([getattr(p, f.name) for p in parts]) for f in fields(cls)))

    def __getitem__(self, index: Array) -> Self:
        return type(self)(self.points[index], self.extents[index], self.scores[index])


def find_leaders(found: Detections, radius: float) -> Array:
    """For each detection, the index of the surest one that it coincides with, itself at least.

    A leader takes what lies within the ellipse of `radius` times its own width and height.
    """
    order = np.argsort(-found.scores, kind="stable")
    surer, other = _overlaps(found.points[order], radius * found.extents[order])
    leads = np.ones(len(order), dtype=bool)
    takers, taken = surer, other
    while len(takers):
        leads[taken[~np.isin(takers, taken)]] = False
        undecided = leads[takers] & leads[taken]
        takers, taken = takers[undecided], taken[undecided]
    ranks = np.arange(len(order))
    np.minimum.at(ranks, other[leads[surer]], surer[leads[surer]])
    return order[ranks][np.argsort(order)]


def _overlaps(points: Array, reach: Array) -> tuple[Array, Array]:
    """The pairs of indices in which the second is the greater, and within the first's reach."""
    near = KDTree(points).query_ball_point(points, reach.max(axis=1))
    first = np.repeat(np.arange(len(points)), [len(others) for others in near])
    second = np.fromiter(chain.from_iterable(near), dtype=int)
    spans = np.square((points[second] - points[first]) / reach[first]).sum(axis=1)
    paired = (first < second) & (spans <= 1)
    return first[paired], second[paired]


def merge(found: Detections, radius: float, power: float = 1) -> Detections:
    """Join coinciding proposals at their weighted mean, and add their scores.

    One-to-one matching teaches the anchors round an object to share out one unit of score, so
    when the centre is in doubt none may pass the threshold though their sum does. The scores
    are raised to `power` while they are added.
    """
    if not (radius and len(found.scores)):
        return found
    _, groups = np.unique(find_leaders(found, radius), return_inverse=True)
    weights = found.scores**power
    totals = np.bincount(groups, weights)

    def mean(values: Array) -> Array:
        return np.stack([np.bincount(groups, weights * v) / totals for v in values.T], axis=1)

    return Detections(mean(found.points), mean(found.extents), np.minimum(totals ** (1 / power), 1))


def candidates(maps: Maps, stride: int, merge_radius: float) -> Detections:
    """The detections in a few-shot head's maps, doubtful ones too, in the network's pixels."""
    scores = expit(maps["logits"])
    rows, columns, _ = scores.shape
    points = maps["offsets"] + cell_corners(rows, columns, stride)[:, :, None]
    found = Detections(points, np.maximum(maps["extents"], 1), scores)[scores > _NEGLIGIBLE_SCORE]
    return merge(found, merge_radius)


def threshold(usual: float, sensitivity: float) -> float:
    """The least score that counts. The sensitivity multiplies each detection's odds by its own."""
    return float(expit(logit(usual) - logit(sensitivity)))
