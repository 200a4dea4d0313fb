"""The public face of a model."""

from dotcount.core.config import CaapnConfig, Config
from dotcount.core.errors import UsageError
from dotcount.core.examples import Boxes, Examples, LabelledBoxes
from dotcount.core.result import Result
from dotcount.inference.crowd import CrowdFinder
from dotcount.inference.engines import Engine
from dotcount.inference.few_shot import FewShotFinder
from dotcount.io.images import ImageSource, read_image

SCALES = (0.01, 16.0)
"""The least and the greatest scale that can be asked for."""


def check_scale(scale: float | None) -> None:
    """Refuse a scale outside `SCALES`."""
    if scale is not None and not SCALES[0] <= scale <= SCALES[1]:
        raise UsageError(
            f"the scale {scale:g} is out of range; give one from {SCALES[0]:g} to {SCALES[1]:g}"
        )


class Scene:
    """One picture, ready for any number of queries. Get one from `Counter.encode`.

    The size of the examples decides the scale at which the picture is encoded, so the first
    query at each scale does the slow part, and later ones reuse it.
    """

    def __init__(self, finder: CrowdFinder | FewShotFinder) -> None:
        self._finder = finder

    def count(
        self,
        boxes: LabelledBoxes | None = None,
        *,
        not_boxes: Boxes | None = None,
        scale: float | None = None,
    ) -> Result:
        """Count in this picture. The arguments are those of `Counter.count`."""
        check_scale(scale)
        return self._finder.find(Examples.of(boxes, not_boxes), scale)


class Counter:
    """A loaded model. Get one from `dotcount.load`. Threads can share it."""

    def __init__(self, config: Config, engine: Engine) -> None:
        self._config, self._engine = config, engine

    @property
    def takes_examples(self) -> bool:
        """Whether this model counts what it is shown, as against heads."""
        return not isinstance(self._config, CaapnConfig)

    def count(
        self,
        image: ImageSource,
        boxes: LabelledBoxes | None = None,
        *,
        not_boxes: Boxes | None = None,
        scale: float | None = None,
    ) -> Result:
        """Find the objects in a picture.

        Args:
            image: A path, a file's bytes, a PIL image or an array.
            boxes: Examples as (x1, y1, x2, y2), or a dict with such a list for each label.
                A crowd model takes none.
            not_boxes: Examples of what must not be counted.
            scale: Resize the picture by this factor, instead of the one that the model would
                choose. Results are in the original's pixels either way.
        """
        return self.encode(image).count(boxes, not_boxes=not_boxes, scale=scale)

    def encode(self, image: ImageSource) -> Scene:
        """Open a picture for several queries that share the slow part."""
        picture = read_image(image)
        if isinstance(self._config, CaapnConfig):
            return Scene(CrowdFinder(picture, self._config, self._engine))
        return Scene(FewShotFinder(picture, self._config, self._engine))
