"""Counting with CAAPN: the count map says how many, and the proposals say where."""

from functools import partial
from typing import NamedTuple

import numpy as np
from scipy.special import expit

from dotcount.core.config import CaapnConfig
from dotcount.core.config.caapn import CELL
from dotcount.core.geometry import Array, Size, cell_corners
from dotcount.core.levels import anchor_mask
from dotcount.core.result import Result
from dotcount.core.saved_examples import NEUTRAL_SENSITIVITY
from dotcount.inference.doubts import blur, crowding
from dotcount.inference.engines import Engine
from dotcount.inference.merging import Detections, merge
from dotcount.inference.scales import reductions
from dotcount.inference.support import supported_scores
from dotcount.inference.tiling import Maps, Tile, TiledPicture
from dotcount.io.images import Raster

LABEL = "person"
LEEWAY = 4
"""What a whole unit of sensitivity multiplies the count by."""

_CACHED_TILES = 6
_HEAD_SIDE = 24
"""In the network's pixels: the size against which blur is judged."""
_FOCAL_POWER = 2
"""The focal loss lifts low scores, so their squares add up better than they do."""


def select_heads(
    maps: Maps, config: CaapnConfig, sensitivity: float = NEUTRAL_SENSITIVITY
) -> tuple[Array, Array]:
    """The points and scores of the proposals that count, surest first.

    The sensitivity scales the number that is wanted, from half to twice the count map's.
    """
    counts, leeway = maps["counts"], LEEWAY ** (sensitivity - NEUTRAL_SENSITIVITY)
    scores = np.where(anchor_mask(counts, config.network), expit(maps["logits"]), -1)
    eligible = scores >= config.counting.min_score
    if config.counting.selection == "paper":
        rank_in_cell = np.argsort(np.argsort(-scores, axis=-1), axis=-1)
        eligible &= rank_in_cell < np.round(leeway * counts)[..., None]
        wanted = None
    else:
        wanted = round(leeway * counts.sum(dtype=float))
    rows, columns = counts.shape
    points = maps["offsets"] + cell_corners(rows, columns, CELL)[:, :, None]
    spacing = np.minimum(CELL / np.sqrt(np.maximum(counts, 1e-6)), config.counting.widest_spacing)
    extents = np.broadcast_to(spacing[..., None, None], points.shape)
    found = Detections(points, extents, scores)[eligible]
    found = merge(found, config.counting.merge_radius, _FOCAL_POWER)
    points, scores = found.points, found.scores
    if config.counting.support:
        scores = supported_scores(points, scores, maps["parts"], config.counting.support)
    surest = np.argsort(-scores, kind="stable")[:wanted]
    return points[surest], scores[surest]


class _Heads(NamedTuple):
    """What was found at one scale."""

    picture: TiledPicture
    points: Array
    """In the picture's own pixels, surest first."""
    scores: Array
    usual_scores: Array
    """Those at the neutral sensitivity, which decide the scale and whether anyone is there."""
    warnings: set[str]


class CrowdFinder:
    """Finds the heads in one picture, and keeps the outputs of its first few tiles."""

    def __init__(self, image: Raster, config: CaapnConfig, engine: Engine) -> None:
        self._image, self._config, self._engine = image, config, engine
        self._cache: dict[tuple[Size, Tile], Maps] = {}

    def count_map(self, scale: float | None) -> tuple[TiledPicture, Array]:
        """The picture as the network sees it, and the heads in each of its cells."""
        picture = self._at_scales(scale, NEUTRAL_SENSITIVITY)[0].picture
        maps = picture.stitch(lambda tile: {"counts": self._run(picture, tile)["counts"]})
        return picture, maps["counts"]

    def find(self, scale: float | None, sensitivity: float) -> Result:
        """The heads, surest first."""
        best, usual = self._at_scales(scale, sensitivity)
        # Reduced far enough, any picture is sharp.
        blurred = blur(self._image, usual.points, _HEAD_SIDE / usual.picture.factors.mean())
        labels, warnings = np.full(len(best.points), LABEL), (*sorted({*best.warnings, *blurred}),)
        heads = Result(
            best.points, best.scores, None, labels, *self._image.size, (LABEL,), warnings
        )
        present = best.usual_scores.max(initial=0) >= self._config.counting.presence_score
        return heads if present else heads[:0]

    def _at_scales(self, scale: float | None, sensitivity: float) -> tuple[_Heads, _Heads]:
        """The heads at the best scale, and at the usual one.

        A head that is too large gets doubtful points, or none. Reduced, it gets a sure one.
        """
        counting = self._config.counting
        usual = scale or counting.scale_for(self._image.size)
        first, sure = self._at_scale(usual, sensitivity), counting.sure_score
        if scale or (first.usual_scores.mean() if len(first.usual_scores) else 0) >= sure:
            return first, first
        others = (self._at_scale(s, sensitivity) for s in reductions(usual, self._image.size))
        best = max([first, *others], key=lambda h: np.maximum(h.usual_scores - sure, 0).sum())
        return best, first

    def _at_scale(self, scale: float, sensitivity: float) -> _Heads:
        """Each section's own count map says how many heads it has."""
        config, parts, usual, warnings = self._config, [], [], set[str]()
        picture = TiledPicture(self._image, scale, config.counting, CELL, config.size_multiple)
        for section, maps in picture.sections(partial(self._run, picture)):
            heads = {}
            for each in {sensitivity, NEUTRAL_SENSITIVITY}:
                points, scores = select_heads(maps, config, each)
                points = points + picture.origin(section)
                owned = picture.owns(section, points)
                heads[each] = points[owned], scores[owned]
            parts.append(heads[sensitivity])
            usual.append(heads[NEUTRAL_SENSITIVITY][1])
            warnings.update(crowding(maps["counts"], config))
        points, scores = map(np.concatenate, zip(*parts, strict=True))
        order = np.argsort(-scores, kind="stable")
        points = picture.to_original(points[order])
        return _Heads(picture, points, scores[order], np.concatenate(usual), warnings)

    def _run(self, picture: TiledPicture, tile: Tile) -> Maps:
        if (maps := self._cache.get((picture.size, tile))) is None:
            maps = self._engine.run("network", pixels=picture.pixels(tile))
            if len(self._cache) < _CACHED_TILES:
                self._cache[picture.size, tile] = maps
        return maps
