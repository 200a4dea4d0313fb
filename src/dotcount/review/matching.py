"""Which proposal a point means."""

import numpy as np
from scipy.spatial import KDTree

from dotcount.core.geometry import Array, sides
from dotcount.core.proposals import Proposals

_HEAD_REACH = (4, 16)


def reach_of(proposals: Proposals) -> Array:
    """How far from each proposal a point can be, and still mean the same object."""
    objects = proposals.objects
    if proposals.has_boxes:
        return sides(objects.boxes) / 2
    return head_reach(objects.points)


def head_reach(points: Array) -> Array:
    """The reach of points that have no box: half the way to the nearest other, within bounds."""
    gaps = KDTree(points).query(points, k=2)[0][:, 1]
    return np.clip(gaps / 2, *_HEAD_REACH)
