"""Reading a map at places in boxes. Boxes are in cells, and places in shares from the centre."""

import numpy as np
from PIL import Image
from scipy.sparse import csr_array

from dotcount.core.geometry import Array, centres, sizes

COLOUR_STRIDE = 2
_DARK = 20
"""Of 255. It is added before the logarithm, which would otherwise magnify noise in the dark."""
_OPPONENTS = np.array([[1, -1, 0], [0.5, 0.5, -1], [0.13, 0.13, 0.13]], np.float32)
"""Red against green, yellow against blue, and lightness, which counts less because of shade."""


def colour_map(pixels: Array) -> Array:
    """The picture, reduced to what is needed to tell colours."""
    return np.asarray(Image.fromarray(pixels).reduce(COLOUR_STRIDE))


def opponents(colours: Array) -> Array:
    """RGB on the last axis -> differences that brighter light hardly changes, and lightness."""
    return np.asarray(np.einsum("oc,...c->...o", _OPPONENTS, np.log(colours + np.float32(_DARK))))


def cells_at(cells: Array, boxes: Array, places: Array) -> Array:
    """[boxes, places, channels]."""
    return np.asarray(cells.reshape(-1, cells.shape[2])[_indices(cells, boxes, places)])


def mean_at(cells: Array, boxes: Array, places: Array) -> Array:
    """[boxes, channels]: the mean of `cells_at`, which for a wide map would not fit in memory."""
    indices, (rows, columns, channels) = _indices(cells, boxes, places), cells.shape
    shares = np.full(indices.size, 1 / len(places), np.float32)
    starts = np.arange(len(boxes) + 1) * len(places)
    weights = csr_array((shares, indices.ravel(), starts), shape=(len(boxes), rows * columns))
    weights.sum_duplicates()
    return np.asarray(weights @ cells.reshape(-1, channels))


def _indices(cells: Array, boxes: Array, places: Array) -> Array:
    points = centres(boxes)[:, None] + places * sizes(boxes)[:, None]
    columns, rows = np.moveaxis(points.astype(int), 2, 0)
    return np.asarray(np.ravel_multi_index((rows, columns), cells.shape[:2], mode="clip"))
