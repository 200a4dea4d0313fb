"""Bringing values of any depth to 8 bits, by one rule for the whole picture."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import reduce
from typing import Self

import numpy as np

from dotcount.core.geometry import Array, Size
from dotcount.io.images.raster import Window, blocks

_FULL_SCALES = (1, 2**8, 2**10, 2**12, 2**14, 2**16, 2**32)

Samples = tuple[Array, Array | None]
"""Values [H, W, channels], and their opacity [H, W] if they have any."""
SampleReader = Callable[[Window], Samples]

FIRST_PIXEL = (0, 0, 1, 1)
"""Reading it tells a picture's types and channels."""


@dataclass(frozen=True)
class Levels:
    """The values that become black, white and opaque. All channels share them, to keep hues."""

    black: float = 0
    white: float = 1
    opaque: float = 1

    @classmethod
    def of(cls, read: SampleReader, size: Size) -> Self:
        """Look through a picture, unless it has 8 bits already. What is hidden has no say.

        A picture that makes good use of 0 to 1, or of a camera's 8 to 16 bits, keeps that range.
        One that would look dark or flat in it is stretched from its darkest to its brightest.
        """
        values, alpha = read(FIRST_PIXEL)
        if values.dtype == np.uint8 and (alpha is None or alpha.dtype in (np.uint8, bool)):
            return cls()
        low, high, most_opaque = _survey(read, size, patch=2)
        if low >= high:
            low, high, _ = _survey(read, size, patch=1)
        full = _full_scale(high)
        is_well_exposed = low >= 0 and full / 2 <= high <= full and high - low >= full / 8
        black, white = (0, full) if is_well_exposed or low >= high else (low, high)
        return cls(black, white, _full_scale(most_opaque))

    def to_bytes(self, values: Array) -> Array:
        return _scale(values, self.black, self.white)

    def opacity_to_bytes(self, alpha: Array) -> Array:
        """Opacity is never stretched."""
        return _scale(alpha, 0, self.opaque)


def _full_scale(highest: float) -> int:
    return next((full for full in _FULL_SCALES if highest <= full), _FULL_SCALES[-1])


def _survey(read: SampleReader, size: Size, patch: int) -> tuple[float, float, float]:
    """The extremes that a whole square reaches, so a hot pixel has no say, and the top opacity."""
    low, high, most_opaque = np.inf, -np.inf, 0.0
    for left, top, right, bottom in blocks(size):
        # Blocks overlap, or a square that lies across two would be missed.
        values, alpha = read((max(left - patch + 1, 0), max(top - patch + 1, 0), right, bottom))
        usable = np.isfinite(values)
        if alpha is not None:
            usable &= alpha[..., None] > 0
            most_opaque = max(most_opaque, float(np.nan_to_num(alpha).max()))
        counted = reduce(np.logical_and, _corners(usable, patch))
        if counted.any():
            chosen = ... if counted.all() else counted
            low = min(low, float(reduce(np.maximum, _corners(values, patch))[chosen].min()))
            high = max(high, float(reduce(np.minimum, _corners(values, patch))[chosen].max()))
    return low, high, most_opaque


def _corners(values: Array, patch: int) -> Iterator[Array]:
    height, width = (side - patch + 1 for side in values.shape[:2])
    return (values[y : y + height, x : x + width] for y, x in np.ndindex(patch, patch))


def _scale(values: Array, low: float, high: float) -> Array:
    if values.dtype == np.uint8:
        return values
    if values.dtype == np.uint16 and values.size > 2**16:  # A table is several times as fast.
        return _scale(np.arange(2**16), low, high)[values]
    levels = values.astype(float)
    np.clip(levels, low, high, out=levels)
    levels -= low
    levels *= 256 / (high - low)
    return np.minimum(np.fmax(levels, 0, out=levels), 255, out=levels).astype(np.uint8)
