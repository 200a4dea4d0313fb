"""Points (`xy`) and boxes (`xyxy`), in pixels from the top-left corner of the picture."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]
Size = tuple[int, int]
"""Width and height."""


def centres(boxes: Array) -> Array:
    """[..., 4] -> [..., 2]."""
    return (boxes[..., :2] + boxes[..., 2:]) / 2


def sizes(boxes: Array) -> Array:
    """[..., 4] -> [..., 2] widths and heights."""
    return boxes[..., 2:] - boxes[..., :2]


def sides(boxes: Array) -> Array:
    """The side of the square that has each box's area."""
    return np.sqrt(sizes(boxes).prod(axis=-1))


def boxes_around(points: Array, extents: Array) -> Array:
    """Boxes of the given widths and heights, centred on the points."""
    return np.concatenate([points - extents / 2, points + extents / 2], axis=-1)


def clip_boxes(boxes: Array, size: Size) -> Array:
    """Cut boxes off at the picture's edges."""
    return np.clip(boxes, 0, np.tile(size, 2))


def in_box(points: Array, box: Sequence[float]) -> Array:
    """Which points a box holds: those on its top and left sides, and not on the others."""
    return np.all((points >= box[:2]) & (points < box[2:]), axis=1)


def inside(points: Array, size: Size) -> Array:
    """Which points lie in the picture."""
    return np.asarray(((points >= 0) & (points < size)).all(axis=-1))


def contains(boxes: Array, points: Array) -> Array:
    """[boxes, points]: whether each box holds each point."""
    within = (points >= boxes[:, None, :2]) & (points <= boxes[:, None, 2:])
    return within[..., 0] & within[..., 1]


def cell_corners(rows: int, columns: int, stride: int) -> Array:
    """[rows, columns, 2]: the top-left corner of each cell of a grid."""
    xs, ys = np.meshgrid(np.arange(columns), np.arange(rows))
    return (np.stack([xs, ys], axis=-1) * stride).astype(np.float32)


def even_positions(count: int) -> Array:
    """[count, 2]: points spread evenly, in rows, over the unit square."""
    rows = np.array_split(np.arange(count), round(count**0.5))
    return np.array(
        [
            ((x + 0.5) / len(row), (y + 0.5) / len(rows))
            for y, row in enumerate(rows)
            for x in range(len(row))
        ],
        dtype=np.float32,
    )


def round_up(value: float, multiple: int) -> int:
    """The least multiple that is at least `value`."""
    return int(np.ceil(value / multiple)) * multiple


def even_ranks(total: int, most: int) -> Array:
    """The middle index of each of up to `most` equal parts of a sequence."""
    parts = min(most, total)
    return ((np.arange(parts) + 0.5) * total / parts).astype(int)


def weighted_ranks(weights: Array, most: int) -> Array:
    """As `even_ranks`, for parts of equal weight. An index that spans several comes once."""
    parts = min(most, len(weights))
    middles = (np.arange(parts) + 0.5) * weights.sum() / parts
    return np.unique(np.searchsorted(np.cumsum(weights), middles, side="right"))
