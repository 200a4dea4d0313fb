"""Counting with SQLNet: scale the picture to the examples, encode it once, query it by label."""

from collections.abc import Iterator
from functools import partial

import numpy as np
from PIL import Image

from dotcount.core.config import SqlnetConfig
from dotcount.core.config.sqlnet import SqlnetCounting
from dotcount.core.examples import Examples
from dotcount.core.geometry import Array, Size, boxes_around, centres, clip_boxes, sides, sizes
from dotcount.core.pooling import pooling_weights
from dotcount.core.result import Result
from dotcount.inference.engines import Engine
from dotcount.inference.merging import Detections, decode, find_leaders
from dotcount.inference.tiling import Maps, Tile, TiledPicture

MAX_ENLARGEMENT = 4.0
"""Enlarging further adds time and no detail."""

_CACHED_TILES = 24
_SAME_OBJECT = 0.3
"""Detections of two labels coincide within this share of their size."""


def choose_scale(boxes: Array, size: Size, counting: SqlnetCounting) -> float:
    """The factor that brings the examples to the size that the network knows.

    It is a power of the root of 2, so that a further example seldom calls for a new encoding.
    """
    if counting.height:
        return counting.height / size[1]
    half_octaves = np.round(2 * np.log2(counting.example_side / np.median(sides(boxes))))
    return min(float(2 ** (half_octaves / 2)), MAX_ENLARGEMENT)


class FewShotFinder:
    """Finds whatever it is shown in one picture, and keeps its encoded tiles."""

    def __init__(self, image: Image.Image, config: SqlnetConfig, engine: Engine) -> None:
        self._size, self._config, self._engine = image.size, config, engine
        self._cache: dict[tuple[Size, Tile], Maps] = {}
        stride = config.network.stride
        self._at_scale = partial(
            TiledPicture, image, tiling=config.counting, stride=stride, multiple=stride
        )

    def find(self, examples: Examples, scale: float | None) -> Result:
        each = [self._find_label(examples, label, scale) for label in examples.sought]
        found = Detections(
            *(
                np.concatenate([getattr(d, n) for d in each])
                for n in ("points", "extents", "scores")
            )
        )
        labels = np.repeat(examples.sought, [len(d.scores) for d in each])
        order = np.argsort(-found.scores, kind="stable")
        if len(each) > 1 and len(order):
            order = order[labels[find_leaders(found, _SAME_OBJECT)[order]] == labels[order]]
        found = found[order]
        boxes = clip_boxes(boxes_around(found.points, found.extents), self._size)
        return Result(
            found.points, found.scores, boxes, labels[order], *self._size, examples.sought
        )

    def maps(
        self, examples: Examples, label: str, scale: float | None
    ) -> tuple[TiledPicture, Maps]:
        """The picture as the network sees it, and the head's stitched outputs for one label.

        Every example of another label serves as a counter-example.
        """
        examples = examples.within(self._size)
        counting, wanted = self._config.counting, examples.labels == label
        picture = self._at_scale(
            scale or choose_scale(examples.boxes[wanted], self._size, counting)
        )
        boxes = examples.boxes * np.tile(picture.factors, 2)
        query = {
            "examples": np.stack([self._pool(picture, box) for box in boxes]),
            "sizes": sizes(boxes).astype(np.float32),
            "signs": np.where(wanted, 1, -1).astype(np.float32),
        }
        return picture, picture.stitch(
            lambda tile: self._engine.run(
                "head", **head_inputs(self._encoded(picture, tile)), **query
            )
        )

    def _find_label(self, examples: Examples, label: str, scale: float | None) -> Detections:
        picture, maps = self.maps(examples, label, scale)
        found = decode(maps, picture.stride, self._config.counting)
        return Detections(
            picture.to_original(found.points), found.extents / picture.factors, found.scores
        )

    def _pool(self, picture: TiledPicture, box: Array) -> Array:
        tile = picture.owner(centres(box))
        local = box - np.tile(picture.origin(tile), 2)
        return pool_examples(self._encoded(picture, tile), local[None])[0]

    def _encoded(self, picture: TiledPicture, tile: Tile) -> Maps:
        """A tile displaces only one of another scale, or a long scan would displace them all."""
        if (maps := self._cache.get((picture.size, tile))) is None:
            maps = self._engine.run("encoder", pixels=picture.pixels(tile))
            others = [key for key in list(self._cache) if key[0] != picture.size]
            if others and len(self._cache) >= _CACHED_TILES:
                self._cache.pop(others[0], None)
            if len(self._cache) < _CACHED_TILES:
                self._cache[picture.size, tile] = maps
        return maps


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
