"""The outlines that a region is made of."""

import reprlib
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from dotcount.core.errors import UsageError
from dotcount.core.geometry import Array, sizes
from dotcount.core.labels import box_corners


@dataclass(frozen=True)
class Circle:
    """Its rim is inside."""

    x: float
    y: float
    radius: float

    def contains(self, points: Array) -> Array:
        return np.hypot(*(points - (self.x, self.y)).T) <= self.radius

    def outline(self) -> Array:
        """[n, 2] corners, close enough to look round."""
        angles = np.linspace(0, 2 * np.pi, 180, endpoint=False)
        return self.radius * np.stack([np.cos(angles), np.sin(angles)], axis=1) + (self.x, self.y)

    def numbers(self) -> list[float]:
        return [self.x, self.y, self.radius]


@dataclass(frozen=True)
class Polygon:
    """A point on an edge that two polygons share is in exactly one of them."""

    corners: tuple[tuple[float, float], ...]

    def contains(self, points: Array) -> Array:
        """A ray to the right of a point inside crosses the outline an odd number of times."""
        x, y = points.astype(float).T
        inside = np.zeros(len(points), bool)
        for edge in pairwise([*self.corners, self.corners[0]]):
            # Top end first, so that both neighbours round a shared edge alike.
            (x1, y1), (x2, y2) = sorted(edge, key=lambda corner: corner[1])
            if y1 < y2:
                inside ^= (y1 <= y) & (y < y2) & (x < x1 + (y - y1) * (x2 - x1) / (y2 - y1))
        return inside

    def outline(self) -> Array:
        return np.array(self.corners)

    def numbers(self) -> list[float]:
        return self.outline().ravel().tolist()


Shape = Circle | Polygon


def as_shape(given: object) -> Shape:
    """Three numbers are a circle, four are a box, and three or more corners are a polygon."""
    try:
        numbers = np.array(given, dtype=float).ravel()
    except (TypeError, ValueError):
        numbers = np.empty(0)
    if not np.isfinite(numbers).all() or not (
        len(numbers) in (3, 4) or (len(numbers) >= 6 and len(numbers) % 2 == 0)
    ):
        raise UsageError(
            f"the region {reprlib.repr(given)} is not a shape; give a box as x1,y1,x2,y2, "
            "a circle as x,y,radius, a polygon as x,y,x,y,x,y..., or dish"
        )
    if len(numbers) == 3:
        shape: Shape = Circle(*numbers.tolist())
        is_empty = numbers[2] <= 0
    else:
        corners = np.reshape(box_corners(tuple(numbers)) if len(numbers) == 4 else numbers, (-1, 2))
        shape = Polygon(tuple((x, y) for x, y in corners.tolist()))
        is_backwards = len(numbers) == 4 and (sizes(numbers) <= 0).any()
        is_empty = is_backwards or np.linalg.matrix_rank(corners - corners[0]) < 2
    if is_empty:
        raise UsageError(
            f"the region {reprlib.repr(given)} has no area; give a box's top-left corner first, "
            "a radius above 0, or corners that are not in one line"
        )
    return shape
