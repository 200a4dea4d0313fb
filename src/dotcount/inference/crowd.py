"""Counting with CAAPN: the count map says how many, and the proposals say where."""

import numpy as np
from PIL import Image
from scipy.special import expit

from dotcount.core.config import CaapnConfig
from dotcount.core.config.caapn import CELL
from dotcount.core.geometry import Array, cell_corners
from dotcount.core.levels import anchor_mask
from dotcount.core.result import Result
from dotcount.core.saved_examples import NEUTRAL_SENSITIVITY
from dotcount.inference.doubts import crowding
from dotcount.inference.engines import Engine
from dotcount.inference.merging import Detections, merge
from dotcount.inference.tiling import Maps, TiledPicture

LABEL = "person"

_FOCAL_POWER = 2
"""The focal loss lifts low scores, so their squares add up better than they do."""


def select_heads(
    maps: Maps, config: CaapnConfig, sensitivity: float = NEUTRAL_SENSITIVITY
) -> tuple[Array, Array]:
    """The points and scores of the proposals that count, surest first.

    The sensitivity scales the number that is wanted, from half to twice the count map's.
    """
    counts, leeway = maps["counts"], 4 ** (sensitivity - NEUTRAL_SENSITIVITY)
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
    found = found[np.argsort(-found.scores, kind="stable")[:wanted]]
    return found.points, found.scores


class CrowdFinder:
    """Finds the heads in one picture."""

    def __init__(self, image: Image.Image, config: CaapnConfig, engine: Engine) -> None:
        self._image, self._config, self._engine = image, config, engine

    def maps(self, scale: float | None) -> tuple[TiledPicture, Maps]:
        """The picture as the network sees it, and the network's stitched outputs."""
        counting, multiple = self._config.counting, self._config.size_multiple
        scale = scale or counting.scale_for(self._image.size)
        picture = TiledPicture(self._image, scale, counting, CELL, multiple)
        run = self._engine.run
        return picture, picture.stitch(lambda tile: run("network", pixels=picture.pixels(tile)))

    def find(self, scale: float | None, sensitivity: float) -> Result:
        picture, maps = self.maps(scale)
        points, scores = select_heads(maps, self._config, sensitivity)
        labels, warnings = np.full(len(points), LABEL), crowding(maps["counts"], self._config)
        return Result(
            picture.to_original(points), scores, None, labels, *self._image.size, (LABEL,), warnings
        )
