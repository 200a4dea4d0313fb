"""Views: the labelled pictures, cut to the size that training takes, that queries are put to."""

from dataclasses import dataclass

import numpy as np
from PIL import Image

from dotcount.core.datasets import Sample
from dotcount.core.examples import MIN_SIDE
from dotcount.core.geometry import (
    Size,
    centres,
    clip_boxes,
    inside,
    round_up,
    sides,
    sizes,
)
from dotcount.core.objects import Objects
from dotcount.models.sqlnet.config import SqlnetConfig
from dotcount.models.sqlnet.scales import MAX_ENLARGEMENT
from dotcount.review.examples import boxed_objects, usable_labels
from dotcount.training.augment import AffineCrop, clamp_centre
from dotcount.training.sources import load_as_boxed

LEAST_VISIBLE = 0.3
"""The share of an object that must show for it to count."""
_LEAST_FILL = 0.9


@dataclass(frozen=True, eq=False)
class View:
    """A training picture, with every object of each `countable` label marked, and one boxed."""

    image: Image.Image
    objects: Objects
    countable: tuple[str, ...]


@dataclass(frozen=True)
class Framing:
    """How a crop is taken from a photo."""

    object_side: float
    degrees: float
    mirrored: bool
    stretch: float
    anywhere: bool
    """Not round an object, so it may show only ground, as most tiles of a large picture do."""


def photo_view(
    sample: Sample, label: str, framing: Framing, config: SqlnetConfig, rng: np.random.Generator
) -> View:
    """A crop at the scale of the objects of `label`; or the whole photo, as in the paper."""
    image, objects, data = load_as_boxed(sample), boxed_objects(sample), config.data
    pose = framing.degrees, framing.mirrored, framing.stretch
    if data.crop:
        kind = objects[(objects.labels == label) & (sides(objects.boxes) >= MIN_SIDE)]
        posed = sides(AffineCrop(np.zeros(2), image.size, 1, *pose).objects(kind).boxes)
        focus = rng.integers(len(kind))
        side = posed[focus] ** 0.25 * np.median(posed) ** 0.75
        filling = side * data.crop / max(image.size)  # Any smaller, and the view is mostly padding.
        wanted = max(framing.object_side, min(_LEAST_FILL * filling, data.object_side[1]))
        scale, size = min(wanted / side, MAX_ENLARGEMENT), (data.crop, data.crop)
        window = data.crop / scale
        near = centres(kind.boxes[focus]) + rng.uniform(-0.3, 0.3, 2) * window
        centre = rng.random(2) * image.size if framing.anywhere else near
        centre = clamp_centre(centre, image.size, window)
    else:
        assert config.counting.height
        scale, centre = config.counting.height / image.height, np.divide(image.size, 2)
        width, height = (round_up(round(n * scale), config.size_multiple) for n in image.size)
        size = (width, height)
    crop = AffineCrop(centre, size, scale, *pose)
    shown = _visible(crop.objects(objects), size)
    return View(crop.picture(image), shown, usable_labels(shown, sample.countable))


def _visible(objects: Objects, size: Size) -> Objects:
    """What shows of each object. One cut by the edge is marked in the middle of its rest."""
    boxes = clip_boxes(objects.boxes, size)
    area, whole = sizes(boxes).prod(axis=1), sizes(objects.boxes).prod(axis=1)
    points = np.where((area < whole)[:, None], centres(boxes), objects.points)
    shows = np.where(objects.has_box, area > LEAST_VISIBLE * whole, inside(points, size))
    return Objects.of(points, boxes, objects.labels)[shows]
