"""A query's examples and candidates side by side, as the verifier takes them."""

from collections.abc import Sequence
from typing import NamedTuple, Self

import numpy as np
from scipy.spatial import KDTree

from dotcount.core.geometry import Array

PEERS = 32
"""So many candidates stand for all, or the cost would grow with the square of their number."""
NEIGHBOURS = 6
_CHANCE = 0.7
"""The surest alone would not show how much a kind varies. At 1, peers are drawn by their scores."""


class Lineup(NamedTuple):
    """The first three have a row for each example, and the next three for each candidate."""

    descriptors: Array
    sizes: Array
    signs: Array
    """1 for an example and -1 for a counter-example."""
    candidates: Array
    """Their descriptors."""
    places: Array
    """x, y, width and height in the network's pixels, and the share of the box that shows."""
    scores: Array
    """A candidate's score, and that of the surest anchor that was merged into it."""
    peers: Array
    """The rows of the candidates that every one is compared with."""
    neighbours: Array
    """For each candidate, the rows of the nearest. Where they run out, its own row."""

    @classmethod
    def of(cls, examples: Sequence[Array], candidates: Array, places: Array, scores: Array) -> Self:
        """`examples` holds their descriptors, sizes and signs."""
        parts = (np.asarray(part, np.float32) for part in (*examples, candidates, places, scores))
        return cls._make([*parts, _peers(scores[:, 0]), _neighbours(places[:, :2])])


def _peers(scores: Array) -> Array:
    ranked = np.argsort(-scores, kind="stable")
    luck = _CHANCE * np.random.default_rng(0).gumbel(size=len(scores))
    return ranked[np.argsort(-np.log(scores[ranked]) - luck)[:PEERS]]


def _neighbours(points: Array) -> Array:
    _, rows = KDTree(points).query(points, np.arange(NEIGHBOURS) + 2)
    return np.where(rows < len(points), rows, np.arange(len(points))[:, None]).astype(np.int64)
