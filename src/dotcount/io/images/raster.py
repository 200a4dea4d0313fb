"""A picture's pixels, whether they are in memory or are made a window at a time."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from itertools import product
from math import sqrt
from typing import Protocol

import numpy as np
from PIL import Image

from dotcount.core.geometry import Size, clip_boxes

Box = tuple[float, float, float, float]
Window = tuple[int, int, int, int]
"""A box of whole pixels, inside the picture."""

BLOCK = 2048
"""Work on a whole picture goes in squares of this side, so that it is never all copied."""

_FILTER_REACH = 3
"""In output pixels. That of Lanczos, which is the widest of Pillow's usual filters."""
_OVERVIEW_PIXELS = 4e6


class Raster(Protocol):
    """What counting needs of an RGB picture. A PIL image is one."""

    @property
    def size(self) -> Size: ...

    @property
    def width(self) -> int: ...

    @property
    def height(self) -> int: ...

    def resize(
        self, size: Size, resample: int | None = None, box: Box | None = None
    ) -> Image.Image: ...


@dataclass(frozen=True)
class WindowedImage:
    """A `Raster` that may be larger than memory."""

    size: Size
    read: Callable[[Window], Image.Image] = field(repr=False)

    @property
    def width(self) -> int:
        return self.size[0]

    @property
    def height(self) -> int:
        return self.size[1]

    def resize(
        self, size: Size, resample: int | None = None, box: Box | None = None
    ) -> Image.Image:
        """As PIL's. However large `box` is, about one block of it is in memory at a time."""
        corner, end = np.reshape(box or (0, 0, *self.size), (2, 2))
        step = (end - corner) / size
        is_crop = (step == 1).all() and not (corner % 1).any()
        reach = 0 if is_crop else _FILTER_REACH * np.maximum(step, 1)

        def resized(part: Window) -> Image.Image:
            start, stop = np.minimum(corner + np.reshape(part, (2, 2)) * step, end)
            grown = np.concatenate([np.floor(start - reach), np.ceil(stop + reach)])
            window = clip_boxes(grown, self.size).astype(int)
            pixels = self.read(tuple(window.tolist()))
            if is_crop:
                return pixels
            inner = np.concatenate([start - window[:2], stop - window[:2]])
            return pixels.resize(_size_of(part), resample, tuple(inner))

        return assemble(size, resized, side=max(1, int(BLOCK / max(*step, 1))))


def blocks(size: Size, side: int | None = None) -> Iterator[Window]:
    """Squares that cover a picture, row by row."""
    (width, height), side = size, side or BLOCK
    for y, x in product(range(0, height, side), range(0, width, side)):
        yield x, y, min(x + side, width), min(y + side, height)


def assemble(
    size: Size, read: Callable[[Window], Image.Image], side: int | None = None
) -> Image.Image:
    """A whole picture, from its blocks."""
    parts = list(blocks(size, side))
    if len(parts) == 1:
        return read(parts[0])
    canvas = Image.new("RGB", size)
    for part in parts:
        canvas.paste(read(part), part[:2])
    return canvas


def in_memory(image: Raster) -> Image.Image:
    """Every pixel. A PIL image is not copied."""
    return image if isinstance(image, Image.Image) else image.resize(image.size)


def resize_in_blocks(image: Raster, size: Size) -> Image.Image:
    """Pillow's own resizing holds a third picture between its two passes."""
    if isinstance(image, Image.Image):
        return WindowedImage(image.size, image.crop).resize(size)
    return image.resize(size)


def overview(image: Raster) -> Image.Image:
    """A picture that is in memory as it is, and an even sample of the pixels of any other.

    Averaging would dim small bright objects, and make a fluorescence mosaic look black.
    """
    if isinstance(image, Image.Image):
        return image
    factor = min(1, sqrt(_OVERVIEW_PIXELS / (image.width * image.height)))
    return image.resize(scaled(image.size, factor), Image.Resampling.NEAREST)


def scaled(size: Size, factor: float) -> Size:
    """In whole pixels, and never none."""
    return max(1, round(size[0] * factor)), max(1, round(size[1] * factor))


def _size_of(window: Window) -> Size:
    return window[2] - window[0], window[3] - window[1]
