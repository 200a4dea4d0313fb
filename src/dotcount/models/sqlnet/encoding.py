"""SQLNet's slow half: the features of a picture's tiles, and of the examples in them."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from dotcount.core.examples import Crop
from dotcount.core.geometry import Array, boxes_around, centres, sizes
from dotcount.io.crops import open_crop
from dotcount.io.images import Raster
from dotcount.models.engines import Engine
from dotcount.models.method import TileCache
from dotcount.models.sqlnet.config import SqlnetConfig
from dotcount.models.sqlnet.descriptors import describe_boxes
from dotcount.models.sqlnet.pooling import pooling_weights
from dotcount.models.sqlnet.sampling import colour_map
from dotcount.models.sqlnet.traits import describe
from dotcount.models.tiling import Maps, Tile, TiledPicture

CACHED_CELLS = 55_000
"""Their features take 330 MB."""


class EncodedExample(NamedTuple):
    """One box, as the network saw it."""

    pooled: Array
    size: Array
    descriptor: Array


@dataclass(frozen=True, eq=False)
class Section:
    """The stitched features of a part of a picture. Its boxes are in the picture's own pixels."""

    picture: TiledPicture
    cells: Tile
    maps: Maps
    config: SqlnetConfig

    def example(self, box: Array) -> EncodedExample:
        local = self._local(box[None])
        pooled = pool_examples(self.maps, local)
        return EncodedExample(pooled[0], sizes(local)[0], self.descriptors(box[None])[0])

    def descriptors(self, boxes: Array) -> Array:
        return describe_boxes(self._local(boxes), levels(self.maps), self.maps["colours"])

    def traits(self, boxes: Array) -> list[Array]:
        *_, (stride, on_grid) = levels(self.maps)
        return describe(self._local(boxes), self.maps["colours"], on_grid, stride)

    def owns(self, points: Array) -> Array:
        """Which points are this section's, and not a neighbour's."""
        return self.picture.owns(self.cells, points * self.picture.factors)

    def _local(self, boxes: Array) -> Array:
        factors, origin = self.picture.factors, self.picture.origin(self.cells)
        return boxes * np.tile(factors, 2) - np.tile(origin, 2)


class EncodedPicture:
    """One picture at one scale. Each tile is encoded when it is first needed, and then kept.

    The head runs on the stitched features, so it never sees the edge of a tile.
    """

    def __init__(
        self, image: Raster, scale: float, config: SqlnetConfig, engine: Engine, cache: TileCache
    ) -> None:
        stride = config.network.stride
        self.picture = TiledPicture(image, scale, config.counting, stride, multiple=stride)
        self._config, self._engine, self._cache = config, engine, cache

    def sections(self) -> Iterator[Section]:
        """Parts that cover the picture, each small enough to hold in memory."""
        for cells, maps in self.picture.sections(self._features):
            yield Section(self.picture, cells, maps, self._config)

    def part(self, box: Array) -> Section:
        """What lies under a box in the picture's own pixels."""
        cells = self.picture.covering(box * np.tile(self.picture.factors, 2))
        return Section(
            self.picture, cells, self.picture.stitch(self._features, cells), self._config
        )

    def example(self, box: Array) -> EncodedExample:
        return self.part(boxes_around(centres(box), 2 * sizes(box))).example(box)

    def _features(self, tile: Tile) -> Maps:
        """A tile displaces only those of another scale, or a long scan would displace them all."""
        size, cache = self.picture.size, self._cache
        if (maps := cache.get((size, tile))) is None:
            pixels = self.picture.pixels(tile)
            maps = self._engine.run("encoder", pixels=pixels) | {"colours": colour_map(pixels)}
            keys = list(cache)
            excess = tile.area + sum(kept.area for _, kept in keys) - CACHED_CELLS
            for key in keys:
                if excess > 0 and key[0] != size:
                    cache.pop(key, None)
                    excess -= key[1].area
            if excess <= 0:
                cache[size, tile] = maps
        return maps


def encode_crop(config: SqlnetConfig, engine: Engine, crop: Crop, scale: float) -> EncodedExample:
    """As `EncodedPicture.example`, for a crop and a scale of the picture that it came from."""
    image, box = open_crop(crop)
    reduction = image.size / sizes(np.array(crop.window))
    return EncodedPicture(image, scale / reduction.max(), config, engine, {}).example(box)


def pool_examples(encoded: Maps, boxes: Array) -> Array:
    """[boxes, REGIONS, channels of all levels], from the encoder's outputs."""
    pooled = []
    for stride, level in levels(encoded):
        rows, columns, channels = level.shape
        weights = pooling_weights(boxes, rows, columns, stride)
        # A box covers few cells. Without BLAS, no idle threads compete with the engine's.
        used = weights.any(axis=(0, 1))
        pooled.append(
            np.einsum("brm,mc->brc", weights[..., used], level.reshape(-1, channels)[used])
        )
    return np.concatenate(pooled, axis=2)


def head_inputs(encoded: Maps) -> Maps:
    """The outputs of the encoder that the head takes."""
    *_, (_, on_grid) = levels(encoded)
    details = {"details": encoded["details"]} if "details" in encoded else {}
    return {"queries": encoded["queries"], "features": on_grid} | details


def levels(encoded: Maps) -> list[tuple[int, Array]]:
    """Each level with its stride, in the order in which the head takes their channels."""
    names = (name for name in encoded if name.startswith("features_"))
    maps = [(int(name.removeprefix("features_")), encoded[name]) for name in names]
    details = [(maps[-1][0] // 2, encoded["details"])] if "details" in encoded else []
    return details + maps
