"""A small kernel model that corrects a network's candidates, learned from checked pictures."""

import base64
import io
from dataclasses import replace
from typing import Annotated, Self

import numpy as np
from pydantic import BaseModel, ConfigDict, PlainSerializer, PlainValidator, model_validator
from scipy.spatial import KDTree
from scipy.special import expit, logit

from dotcount.core.geometry import Array, Size, sizes
from dotcount.core.objects import Objects

_SUREST = 5.0
"""In log-odds. The network's say is bounded, so that labels can overrule it."""
_NEIGHBOURS = 8
_HEAD_SIDE = 16.0


def _decoded(values: str | Array) -> Array:
    if isinstance(values, str):
        values = np.lib.format.read_array(io.BytesIO(base64.b64decode(values)), allow_pickle=False)
    return np.asarray(values, dtype=np.float32)


def _encoded(array: Array) -> str:
    np.save(file := io.BytesIO(), array)
    return base64.b64encode(file.getvalue()).decode()


_Stored = Annotated[Array, PlainValidator(_decoded), PlainSerializer(_encoded)]
"""In JSON, a `.npy` file in Base64."""


class Rescorer(BaseModel):
    """Adds to each candidate's log-odds of being an object of each label."""

    model_config = ConfigDict(frozen=True)

    labels: tuple[str, ...]
    spreads: list[_Stored]
    """For each view of a candidate, the difference that makes two unlike."""
    landmarks: list[_Stored]
    """For each view, the rows of the candidates that the kernel compares others with."""
    weights: _Stored
    """[landmarks + 2, 1 + labels]: for being an object, and then for each label."""

    @model_validator(mode="after")
    def _check_shapes(self) -> Self:
        shapes = {(len(known) + 2, 1 + len(self.labels)) for known in self.landmarks}
        if shapes != {self.weights.shape} or len(self.spreads) != len(self.landmarks):
            raise ValueError("its weights do not fit its landmarks and labels")
        return self

    def at(self, strength: float) -> Self:
        """With each change of an object's log-odds times this. Its labels stay as they are."""
        factors = np.array([strength, *[1] * len(self.labels)], np.float32)
        return self.model_copy(update={"weights": self.weights * factors})

    def __call__(self, candidates: Objects, views: list[Array]) -> Objects:
        """The candidates with new scores, needs and labels, surest first."""
        if not len(candidates):
            return candidates
        odds = margins(candidates)
        changes = basis(odds, views, self.spreads, self.landmarks) @ self.weights
        odds, votes = odds + changes[:, 0], changes[:, 1:] + own_labels(candidates, self.labels)
        labels = np.array(self.labels)[votes.argmax(axis=1)]
        rescored = replace(candidates, labels=labels, scores=expit(odds))
        return rescored.with_data(needs=expit(-odds)).surest_first()


def margins(candidates: Objects) -> Array:
    """The log-odds by which each candidate passes the usual sensitivity, in any method."""
    return np.clip(-logit(candidates.data["needs"]), -_SUREST, _SUREST)


def own_labels(candidates: Objects, labels: tuple[str, ...]) -> Array:
    """[n, labels]: 1 for the label that each has."""
    return (candidates.labels[:, None] == np.array(labels)).astype(float)


def basis(odds: Array, views: list[Array], spreads: list[Array], landmarks: list[Array]) -> Array:
    """[n, landmarks + 2]: each candidate's likeness to each landmark, then its odds, then 1."""
    kernels = []
    for view, spread, known in zip(views, spreads, landmarks, strict=True):
        middle = known.mean(axis=0)  # Far from zero, the difference of squares would lose digits.
        rows, known = ((view - middle) / spread).astype(np.float32), (known - middle) / spread
        squares = np.square(rows).sum(axis=1)[:, None] + np.square(known).sum(axis=1)
        kernels.append(np.exp(-np.maximum(squares - 2 * rows @ known.T, 0)))
    likeness = np.mean(kernels, axis=0) + np.prod(kernels, axis=0)
    return np.column_stack([likeness, odds, np.ones(len(odds))])


def context(candidates: Objects, size: Size) -> Array:
    """[n, 9]: what is known of candidates, surest first, apart from how they look."""
    points, scores, count = candidates.points, candidates.scores, len(candidates)
    extents = np.maximum(np.nan_to_num(sizes(candidates.boxes), nan=_HEAD_SIDE), 1)
    side = np.sqrt(extents.prod(axis=1))
    gaps, others = KDTree(points).query(points, np.arange(_NEIGHBOURS) + 2)
    gaps, theirs = gaps / side[:, None], np.append(scores, 0)[others]
    is_surer = others < np.arange(count)[:, None]
    nearness = np.exp(-2 * np.square(gaps))
    border = np.minimum(points, np.subtract(size, points)) / extents
    return np.column_stack(
        [
            margins(candidates),
            logit(np.clip(scores, 0.01, 0.99)),
            np.log(extents),
            np.where(is_surer, gaps, np.inf).min(axis=1).clip(max=2),
            (theirs * nearness * is_surer).max(axis=1),
            (theirs * nearness * ~is_surer).sum(axis=1),
            (theirs * (gaps < 2)).sum(axis=1),
            border.min(axis=1).clip(max=1),
        ]
    )
