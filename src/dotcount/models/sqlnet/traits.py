"""What a detection looks like, in a few numbers that can be compared with its neighbours'."""

from collections.abc import Sequence
from typing import NamedTuple, Self

import numpy as np

from dotcount.core.geometry import Array, even_positions
from dotcount.models.sqlnet.sampling import COLOUR_STRIDE, mean_at, opponents

_DEEPEST = 384
"""So many of the last channels are used. They are the last block of DINOv2."""
_CORE, _BODY = 0.3, 0.6
"""Shares of a box's sides. The body of a round object stops short of the ground."""
_PIXEL_PLACES, _CELL_PLACES = even_positions(144) - 0.5, even_positions(16) - 0.5
"""Finer than the map, at the size that the network knows, or a thin mark would come and go."""


class Traits(NamedTuple):
    """A row for each box."""

    colours: Array
    """Of the core and of the body, so that a mark on an object counts."""
    features: Array
    """Of unit length."""

    @classmethod
    def concatenate(cls, parts: Sequence[Self]) -> Self:
        return cls(*map(np.concatenate, zip(*parts, strict=True)))

    def take(self, index: Array) -> Self:
        return type(self)(*(values[index] for values in self))


def describe(boxes: Array, colours: Array, features: Array, stride: int) -> Traits:
    """The traits of boxes in a tile, from its `colour_map` and its features at `stride`."""
    tones = (mean_at(colours, boxes / COLOUR_STRIDE, s * _PIXEL_PLACES) for s in (_CORE, _BODY))
    pooled = mean_at(features[..., -_DEEPEST:], boxes / stride, _BODY * _CELL_PLACES)
    lengths = np.linalg.norm(pooled, axis=1, keepdims=True)
    return Traits(np.hstack([*map(opponents, tones)]), pooled / np.maximum(lengths, 1e-6))
