"""The checked pictures that a learned model keeps, to learn again when its base has changed."""

import logging
from dataclasses import replace

import numpy as np

from dotcount.core.datasets import Sample
from dotcount.core.examples import Examples
from dotcount.core.geometry import Array, Size, inside
from dotcount.core.prompt import Prompt
from dotcount.core.reading import Reading
from dotcount.core.record import Record
from dotcount.core.result import Result
from dotcount.io.crops import shown_for
from dotcount.io.datasets import read_dataset
from dotcount.io.datasets.splits import split_samples, subset
from dotcount.io.documents import json_line
from dotcount.io.files import fingerprint
from dotcount.io.folders import EXPORT_STAMP
from dotcount.io.images import read_picture
from dotcount.io.images.writing import jpeg_bytes
from dotcount.models.folder import ModelFolder
from dotcount.models.manifest import MANIFEST_FILE

log = logging.getLogger(__name__)

CHECKED = "checked"

_MOST_PICTURES = 10
_LONGEST_SIDE = 2048


def checked_files(samples: list[Sample], examples: Examples | None) -> dict[str, bytes]:
    """A few pictures as the model saw them, each cut to a window, and their labels."""
    files, lines = {f"{CHECKED}/{EXPORT_STAMP}": b""}, []
    named = {f"{origin(sample)}.jpg": sample for sample in subset(samples, _MOST_PICTURES)}
    for name, sample in named.items():
        picture = read_picture(sample.image, Reading(sample.page))
        image, objects = shown_for(picture, Prompt.of(saved=examples)).image, sample.objects
        corner, size = _window(objects.points, image.size)
        window = image.resize(size, box=(*corner.tolist(), *(corner + size).tolist()))
        moved = replace(
            objects, points=objects.points - corner, boxes=objects.boxes - [*corner] * 2
        )
        result = Result(moved[inside(moved.points, size)], *size, has_boxes=True)
        files[f"{CHECKED}/{name}"] = jpeg_bytes(window)
        lines.append(json_line(Record.of(result, image=name).line()))
    return files | {f"{CHECKED}/points.jsonl": b"".join(lines)}


def origin(sample: Sample) -> str:
    """Its file's fingerprint and its page. A kept copy has those of its original as its name."""
    folder = sample.image.parent
    if folder.name == CHECKED and (folder.parent / MANIFEST_FILE).is_file():
        return sample.image.stem
    return f"{fingerprint(sample.image)}-{sample.page or 0}"


def kept_samples(model: ModelFolder, new: list[Sample]) -> list[Sample]:
    """A learned model's pictures, but for those that `new` give again."""
    manifest, folder = model.manifest, model.path / CHECKED
    if not (manifest.learning and folder.is_dir()):
        return []
    labels = {label for sample in new for label in sample.countable}
    if manifest.examples and labels.isdisjoint(known := manifest.examples.labels):
        log.warning(
            "%s: its pictures are left out, since the new ones have none of its labels (%s)",
            *(model.path, ", ".join(known)),
        )
        return []
    given = set(map(origin, new))
    return [s for s in split_samples(read_dataset(folder), "all") if origin(s) not in given]


def _window(points: Array, size: Size) -> tuple[Array, Size]:
    """Its corner and size. It lies round the object that is nearest the middle of them all."""
    extent, centre = np.minimum(size, _LONGEST_SIDE), np.divide(size, 2)
    if len(points):
        centre = points[np.hypot(*(points - np.median(points, axis=0)).T).argmin()]
    return np.clip(centre - extent / 2, 0, size - extent).astype(int), tuple(extent.tolist())
