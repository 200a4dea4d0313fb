"""SQLNet's slow half: the features of a picture's tiles, and of the examples in them."""

from collections.abc import Iterator
from functools import lru_cache, partial

import numpy as np

from dotcount.core.config import SqlnetConfig
from dotcount.core.geometry import Array, Size, centres, sizes
from dotcount.core.pooling import pooling_weights
from dotcount.core.saved_examples import MOST_CROPS, Crop
from dotcount.inference.engines import Engine
from dotcount.inference.tiling import Maps, Tile, TiledPicture
from dotcount.io.images import Raster, read_image

_CACHED_TILES = 24


class EncodedPicture:
    """One picture at any scale. Each tile is encoded when it is first needed, and then kept."""

    def __init__(self, image: Raster, config: SqlnetConfig, engine: Engine) -> None:
        self._engine, stride = engine, config.network.stride
        self._cache: dict[tuple[Size, Tile], Maps] = {}
        self.at_scale = partial(
            TiledPicture, image, tiling=config.counting, stride=stride, multiple=stride
        )

    def features(self, picture: TiledPicture, tile: Tile) -> Maps:
        """A tile displaces only one of another scale, or a long scan would displace them all."""
        if (maps := self._cache.get((picture.size, tile))) is None:
            maps = self._engine.run("encoder", pixels=picture.pixels(tile))
            others = [key for key in list(self._cache) if key[0] != picture.size]
            if others and len(self._cache) >= _CACHED_TILES:
                self._cache.pop(others[0], None)
            if len(self._cache) < _CACHED_TILES:
                self._cache[picture.size, tile] = maps
        return maps

    def example(self, picture: TiledPicture, box: Array) -> tuple[Array, Array]:
        """The pooled features of a box in the picture's own pixels, and its size at this scale."""
        box = box * np.tile(picture.factors, 2)
        tile = picture.owner(centres(box))
        local = box - np.tile(picture.origin(tile), 2)
        return pool_examples(self.features(picture, tile), local[None])[0], sizes(box)


class FewShotModel:
    """A network, with the features of the saved examples that it has met."""

    def __init__(self, config: SqlnetConfig, engine: Engine) -> None:
        self.config, self.engine = config, engine
        self.example = lru_cache(MOST_CROPS)(partial(_saved_example, config, engine))
        """As `EncodedPicture.example`, for a crop and a scale of the picture that it came from."""


def _saved_example(
    config: SqlnetConfig, engine: Engine, crop: Crop, scale: float
) -> tuple[Array, Array]:
    image, window = read_image(crop.jpeg), np.array(crop.window)
    reduction = image.size / sizes(window)
    encoded = EncodedPicture(image, config, engine)
    box = (crop.box - np.tile(window[:2], 2)) * np.tile(reduction, 2)
    return encoded.example(encoded.at_scale(scale / reduction.max()), box)


def pool_examples(encoded: Maps, boxes: Array) -> Array:
    """[boxes, REGIONS, channels of all levels], from the encoder's outputs."""
    pooled = []
    for stride, level in _levels(encoded):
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
    *_, (_, on_grid) = _levels(encoded)
    return {"queries": encoded["queries"], "features": on_grid}


def _levels(encoded: Maps) -> Iterator[tuple[int, Array]]:
    for name, level in encoded.items():
        if name.startswith("features_"):
            yield int(name.removeprefix("features_")), level
