"""The public face of a model."""

import os
from collections.abc import Generator, Iterable, Sequence
from pathlib import Path

from dotcount.core.error_model import ErrorModel
from dotcount.core.errors import UsageError
from dotcount.core.examples import Examples
from dotcount.core.measuring import Measuring
from dotcount.core.prompt import Boxes, LabelledBoxes, Prompt
from dotcount.core.reading import Reading
from dotcount.core.result import Result
from dotcount.core.runtime import Runtime
from dotcount.counting.inputs import Inputs
from dotcount.counting.scene import ExamplesSource, Scene, plan_prompts
from dotcount.counting.streaming import ErrorHandler, stream_results
from dotcount.counting.tasks import CountOptions
from dotcount.io.images import ImageSource, read_picture
from dotcount.io.region_plan import NamedOutlines, Outlines, RegionPlan
from dotcount.models.caapn.cascade import NearLoader
from dotcount.models.engines import Engine
from dotcount.models.folder import ModelFolder
from dotcount.models.loading import Model, load_engine, near_loader, require_points
from dotcount.models.registry import Config, method_for
from dotcount.models.rescorer import Rescorer

_Path = str | os.PathLike[str]


class Counter:
    """A loaded model. Get one from `dotcount.load`. Threads can share it."""

    def __init__(
        self,
        config: Config,
        engine: Engine,
        defaults: Examples | None = None,
        rescorer: Rescorer | None = None,
        error_model: ErrorModel | None = None,
        refined_error_model: ErrorModel | None = None,
        near: NearLoader | None = None,
    ) -> None:
        method = method_for(config, engine, near)
        self._model = Model(config, method, defaults, rescorer, error_model, refined_error_model)

    @property
    def takes_examples(self) -> bool:
        """Whether this model counts what it is shown, as against heads."""
        return self._model.config.takes_examples

    @property
    def examples(self) -> Examples | None:
        """What a model that has learned from a user's labels counts when it is shown nothing."""
        return self._model.defaults

    def count(
        self,
        image: ImageSource,
        boxes: LabelledBoxes | None = None,
        *,
        not_boxes: Boxes | None = None,
        examples: ExamplesSource | None = None,
        box_size: float | None = None,
        regions: NamedOutlines | None = None,
        not_regions: Outlines | None = None,
        scale: float | None = None,
        sensitivity: float | None = None,
        edges: str = "include",
        pixel_size: str | None = None,
        min_size: str | None = None,
        max_size: str | None = None,
        page: int | None = None,
        channels: Sequence[int] | None = None,
        max_megapixels: float | None = None,
    ) -> Result:
        """Find the objects in a picture.

        Args:
            image: A path, a file's bytes, a PIL image or an array.
            boxes: Examples as (x1, y1, x2, y2), or a dict with such a list for each label.
                A crowd model takes none, and a fine-tuned one has its own to fall back on.
            not_boxes: Examples of what must not be counted.
            examples: `Examples`, a file of them, or another tool's labels, in place of boxes or
                beside them.
            box_size: The objects' width in pixels, where those labels are bare points.
            regions: Count only inside these: (x1, y1, x2, y2), (x, y, radius), a polygon's
                corners, "dish" or a label file. A list gives several, and a dict names them.
            not_regions: Areas to leave out.
            scale: Resize the picture by this factor, instead of the one that the model would
                choose. Results are in the original's pixels either way.
            sensitivity: Between 0 and 1. Higher misses fewer objects, and marks more that are
                not there. By default, the examples file's, or else 0.5.
            edges: What becomes of an object that the border of the picture or of a region cuts:
                `include`, `exclude`, or `two-sides` to count it only at the top and the left.
            pixel_size: A pixel's side with its unit, such as `"0.5um"`. By default, what a
                GeoTIFF, an OME-TIFF or an ImageJ TIFF states. With one, each object is measured.
            min_size: Leave out objects under this length, such as `"2mm"` or `"12px"`, or under
                this area, such as `"3mm2"`.
            max_size: Leave out objects over this length or area.
            page: The page of a stack, from 0.
            channels: One channel to show as grey, or up to three as red, green and blue, from 1.
            max_megapixels: Refuse a larger picture, without decoding it. By default 2,000, and no
                limit for a tiled TIFF, which is read by window.
        """
        scene = self.encode(image, page=page, channels=channels, max_megapixels=max_megapixels)
        return scene.count(
            boxes,
            not_boxes=not_boxes,
            examples=examples,
            box_size=box_size,
            regions=regions,
            not_regions=not_regions,
            scale=scale,
            sensitivity=sensitivity,
            edges=edges,
            pixel_size=pixel_size,
            min_size=min_size,
            max_size=max_size,
        )

    def count_many(
        self,
        inputs: _Path | Iterable[_Path],
        boxes: LabelledBoxes | None = None,
        *,
        not_boxes: Boxes | None = None,
        examples: ExamplesSource | None = None,
        box_size: float | None = None,
        regions: NamedOutlines | None = None,
        not_regions: Outlines | None = None,
        scale: float | None = None,
        sensitivity: float | None = None,
        edges: str = "include",
        pixel_size: str | None = None,
        min_size: str | None = None,
        max_size: str | None = None,
        page: int | None = None,
        channels: Sequence[int] | None = None,
        max_megapixels: float | None = None,
        every: float | None = None,
        on_error: ErrorHandler | None = None,
    ) -> Generator[Result, None, None]:
        """Yield a result for each picture, page and frame, as `dotcount count` finds them.

        Only one picture is in memory at a time. A result's `image`, `page`, `frame` and `time` say
        which it is. The arguments that are not listed here are those of `count`.

        Args:
            inputs: The path of a picture, a stack, a video or a folder, or several of them.
            boxes: Examples in the first picture, which serve for the rest.
            page: Count only this page of each stack.
            every: Count a frame of a video this often, in seconds, and not all of them.
            on_error: Called with the `DotcountError` of each input that fails, while the rest go
                on. Without it, one error that names them is raised after the last result.
        """
        listed, reading = Inputs(_paths(inputs)), Reading(page, channels, max_megapixels)
        typed = Prompt.of(boxes, not_boxes, scale=scale)
        prompts = plan_prompts(typed, examples, [*listed.paths], reading, box_size)
        where = RegionPlan.of(regions, not_regions, listed.paths)
        measuring = Measuring.of(edges, pixel_size, min_size, max_size)
        options = CountOptions(prompts, where, sensitivity, reading, every, measuring)
        options.check(self._model.config, self._model.defaults)
        return stream_results(self, listed, options, on_error)

    def encode(
        self,
        image: ImageSource,
        *,
        page: int | None = None,
        channels: Sequence[int] | None = None,
        max_megapixels: float | None = None,
    ) -> Scene:
        """Open a picture for several queries that share the slow part."""
        reading = Reading(page, channels, max_megapixels)
        return Scene(self._model, read_picture(image, reading), reading)


def load_counter(folder: ModelFolder, runtime: Runtime | None = None) -> Counter:
    """A counter that marks points."""
    require_points(folder)
    return counter_of(folder, runtime)


def counter_of(folder: ModelFolder, runtime: Runtime | None = None) -> Counter:
    """A counter for any model, even one that can only be evaluated."""
    manifest = folder.manifest
    return Counter(
        manifest.config,
        load_engine(folder, runtime),
        manifest.examples,
        manifest.rescorer,
        manifest.error_model,
        manifest.refined_error_model,
        near_loader(folder, runtime),
    )


def _paths(inputs: _Path | Iterable[_Path]) -> list[Path]:
    try:
        return [Path(inputs)] if isinstance(inputs, str | os.PathLike) else list(map(Path, inputs))
    except TypeError:
        raise UsageError("count_many takes paths; give a picture in memory to count") from None
