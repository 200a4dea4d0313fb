"""Pairing the points of two lists that mean the same objects."""

import numpy as np
from scipy.spatial import KDTree

from dotcount.core.geometry import Array


def pair(points: Array, targets: Array, reach: Array | float) -> dict[int, int]:
    """For each point that has one, a target of its own within that target's reach.

    The closest pairs go first. The most pairs would let a point take its neighbour's target.
    """
    if not (len(points) and len(targets)):
        return {}
    near = KDTree(points).query_ball_point(targets, reach)
    target = np.repeat(np.arange(len(targets)), [len(each) for each in near])
    point = np.concatenate(near).astype(int)
    order = np.argsort(np.hypot(*(points[point] - targets[target]).T), kind="stable")
    pairs, taken = dict[int, int](), set[int]()
    for one, other in zip(point[order].tolist(), target[order].tolist(), strict=True):
        if one not in pairs and other not in taken:
            pairs[one] = other
            taken.add(other)
    return pairs
