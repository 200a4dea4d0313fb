"""The questions that a labelled picture can put to a model, with their answers."""

import zlib
from dataclasses import dataclass

import numpy as np

from dotcount.core.annotations import Annotations, Sample
from dotcount.core.examples import MIN_SIDE
from dotcount.core.geometry import Array, sizes


@dataclass(frozen=True, eq=False)
class Query:
    """One kind of object in one picture."""

    label: str | None
    """None stands for everything that is labelled."""
    objects: Annotations
    examples: Array
    """[n, 4]. Empty in a set of bare points."""

    @property
    def radius(self) -> float | None:
        """Half the examples' mean diagonal."""
        return float(np.hypot(*sizes(self.examples).T).mean() / 2) if len(self.examples) else None


def queries_by_label(sample: Sample, examples: int) -> list[Query]:
    """A query for each countable label that has examples: the benchmark's, or a seeded pick."""
    queries = []
    for label in sample.countable:
        objects = sample.objects[sample.objects.labels == label]
        boxes = sample.examples
        if boxes is None:
            boxes = objects.boxes[(sizes(objects.boxes) >= MIN_SIDE).all(axis=1)]
            seed = zlib.crc32(f"{sample.image.name}/{label}".encode())
            boxes = np.random.default_rng(seed).permutation(boxes)
        if len(boxes):
            queries.append(Query(label, objects, boxes[:examples]))
    return queries


def query_for_everything(sample: Sample, examples: int) -> Query:
    """All of a picture's objects as one query. Its examples serve only to give a radius."""
    boxes = [query.examples for query in queries_by_label(sample, examples)]
    return Query(None, sample.objects, np.concatenate([np.empty((0, 4)), *boxes]))
