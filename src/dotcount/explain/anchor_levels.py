"""CAAPN's count map, and the level of anchors that it chose for each cell."""

from PIL import Image

from dotcount.core.config import CaapnConfig
from dotcount.core.levels import choose_levels
from dotcount.inference.crowd import CrowdFinder
from dotcount.inference.engines import Engine
from dotcount.io.heatmaps import class_panel, heat_panel


def level_panels(
    image: Image.Image, config: CaapnConfig, engine: Engine, scale: float | None
) -> list[Image.Image]:
    """The count map, then the levels."""
    picture, maps = CrowdFinder(image, config, engine).maps(scale)
    counts = picture.spread(maps["counts"], Image.Resampling.NEAREST)
    names = [f"Anchors a cell: {anchors}" for anchors in config.network.anchors]
    return [
        heat_panel(image, counts, f"Heads a cell: 0 to {counts.max():.1f}"),
        class_panel(image, choose_levels(counts, config.network), names),
    ]
