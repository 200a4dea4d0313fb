"""The scale at which a few-shot model looks at a picture, and at each saved example."""

import numpy as np

from dotcount.core.config.sqlnet import SqlnetCounting
from dotcount.core.geometry import Array, Size, sides
from dotcount.core.saved_examples import Crop

MAX_ENLARGEMENT = 4.0
"""Enlarging further adds time and no detail."""


def choose_scale(boxes: Array, size: Size, counting: SqlnetCounting) -> float:
    """The factor that brings the examples to the size that the network knows.

    It is a power of the root of 2, so that a further example seldom calls for a new encoding.
    """
    if counting.height:
        return counting.height / size[1]
    half_octaves = np.round(2 * np.log2(counting.example_side / np.median(sides(boxes))))
    return min(float(2 ** (half_octaves / 2)), MAX_ENLARGEMENT)


def crop_scale(crop: Crop, usual: float, counting: SqlnetCounting) -> float:
    """A crop keeps its size beside the others, unless that would be strange to the network."""
    own = choose_scale(np.array([crop.box]), crop.picture_size, counting)
    return own if counting.height or not 0.5 < usual / own < 2 else usual


def scales_to_try(usual: float, counting: SqlnetCounting) -> list[float]:
    """For a picture with no box in it, whose objects may be from half to twice the saved size."""
    if counting.height:
        return [usual]
    return list(dict.fromkeys([usual, usual / 2, min(usual * 2, MAX_ENLARGEMENT)]))
