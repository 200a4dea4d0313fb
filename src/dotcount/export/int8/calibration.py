"""Making a model's int8 twin from its training pictures, and checking it on them."""

import logging
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import cycle, islice

import numpy as np
from PIL import Image

from dotcount.core.datasets import Sample
from dotcount.core.geometry import Array, centres
from dotcount.core.prompt import SCALES
from dotcount.core.reading import Reading
from dotcount.counting.counter import Counter
from dotcount.evaluation.metrics.localization import true_positives
from dotcount.evaluation.queries import queries_by_label, query_for_everything
from dotcount.export.int8.convolutions import is_dense, quantize_convolutions
from dotcount.export.int8.editor import Editor
from dotcount.export.int8.transformer import quantize_transformer
from dotcount.io.images import in_memory, read_picture
from dotcount.models.engines import Engine, graph_file
from dotcount.models.engines.onnx_runtime import OnnxEngine
from dotcount.models.hub import DINOV2_SMALL
from dotcount.models.registry import Config
from dotcount.models.sqlnet.scales import choose_scale

log = logging.getLogger(__name__)

_VIEWS = 24
_VIEWS_OF_A_PICTURE = 2
_VIEW_SIDE = 336
"""In the network's pixels."""
_SAME_POINT = 8
_COUNT_CHANGE = 0.02
_POINTS_MOVED = 0.05
_SCALES: dict[str, Callable[..., float]] = {
    "caapn": lambda _, size, counting: counting.scale_for(size),
    "sqlnet": choose_scale,
}


@dataclass(frozen=True)
class _View:
    """A part of a training picture."""

    image: Image.Image
    scale: float
    examples: Array | None


class _Recorder:
    """An engine that keeps the tiles that it is given."""

    def __init__(self, engine: Engine) -> None:
        self._engine = engine
        self.tiles: list[Array] = []

    def run(self, graph: str, **inputs: Array) -> dict[str, Array]:
        if "pixels" in inputs:
            self.tiles.append(inputs["pixels"])
        return self._engine.run(graph, **inputs)


def int8_graphs(
    config: Config, files: Mapping[str, bytes], samples: Sequence[Sample]
) -> dict[str, bytes]:
    """The file to add to a model's `files`, or none if int8 does not suit it.

    `samples` are training pictures. The twin is kept only if it counts them as the model does.
    """
    editor = Editor(files[graph_file(config.graphs[0])], files)
    suits = config.backbone.name == DINOV2_SMALL or is_dense(editor)
    if not suits or not config.marks_points or not (views := list(_views(config, samples))):
        return {}
    exact = _Recorder(OnnxEngine(config.graphs, files))
    try:
        expected = _count(config, exact, views)
        twin = _quantize(config, editor, exact.tiles)
        found = _count(config, OnnxEngine(config.graphs, {**files, **twin}, int8=True), views)
    except Exception as error:  # A user's own module can hold anything, and a run is at stake.
        log.warning("This model will count in fp32, as int8 failed (%s).", type(error).__name__)
        return {}
    if not agree(found, expected):
        log.info("This model will count in fp32, as it counts differently in int8.")
        return {}
    return twin


def agree(found: Sequence[Array], expected: Sequence[Array]) -> bool:
    """Whether two sets of points for each picture are much the same, in number and in place."""
    pairs = zip(found, expected, strict=True)
    matched = sum(true_positives(one, other, _SAME_POINT) for one, other in pairs)
    count, total = sum(map(len, found)), sum(map(len, expected))
    chance = 1 + total**0.5 / 2  # Doubtful points come and go under any rounding.
    return (
        abs(count - total) <= chance + _COUNT_CHANGE * total
        and total - matched <= chance + _POINTS_MOVED * total
    )


def _quantize(config: Config, editor: Editor, tiles: Sequence[Array]) -> dict[str, bytes]:
    if config.backbone.name == DINOV2_SMALL:
        quantize_transformer(editor, max(config.backbone.blocks), tiles)
    else:
        quantize_convolutions(editor, tiles)
    return {graph_file(config.graphs[0], int8=True): editor.finish()}


def _count(config: Config, engine: Engine, views: Sequence[_View]) -> list[Array]:
    """The points of each view, in the network's pixels."""
    if "verifier" in config.graphs:  # It moves points together, and `agree` takes them singly.
        alone = config.counting.model_copy(update={"verify": False})
        config = config.model_copy(update={"counting": alone})
    counter = Counter(config, engine)
    return [v.scale * counter.count(v.image, v.examples, scale=v.scale).points for v in views]


def _views(config: Config, samples: Sequence[Sample]) -> Iterator[_View]:
    """Each lies round one object, so that it has something in it, at the scale of a count."""
    rng = np.random.default_rng(0)
    usable = (
        sample
        for sample in (samples[index] for index in rng.permutation(len(samples)))
        if (queries_by_label(sample, 1) if config.takes_examples else len(sample.objects))
    )
    for sample in islice(cycle(usable), min(_VIEWS, _VIEWS_OF_A_PICTURE * len(samples))):
        picture, box = read_picture(sample.image, Reading(sample.page)), None
        if config.takes_examples:
            box = rng.choice(query_for_everything(sample, _VIEWS).examples, 1)
            picture = picture.shown_like(box)
        image = in_memory(picture.image)
        centre = rng.choice(sample.objects.points) if box is None else centres(box)[0]
        scale = _SCALES[config.architecture](box, image.size, config.counting)
        scale = float(np.clip(scale, *SCALES))
        extent = np.minimum(round(_VIEW_SIDE / scale), image.size)
        corner = np.clip(centre - extent / 2, 0, image.size - extent).astype(int)
        examples = None if box is None else box - np.tile(corner, 2)
        yield _View(image.crop((*corner, *(corner + extent))), scale, examples)
