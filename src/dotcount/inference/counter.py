"""The public face of a model."""

from numbers import Real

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


def check_request(config: Config, examples: Examples, scale: float | None) -> None:
    """Refuse a query that the model cannot answer for any picture."""
    if isinstance(config, CaapnConfig):
        if len(examples):
            raise UsageError(
                "a crowd model finds heads and takes no example boxes; "
                "leave them out, or use --model objects"
            )
    elif not examples.sought:
        raise UsageError(
            "this model needs an example of what to count; give a box round one with "
            "--box x1,y1,x2,y2 (boxes= in Python), or count people with --model crowd"
        )
    if scale is not None and not (isinstance(scale, Real) and SCALES[0] <= scale <= SCALES[1]):
        raise UsageError(
            f"the scale {scale!r} is out of range; "
            f"give a number from {SCALES[0]:g} to {SCALES[1]:g}"
        )


class Scene:
    """One picture, ready for any number of queries. Get one from `Counter.encode`.

    The size of the examples decides the scale at which the picture is encoded, so the first
    query at each scale does the slow part, and later ones reuse it. To bound memory, it
    keeps about ten megapixels. A crowd model has only one query, and keeps nothing.
    """

    def __init__(self, image: ImageSource, config: Config, engine: Engine) -> None:
        picture, self._config = read_image(image), config
        self._finder = (
            CrowdFinder(picture, config, engine)
            if isinstance(config, CaapnConfig)
            else FewShotFinder(picture, config, engine)
        )

    def count(
        self,
        boxes: LabelledBoxes | None = None,
        *,
        not_boxes: Boxes | None = None,
        scale: float | None = None,
    ) -> Result:
        """Count in this picture. The arguments are those of `Counter.count`."""
        examples = Examples.of(boxes, not_boxes)
        check_request(self._config, examples, scale)
        if isinstance(self._finder, CrowdFinder):
            return self._finder.find(scale)
        return self._finder.find(examples, scale)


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
        return Scene(image, self._config, self._engine)
