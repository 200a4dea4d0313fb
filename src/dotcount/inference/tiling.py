"""A picture at the scale that the network sees, cut into tiles and put together again.

Tiles overlap, but each cell of the grid is owned by exactly one. The owned cells are stitched
into whole maps before anything is decoded, so decoding never knows that there were tiles.
"""

from collections.abc import Callable
from dataclasses import dataclass
from itertools import pairwise, product
from math import ceil

import numpy as np
from PIL import Image

from dotcount.core.config.common import Tiling
from dotcount.core.geometry import Array, round_up

PADDING_COLOUR = (124, 116, 104)
"""ImageNet's mean, which a backbone sees as zero."""

Maps = dict[str, Array]
"""Named arrays, each [rows, columns, ...]."""


@dataclass(frozen=True)
class Span:
    """A tile's cells along one axis."""

    seen: range
    owned: range


@dataclass(frozen=True)
class Tile:
    """A rectangle of cells."""

    rows: Span
    columns: Span


def plan_spans(cells: int, tiling: Tiling, step: int = 1) -> list[Span]:
    """Cover `cells` with as few equal spans as will do, each starting at a multiple of `step`."""
    units, margin = cells // step, ceil(tiling.margin_cells / step)
    longest = max(tiling.tile_cells // step, 2 * margin + 1)
    count = max(1, ceil((units - 2 * margin) / (longest - 2 * margin)))
    length = ceil((units + 2 * margin * (count - 1)) / count)
    starts = [i * (units - length) // max(count - 1, 1) for i in range(count)]
    seams = [0, *((before + length + after) // 2 for before, after in pairwise(starts)), units]
    return [
        Span(range(start * step, (start + length) * step), range(first * step, last * step))
        for start, (first, last) in zip(starts, pairwise(seams), strict=True)
    ]


class TiledPicture:
    """A picture resized by `scale` and padded to a multiple of `multiple` pixels.

    Only one tile is resized at a time, so memory does not grow with the scale.
    """

    def __init__(
        self, image: Image.Image, scale: float, tiling: Tiling, stride: int, multiple: int
    ) -> None:
        self.image, self.stride = image, stride
        self.size = max(1, round(image.width * scale)), max(1, round(image.height * scale))
        self.factors = np.divide(self.size, image.size)
        """Along x and y: rounding the size makes them differ a little from `scale`."""
        self.columns, self.rows = (round_up(side, multiple) // stride for side in self.size)
        spans = (plan_spans(n, tiling, multiple // stride) for n in (self.rows, self.columns))
        self.tiles = [Tile(*pair) for pair in product(*spans)]

    def origin(self, tile: Tile) -> Array:
        """The x and y of a tile's top-left corner, in resized pixels."""
        return np.array([tile.columns.seen.start, tile.rows.seen.start]) * self.stride

    def owner(self, point: Array) -> Tile:
        """The tile that owns a point, given in resized pixels."""
        column, row = np.clip(point // self.stride, 0, (self.columns - 1, self.rows - 1))
        return next(
            t for t in self.tiles if int(row) in t.rows.owned and int(column) in t.columns.owned
        )

    def pixels(self, tile: Tile) -> Array:
        """uint8 [H, W, 3]."""
        extent = np.array([len(tile.columns.seen), len(tile.rows.seen)]) * self.stride
        start = self.origin(tile)
        stop = np.minimum(start + extent, self.size)
        left, top = start / self.factors
        right, bottom = np.minimum(stop / self.factors, self.image.size)
        window = self.image.resize(
            tuple(stop - start), Image.Resampling.BICUBIC, box=(left, top, right, bottom)
        )
        canvas = Image.new("RGB", tuple(extent), PADDING_COLOUR)
        canvas.paste(window)
        return np.array(canvas)

    def stitch(self, run: Callable[[Tile], Maps]) -> Maps:
        """Run every tile, and keep from each the cells that it owns."""
        whole: Maps = {}
        for tile in self.tiles:
            spans = (tile.rows, tile.columns)
            target = tuple(slice(s.owned.start, s.owned.stop) for s in spans)
            source = tuple(
                slice(s.owned.start - s.seen.start, s.owned.stop - s.seen.start) for s in spans
            )
            for name, values in run(tile).items():
                if name not in whole:
                    whole[name] = np.empty((self.rows, self.columns, *values.shape[2:]), np.float32)
                whole[name][target] = values[source]
        return whole

    def spread(self, cells: Array, resampling: Image.Resampling) -> Array:
        """A value a cell -> a value for each of the picture's own pixels."""
        covered = (0, 0, self.size[0] / self.stride, self.size[1] / self.stride)
        return np.asarray(Image.fromarray(cells).resize(self.image.size, resampling, covered))

    def to_original(self, points: Array) -> Array:
        """From resized pixels to the picture's own. Points that strayed out are brought in."""
        return np.clip(points / self.factors, 0, np.subtract(self.image.size, 0.01))
