"""SQLNet's density-head ablation, which says how many but not where."""

from dotcount.core.config import SqlnetConfig
from dotcount.core.examples import Examples
from dotcount.inference.encoding import FewShotModel
from dotcount.inference.engines import Engine
from dotcount.inference.few_shot import FewShotFinder
from dotcount.io.images import ImageSource, read_image


class DensityCounter:
    """Stands in for a `Counter` in evaluation, the one thing that such a model can do."""

    def __init__(self, config: SqlnetConfig, engine: Engine) -> None:
        self._model = FewShotModel(config, engine)

    def estimate(self, image: ImageSource, examples: Examples) -> float:
        """The sum of the density map, for examples of one label."""
        finder = FewShotFinder(read_image(image), self._model)
        _, maps = finder.maps(examples, examples.sought[0], scale=None)
        return float(maps["counts"].sum())
