"""Counting with CAAPN: choose a variant of the picture, run its tiles, and decode each section."""

from dataclasses import dataclass, replace
from functools import lru_cache, partial
from typing import NamedTuple

import numpy as np
from PIL import Image

from dotcount.core.examples import NEUTRAL_SENSITIVITY
from dotcount.core.geometry import Array, Size
from dotcount.core.objects import Objects
from dotcount.core.prompt import Prompt
from dotcount.core.proposals import Proposals
from dotcount.io.images import Raster
from dotcount.models.caapn.config import CELL, CaapnConfig
from dotcount.models.caapn.decoding import LABEL, decode
from dotcount.models.caapn.doubts import (
    INDISTINCT,
    TOO_DENSE,
    are_indistinct,
    is_too_dense,
    usual_edge,
)
from dotcount.models.caapn.search import VariantSearch
from dotcount.models.caapn.variants import Variant, VariedImage
from dotcount.models.engines import Engine
from dotcount.models.method import TileCache
from dotcount.models.sharpness import blur
from dotcount.models.tiling import Maps, Tile, TiledPicture

_CACHED_TILES = 12
_HEAD_SIDE = 24
"""In the network's pixels: the size against which blur is judged."""


class _Pass(NamedTuple):
    """What was found in one variant, in the picture's own pixels."""

    heads: Objects
    is_crowded: bool

    @property
    def usual(self) -> Objects:
        """The heads at the neutral sensitivity, which decide the variant."""
        return self.heads[self.heads.data["needs"] < NEUTRAL_SENSITIVITY]


@dataclass(frozen=True)
class CaapnMethod:
    """A `Method` that finds heads, and takes no examples."""

    config: CaapnConfig
    engine: Engine

    def propose(self, image: Raster, prompt: Prompt, cache: TileCache) -> Proposals:
        return self.look(image, prompt.scale, cache)[1]

    def look(
        self, image: Raster, scale: float | None, cache: TileCache, turns: int = 0
    ) -> tuple[Variant, Proposals]:
        """The best variant, and its heads. A given scale is kept, and so are `turns` with it."""
        look, counting = lru_cache(None)(partial(self._pass, image, cache)), self.config.counting
        first = Variant(scale or counting.scale_for(image.size), turns)
        places = look(first).usual.points  # Reduced far enough, any picture is sharp.
        search = VariantSearch(
            lambda variant: look(variant).usual.scores,
            partial(usual_edge, image, places, first.scale),
            image.size,
            first.scale,
            counting.sure_score,
        )
        best = look(variant := first if scale else search.best())
        is_crowded = best.is_crowded and not variant.is_sharpened  # Then blur is the cause.
        warnings = (TOO_DENSE,) * is_crowded + blur(image, places, _HEAD_SIDE / first.scale)
        is_mended = variant.turns or variant.is_sharpened or variant.scale > first.scale
        is_unsure = is_mended and not search.trusts(variant)
        if not warnings and (is_unsure or are_indistinct(image, best.usual, counting.sure_score)):
            warnings = (INDISTINCT,)
        return variant, Proposals(best.heads, image.size, (LABEL,), False, warnings)

    def describe(self, image: Raster, candidates: Objects, cache: TileCache) -> list[Array]:
        return []  # Its graph gives out no features.

    def count_map(self, image: Raster, scale: float | None, size: Size) -> Array:
        """The heads in the cell that holds each pixel of the picture, shown at `size`."""
        cache = TileCache()
        variant = self.look(image, scale, cache)[0]
        picture = self._tiled(image, variant)
        run = partial(self._run, picture, variant, cache)
        cells = picture.stitch(lambda tile: {"counts": run(tile)["counts"]})["counts"]
        turned = size[::-1] if variant.turns % 2 else size
        return np.rot90(picture.spread(cells, Image.Resampling.NEAREST, turned), -variant.turns)

    def _tiled(self, image: Raster, variant: Variant) -> TiledPicture:
        config, varied = self.config, VariedImage(image, variant)
        return TiledPicture(varied, variant.scale, config.counting, CELL, config.size_multiple)

    def _pass(self, image: Raster, cache: TileCache, variant: Variant) -> _Pass:
        """Each section's own count map says how many heads it has."""
        picture, parts, is_crowded = self._tiled(image, variant), [], False
        for section, maps in picture.sections(partial(self._run, picture, variant, cache)):
            heads = decode(maps, self.config)
            points = heads.points + picture.origin(section)
            placed = VariedImage(image, variant).turn_back(picture.to_original(points))
            heads = replace(heads, points=np.minimum(placed, np.subtract(image.size, 0.01)))
            parts.append(heads[picture.owns(section, points)])
            is_crowded |= is_too_dense(maps["counts"], self.config)
        return _Pass(Objects.concatenate(parts).surest_first(), is_crowded)

    def _run(self, picture: TiledPicture, variant: Variant, cache: TileCache, tile: Tile) -> Maps:
        key = (self.config.backbone, variant), tile  # A cascade's two networks share the cache.
        if (maps := cache.get(key)) is None:
            maps = self.engine.run("network", pixels=picture.pixels(tile))
            if len(cache) < _CACHED_TILES:
                cache[key] = maps
        return maps
