"""Bringing values of any depth to 8 bits."""

from collections.abc import Iterator
from functools import reduce

import numpy as np

from dotcount.core.geometry import Array

_FULL_SCALES = (1, 2**8, 2**10, 2**12, 2**14, 2**16, 2**32)
_BAND_PIXELS = 2**20
"""The work goes a band of rows at a time, so that a mosaic is never copied as floats."""


def to_bytes(values: Array, shown: Array | None = None) -> Array:
    """[H, W, channels] -> uint8, with one range for all channels, so that hues are kept.

    Only pixels that are `shown` [H, W] have a say in that range.
    """
    if values.dtype == np.uint8:
        return values
    return _scale(values, *choose_range(values, shown))


def opacity_to_bytes(alpha: Array) -> Array:
    """[H, W] -> uint8. Opacity is never stretched."""
    if alpha.dtype == np.uint8:
        return alpha
    return _scale(alpha, 0, _full_scale(float(np.nan_to_num(alpha).max())))


def choose_range(values: Array, shown: Array | None = None) -> tuple[float, float]:
    """The values that become black and white.

    A picture that makes good use of 0 to 1, or of a camera's 8 to 16 bits, keeps that range.
    One that would look dark or flat in it is stretched from its darkest to its brightest.
    """
    low, high = _extremes(values, shown, patch=2)
    if low >= high:
        low, high = _extremes(values, shown, patch=1)
    full = _full_scale(high)
    is_well_exposed = low >= 0 and full / 2 <= high <= full and high - low >= full / 8
    return (0, full) if is_well_exposed or low >= high else (low, high)


def _full_scale(highest: float) -> int:
    return next((full for full in _FULL_SCALES if highest <= full), _FULL_SCALES[-1])


def _extremes(values: Array, shown: Array | None, patch: int) -> tuple[float, float]:
    """The least and greatest value that a whole square reaches, so a hot pixel has no say."""
    low, high = np.inf, -np.inf
    for rows in _bands(values):
        band = values[rows].astype(float)
        band[~np.isfinite(band)] = np.nan
        if shown is not None:
            band[~shown[rows]] = np.nan
        height, width = (side - patch + 1 for side in band.shape[:2])
        corners = [band[y : y + height, x : x + width] for y, x in np.ndindex(patch, patch)]
        low = np.fmin.reduce(reduce(np.maximum, corners), axis=None, initial=low)
        high = np.fmax.reduce(reduce(np.minimum, corners), axis=None, initial=high)
    return float(low), float(high)


def _scale(values: Array, low: float, high: float) -> Array:
    scaled = np.empty(values.shape, np.uint8)
    for rows in _bands(values):
        band = np.clip(values[rows].astype(float), low, high)
        scaled[rows] = np.minimum(np.nan_to_num((band - low) * (256 / (high - low))), 255)
    return scaled


def _bands(values: Array) -> Iterator[slice]:
    rows = max(2, _BAND_PIXELS // values.shape[1])
    return (slice(start, start + rows) for start in range(0, len(values), rows))
