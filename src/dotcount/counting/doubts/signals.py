"""The signals from which a count's error is foretold."""

import numpy as np
from scipy.spatial import KDTree

from dotcount.core.error_model import Signals
from dotcount.core.geometry import sides
from dotcount.core.objects import Objects
from dotcount.models.caapn.doubts import CLOSEST_HEADS

_FAINTEST = 0.95
"""Candidates that need a higher sensitivity say little, and the app does not keep them."""
_OVERLAP = 0.55
"""The distance between two dots, as a share of a box's side."""
_ODD_SIZE = 1.5


def signals_of(candidates: Objects, sensitivity: float) -> Signals:
    """The sensitivity multiplies the odds of each candidate with a box by its own."""
    needs = candidates.data["needs"]
    if not candidates.has_box.all():
        return _of_heads(candidates[needs < max(_FAINTEST, sensitivity)], sensitivity)
    pro, contra = (1 - needs) * sensitivity, needs * (1 - sensitivity)
    chances, counts = pro / (pro + contra), needs < sensitivity
    overlapping = odd_sized = 0
    for label in np.unique(candidates.labels[counts]):
        dots = candidates[counts & (candidates.labels == label)]
        side = np.maximum(sides(dots.boxes), 1)
        gaps = KDTree(dots.points).query(dots.points, 2)[0][:, 1]
        overlapping += int((gaps < _OVERLAP * side).sum())
        odd_sized += int((np.abs(np.log(side / np.median(side))) > np.log(_ODD_SIZE)).sum())
    return Signals(
        dots=int(counts.sum()),
        unsure=float((1 - chances[counts]).sum()),
        passed_over=float(chances[~counts & (needs < _FAINTEST)].sum()),
        overlapping=overlapping,
        odd_sized=odd_sized,
    )


def _of_heads(heads: Objects, sensitivity: float) -> Signals:
    """Their `needs` are only ranks. The focal loss makes scores timid, so they are squared."""
    counts = heads.data["needs"] < sensitivity
    gaps = KDTree(heads.points[counts]).query(heads.points[counts], 2)[0][:, 1]
    return Signals(
        dots=int(counts.sum()),
        unsure=float(np.square(1 - heads.scores[counts]).sum()),
        passed_over=float(np.square(heads.scores[~counts]).sum()),
        overlapping=int((gaps < CLOSEST_HEADS).sum()),
    )
