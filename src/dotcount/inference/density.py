"""SQLNet's density-head ablation, which says how many but not where."""

from dotcount.core.annotations import DEFAULT_LABEL
from dotcount.core.config import SqlnetConfig
from dotcount.core.examples import Boxes, Examples
from dotcount.inference.engines import Engine
from dotcount.inference.few_shot import FewShotFinder
from dotcount.io.images import ImageSource, read_image


class DensityCounter:
    """Stands in for a `Counter` in evaluation, the one thing that such a model can do."""

    def __init__(self, config: SqlnetConfig, engine: Engine) -> None:
        self._config, self._engine = config, engine

    def estimate(self, image: ImageSource, boxes: Boxes) -> float:
        """The sum of the density map."""
        finder = FewShotFinder(read_image(image), self._config, self._engine)
        _, maps = finder.maps(Examples.of(boxes), DEFAULT_LABEL, scale=None)
        return float(maps["counts"].sum())
