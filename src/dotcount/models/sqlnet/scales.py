"""The scales at which SQLNet looks at a picture, and at each saved example."""

import numpy as np

from dotcount.core.examples import Crop
from dotcount.core.geometry import Array, Size, sides
from dotcount.models.sqlnet.config import SqlnetCounting

MAX_ENLARGEMENT = 4.0
"""Enlarging further adds time and no detail."""

_NEAR_ENOUGH = 2**0.5
"""Up to this ratio of sizes, the usual scale is nearer than half or twice it."""
_FURTHEST = 4


def choose_scale(boxes: Array, size: Size, counting: SqlnetCounting) -> float:
    """The factor that brings the examples to the size that the network knows.

    It is a power of the root of 2, so that a further example seldom calls for a new encoding.
    """
    if counting.height:
        return counting.height / size[1]
    side = np.median(sides(boxes))
    wanted = np.clip(side, counting.enlarged_side or counting.example_side, counting.example_side)
    half_octaves = np.round(2 * np.log2(wanted / side))
    return min(float(2 ** (half_octaves / 2)), MAX_ENLARGEMENT)


def crop_scale(crop: Crop, usual: float, counting: SqlnetCounting) -> float:
    """A crop keeps its size beside the others, unless that would be strange to the network."""
    own = choose_scale(np.array([crop.box]), crop.picture_size, counting)
    return own if counting.height or not 0.5 < usual / own < 2 else usual


def scales_to_retry(scale: float, usual: float, seen: Array, saved: Array) -> list[float]:
    """Where to look next for objects that may be from a quarter to four times the saved size.

    `seen` holds the sides of what was found at `scale`, and `saved` the examples'. The search
    leads away from the `usual` scale, and only its first step may enlarge the picture.
    """
    larger = [scale / 2] if usual / _FURTHEST < scale <= usual else []
    most = min(_FURTHEST * usual, 1) if scale > usual else MAX_ENLARGEMENT
    smaller = [min(2 * scale, most)] if usual <= scale < most else []
    if not len(seen):
        return larger + smaller if scale == usual else []
    ratio = np.median(seen) * scale / (np.median(saved) * usual)
    return larger if ratio > _NEAR_ENOUGH else smaller if ratio < 1 / _NEAR_ENOUGH else []
