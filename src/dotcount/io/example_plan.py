"""Examples as a user gives them, in boxes and in a file, for any number of pictures."""

import logging
import math
import os
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import groupby
from pathlib import Path
from typing import Self

import numpy as np

from dotcount.core.errors import UsageError
from dotcount.core.examples import Examples
from dotcount.core.geometry import Array, clip_boxes, sizes
from dotcount.core.labels import LabelledPicture, LabelSet
from dotcount.core.reading import Reading
from dotcount.core.saved_examples import MIN_SIDE, MOST_CROPS, Crop, SavedExamples
from dotcount.io.examples_file import cut_crops, is_examples_file, read_examples
from dotcount.io.images import read_picture

log = logging.getLogger(__name__)

MOST_A_LABEL = 10
"""A label file may mark thousands. More examples than this add time, and little else."""


@dataclass(frozen=True)
class ExamplePlan:
    """Gives each picture its examples."""

    shared: Examples
    own: Mapping[Path | None, Examples] = field(default_factory=dict)
    """The boxes that a label file has in the pictures to count. None is a picture in memory."""

    def for_picture(self, image: Path | None) -> Examples:
        """A picture's own boxes take the place of the crops of their labels."""
        if not (own := self.own.get(image)):
            return self.shared
        crops = tuple(crop for crop in self.shared.saved.crops if crop.label not in own.sought)
        return Examples(
            np.concatenate([self.shared.boxes, own.boxes]),
            np.concatenate([self.shared.labels, own.labels]),
            SavedExamples(crops=crops),
        )

    @classmethod
    def read(
        cls,
        path: Path | None,
        boxes: Examples,
        images: Sequence[Path | None],
        reading: Reading,
        format: str | None = None,
        box_size: float | None = None,
    ) -> Self:
        """Add an examples file, or labels in any format, to the `boxes` for these `images`."""
        if box_size is not None and not MIN_SIDE <= box_size < math.inf:
            raise UsageError(f"--box-size is {box_size:g}; give a side in pixels, from {MIN_SIDE}")
        if path is None:
            return cls(boxes)
        if not format and not os.path.isdir(path) and is_examples_file(path):
            return cls(replace(boxes, saved=read_examples(path)))
        labels, entries = _read_labels(path, format, images)
        own = {image: _chosen(entry, box_size) for image, entry in entries.items()}
        crops = _crops(labels, box_size, reading)
        if not crops and not any(own.values()):
            raise UsageError(f"{path}: {_lack(labels, box_size)}")
        if len(crops) > MOST_CROPS:
            raise UsageError(f"{path}: has {len(labels.classes)} labels; keep those to count")
        return cls(replace(boxes, saved=SavedExamples(crops=tuple(crops))), own)


def _read_labels(
    path: Path, format: str | None, images: Sequence[Path | None]
) -> tuple[LabelSet, dict[Path | None, LabelledPicture]]:
    """The labels, and the entries of `images`, which stand in for pictures that were not found."""
    from dotcount.io.formats import Entries, read_labels

    labels = read_labels(path, format)
    labels.require_whole()
    for note in labels.notes:
        log.warning("%s", note)
    lone, entries = labels.pictures[0] if len(labels.pictures) == 1 else None, {}
    named = Entries(labels)
    for image in images:
        entry = named.of(image) if image else lone
        if entry and entry.path and not (image and _is_same(entry.path, image)):
            continue  # It is another picture of that name, so its boxes serve as crops.
        if entry:
            entry.path, entries[image] = image, entry
    return labels, entries


def _is_same(first: Path, second: Path) -> bool:
    return os.path.isfile(second) and first.samefile(second)


def _usable(entry: LabelledPicture, box_size: float | None) -> Examples:
    """The boxes in the picture. A bare point has one only with a `box_size`."""
    objects, half = entry.objects, (box_size or math.nan) / 2
    around = np.hstack([objects.points - half, objects.points + half])
    boxes = np.where(np.isnan(objects.boxes), around, objects.boxes)
    seen = clip_boxes(boxes, entry.size) if entry.size else boxes
    usable = (sizes(seen) >= MIN_SIDE).all(axis=1)
    return Examples(boxes[usable], objects.labels[usable])


def _spread(labels: Array) -> Array:
    """The positions of a few of each label, from first to last."""
    groups = (np.flatnonzero(labels == label) for label in dict.fromkeys(labels.tolist()))
    picks = [group[:: math.ceil(len(group) / MOST_A_LABEL)] for group in groups]
    return np.sort(np.concatenate([np.empty(0, int), *picks]))


def _chosen(entry: LabelledPicture, box_size: float | None) -> Examples:
    usable = _usable(entry, box_size)
    picks = _spread(usable.labels)
    return Examples(usable.boxes[picks], usable.labels[picks])


def _crops(labels: LabelSet, box_size: float | None, reading: Reading) -> list[Crop]:
    """A few of each label, from all over the set."""
    usable = {p.path: _usable(p, box_size) for p in labels.pictures if p.path}
    found = [
        (path, box, label)
        for path, each in usable.items()
        for box, label in zip(each.boxes, each.labels.tolist(), strict=True)
    ]
    picks = (found[place] for place in _spread(np.array([label for *_, label in found])))
    crops = []
    for path, here in groupby(picks, key=lambda pick: pick[0]):
        boxes = defaultdict(list)
        for _, box, label in here:
            boxes[label].append(box)
        image = read_picture(path, replace(reading, page=reading.page or 0)).image
        crops += cut_crops(image, Examples.of(boxes))
    return crops


def _lack(labels: LabelSet, box_size: float | None) -> str:
    if not labels.marks:
        return "marks nothing; label a few of the objects"
    if not box_size and not any(mark.box for mark in labels.marks):
        return "has only points, and examples need a size; give it in pixels with --box-size"
    return "has no box in a picture that was found; put the labels beside their pictures"
