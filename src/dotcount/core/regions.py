"""The parts of a picture to count in, and to leave out."""

import itertools
from collections.abc import Callable, Iterable, Mapping, Sequence, Sized
from dataclasses import dataclass, field, replace
from numbers import Real
from typing import Any, Final, Literal, Self

import numpy as np

from dotcount.core.errors import DotcountError, UsageError
from dotcount.core.geometry import Array, Size, clip_boxes, sizes
from dotcount.core.shapes import Shape, as_shape

DISH: Final = "dish"

Outline = Sequence[float] | Sequence[Sequence[float]] | Array | Literal["dish"]
"""(x1, y1, x2, y2), (x, y, radius), a polygon's corners, or "dish"."""
Outlines = Sequence[Outline] | Array | Literal["dish"]
NamedOutlines = Outlines | Mapping[str, Outline | Outlines]


@dataclass(frozen=True)
class Regions:
    """Named regions, which may overlap, and the areas that are left out of them all."""

    named: Mapping[str, tuple[Shape, ...]] = field(default_factory=dict)
    """With none, the whole picture counts."""
    left_out: tuple[Shape, ...] = ()
    dishes: tuple[str, ...] = ()
    """The names of the regions that still wait for the picture's Petri dish."""

    @classmethod
    def of(cls, regions: NamedOutlines | None = None, not_regions: Outlines | None = None) -> Self:
        """Check regions as a user gives them: a list, or one or more outlines for each name."""
        if isinstance(regions, Mapping):
            if not all(isinstance(name, str) and name.strip() for name in regions):
                raise UsageError("a region's name is empty or is not text; give each one a name")
            # A name with no outline is kept, to be refused as no shape.
            pairs = [(name, each) for name, g in regions.items() for each in _outlines(g) or [g]]
        else:
            pairs = [("", each) for each in _outlines(regions)]
        return cls.from_pairs(pairs, _outlines(not_regions))

    @classmethod
    def from_pairs(cls, pairs: Sequence[tuple[str, object]], left_out: Sequence[object]) -> Self:
        """Outlines that share a name are one region. Those with the empty one are numbered."""
        named: dict[str, tuple[Shape, ...]] = {}
        dishes, taken = [], {name for name, _ in pairs}
        numbers = (str(n) for n in itertools.count(1) if str(n) not in taken)
        for name, outline in pairs:
            if isinstance(outline, str) and outline == DISH:
                dishes.append(name or DISH)
                named.setdefault(name or DISH, ())
            else:
                name = name or next(numbers)
                named[name] = (*named.get(name, ()), as_shape(outline))
        if any(isinstance(outline, str) and outline == DISH for outline in left_out):
            raise UsageError("a dish cannot be left out; give a circle as x,y,radius")
        return cls(named, tuple(map(as_shape, left_out)), tuple(dishes))

    def placed(self, size: Size, find_dish: Callable[[], Shape]) -> Self:
        """The regions of one picture. Refuse one that misses it, which would count as 0."""
        named = dict(self.named)
        for name in self.dishes:
            named[name] += (find_dish(),)
        for name, shapes in named.items():
            if not any(_touches(shape, size) for shape in shapes):
                raise DotcountError(
                    f"the region '{name}' lies outside the picture, which is {size[0]}x{size[1]}; "
                    "give it in pixels from the top-left corner"
                )
        return replace(self, named=named, dishes=())

    def keeps(self, points: Array) -> Array:
        """Which points count."""
        wanted = [shape for shapes in self.named.values() for shape in shapes]
        outside = ~_in_any(self.left_out, points)
        return outside & _in_any(wanted, points) if wanted else outside

    def members(self, points: Array) -> dict[str, Array]:
        """For each region, which points lie in it."""
        return {name: _in_any(shapes, points) for name, shapes in self.named.items()}

    def as_arguments(self) -> tuple[dict[str, list[Any]], list[list[float]]]:
        """The reverse of `of`, in plain numbers."""
        named = {
            name: [shape.numbers() for shape in shapes] + [DISH] * (name in self.dishes)
            for name, shapes in self.named.items()
        }
        return named, [shape.numbers() for shape in self.left_out]


def _outlines(given: object) -> list[object]:
    """Take one outline, or a list of them. No outline is as short as a polygon's corner."""
    if given is None:
        return []
    if isinstance(given, str) or not isinstance(given, Iterable):
        return [given]
    parts = list(given)
    is_one = parts and all(
        isinstance(part, Real) or (isinstance(part, Sized) and _is_corner(part)) for part in parts
    )
    return [given] if is_one else parts


def _is_corner(part: Any) -> bool:
    return len(part) == 2 and all(isinstance(value, Real) for value in part)


def _in_any(shapes: Iterable[Shape], points: Array) -> Array:
    inside = np.zeros(len(points), bool)
    for shape in shapes:
        inside |= shape.contains(points)
    return inside


def _touches(shape: Shape, size: Size) -> bool:
    corners = shape.outline()
    bounds = np.concatenate([corners.min(axis=0), corners.max(axis=0)])
    return bool(sizes(clip_boxes(bounds, size)).all())
