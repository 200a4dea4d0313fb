"""The examples that a model keeps of the labels that it has learned."""

import logging
from collections import defaultdict

import numpy as np

from dotcount.core.datasets import Sample
from dotcount.core.examples import MIN_SIDE, Examples
from dotcount.core.geometry import Array, centres, clip_boxes, contains, even_ranks, sides, sizes
from dotcount.core.objects import Objects
from dotcount.core.prompt import Prompt
from dotcount.core.reading import Reading
from dotcount.io.crops import cut_crops
from dotcount.io.images import read_picture

log = logging.getLogger(__name__)

MOST_DEFAULT_LABELS = 12
"""Each label is a query of its own. A model that learns more kinds stays a general one."""
_EXAMPLES_A_LABEL = 12

Picks = list[tuple[Sample, Array]]
"""Boxes, each with its picture."""


def default_examples(samples: list[Sample]) -> Examples | None:
    """Some of each label, spread over its sizes."""
    boxes = defaultdict[str, Picks](list)
    for sample in samples:
        objects = boxed_objects(sample)
        objects = objects[objects.extents.min(axis=1) >= MIN_SIDE]
        for label in usable_labels(objects, sample.countable):
            boxes[label] += [(sample, box) for box in objects.boxes[objects.labels == label]]
    if len(boxes) > MOST_DEFAULT_LABELS:
        log.info("With over %d labels, the model keeps no default examples.", MOST_DEFAULT_LABELS)
        return None
    examples = Examples()
    for label, picks in boxes.items():
        picks.sort(key=lambda pick: sides(pick[1]))
        examples += crops_of(spread(picks, _EXAMPLES_A_LABEL), label)
    return examples


def spread(picks: Picks, most: int) -> Picks:
    """The middle one of each of so many equal parts."""
    return [picks[rank] for rank in even_ranks(len(picks), most)]


def crops_of(picks: Picks, label: str, saved: Examples | None = None) -> Examples:
    """Of those inside their pictures. Counter-examples take the brightness of `saved`."""
    crops = []
    for sample in dict.fromkeys(sample for sample, _ in picks):
        picture = read_picture(sample.image, Reading(sample.page))
        boxes = clip_boxes(np.array([b for own, b in picks if own is sample]), picture.image.size)
        boxes = boxes[(sizes(boxes) >= MIN_SIDE).all(axis=1)]
        crops += cut_crops(picture, Prompt(boxes, np.full(len(boxes), label), saved or Examples()))
    return Examples(crops=tuple(crops))


def boxed_objects(sample: Sample) -> Objects:
    """A sample's objects, with any prescribed example boxes attached to their dots.

    A box goes to the dot inside it that is nearest its centre. If it has none, its centre is one.
    """
    objects = sample.objects
    for box in [] if sample.examples is None else sample.examples:
        free = np.flatnonzero(contains(box[None], objects.points)[0] & ~objects.has_box)
        if len(free):
            boxes = objects.boxes.copy()
            boxes[free[np.argmin(np.hypot(*(objects.points[free] - centres(box)).T))]] = box
            objects = Objects.of(objects.points, boxes, objects.labels)
        else:
            added = Objects.from_boxes(box, np.array(sample.countable[:1]))
            objects = Objects.concatenate([objects, added])
    return objects


def usable_labels(objects: Objects, countable: tuple[str, ...]) -> tuple[str, ...]:
    """The countable labels that have a box to serve as an example."""
    boxed = set(objects.labels[(sizes(objects.boxes) >= MIN_SIDE).all(axis=1)].tolist())
    return tuple(label for label in countable if label in boxed)
