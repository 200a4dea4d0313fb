"""Boxes for objects that were labelled with bare dots."""

import logging
from dataclasses import replace

import numpy as np
from scipy.spatial import KDTree

from dotcount.core.datasets import Dataset, Sample
from dotcount.core.errors import UsageError
from dotcount.core.examples import MIN_SIDE
from dotcount.core.geometry import Array, boxes_around
from dotcount.core.objects import Objects
from dotcount.evaluation.queries import queries_by_label
from dotcount.io.datasets.splits import split_samples, subset
from dotcount.io.images import read_image

log = logging.getLogger(__name__)

_RADII = 2 ** np.arange(-1, 9.5, 1 / 8)
_RING = 3
"""The number of `_RADII` that a ring spans."""
_ANGLES = np.linspace(0, 2 * np.pi, 24, endpoint=False)
_MOST_PICTURES, _MOST_DOTS = 10, 100


def with_sizes(dataset: Dataset, object_size: float | None) -> Dataset:
    """Give a box to each dot of the labels that have none, or with `object_size`, to every dot."""
    if object_size is not None and not MIN_SIDE <= object_size < np.inf:
        raise UsageError(
            f"--object-size is {object_size:g}; give a side in pixels, from {MIN_SIDE}"
        )
    samples = split_samples(dataset, "all")
    labels = dict.fromkeys(str(label) for sample in samples for label in sample.objects.labels)
    sides = dict.fromkeys(labels, object_size) if object_size else {}
    boxed = {query.label for sample in samples for query in queries_by_label(sample, 1)}
    for label in labels:
        if label not in sides and label not in boxed and any(label in s.countable for s in samples):
            sides[label] = estimate_side(samples, label)
            log.info(
                "%s has only dots, and seems to be %.0f pixels across. If not, give --object-size.",
                label,
                sides[label],
            )
    splits = {name: [with_boxes(s, sides) for s in each] for name, each in dataset.splits.items()}
    return replace(dataset, splits=splits)


def with_boxes(sample: Sample, sides: dict[str, float]) -> Sample:
    """Put a square round each bare dot whose label has a side."""
    objects = sample.objects
    side = np.array([sides.get(label, np.nan) for label in objects.labels])
    squares = boxes_around(objects.points, np.column_stack([side, side]))
    boxes = np.where(objects.has_box[:, None], objects.boxes, squares)
    return replace(sample, objects=Objects.of(objects.points, boxes, objects.labels))


def estimate_side(samples: list[Sample], label: str) -> float:
    """Twice the radius at which the colour round the dots changes most."""
    contrasts, spacings = [], []
    for sample in subset([s for s in samples if label in s.objects.labels], _MOST_PICTURES):
        pixels = np.asarray(read_image(sample.image, sample.page))
        points = sample.objects.points[sample.objects.labels == label]
        contrasts.append(_contrasts(pixels, points[:_MOST_DOTS]))
        nearest, _ = KDTree(points).query(points, [2])
        spacings.append(np.minimum(nearest, min(pixels.shape[:2]) / 2))
    sides = 2 * _RADII[_RING:-_RING]
    # Objects seldom overlap by much, so a wider change is that of a whole cluster.
    plausible = sides <= 1.3 * np.median(np.concatenate(spacings))
    side = sides[np.argmax(np.concatenate(contrasts).mean(axis=0) * plausible)]
    return max(float(side), MIN_SIDE + 1)  # A smaller box could not be an example.


def _contrasts(pixels: Array, points: Array) -> Array:
    """[dots, radii]: how far the ring just outside each radius is from the one just inside."""
    rays = _RADII[:, None, None] * np.column_stack([np.cos(_ANGLES), np.sin(_ANGLES)])
    places = np.clip(points[:, None, None] + rays, 0, np.subtract(pixels.shape[1::-1], 1))
    circles = pixels[places[..., 1].astype(int), places[..., 0].astype(int)].mean(axis=2)
    sums = circles.cumsum(axis=1)  # [dots, radii, 3]
    steps = sums[:, 2 * _RING :] - 2 * sums[:, _RING:-_RING] + sums[:, : -2 * _RING]
    return np.linalg.norm(steps, axis=2)
