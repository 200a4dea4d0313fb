"""True points as maps of counts."""

import numpy as np
from scipy.ndimage import gaussian_filter

from dotcount.core.geometry import Array


def point_map(points: Array, rows: int, columns: int, side: int) -> Array:
    """The number of points in each cell of `side` pixels."""
    extent = [(0, rows * side), (0, columns * side)]
    counts, _, _ = np.histogram2d(points[:, 1], points[:, 0], (rows, columns), extent)
    return counts.astype(np.float32)


def density_map(points: Array, rows: int, columns: int, side: int, sigma: float) -> Array:
    """As `point_map`, with each point spread by a Gaussian of `sigma` pixels. The sum is kept."""
    pixels = gaussian_filter(point_map(points, rows * side, columns * side, 1), sigma)
    return pixels.reshape(rows, side, columns, side).sum(axis=(1, 3))
