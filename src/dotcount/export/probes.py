"""Inputs on which a network's graphs are traced and then checked."""

from collections.abc import Iterator
from functools import partial

import numpy as np
from PIL import Image

from dotcount.core.geometry import Array, centres, sizes
from dotcount.models.engines import Engine
from dotcount.models.registry import Config
from dotcount.models.sqlnet.descriptors import describe_boxes
from dotcount.models.sqlnet.encoding import head_inputs, levels, pool_examples
from dotcount.models.sqlnet.lineup import Lineup
from dotcount.models.sqlnet.sampling import colour_map
from dotcount.models.tiling import Maps

Probe = tuple[str, dict[str, Array]]
"""The name of a graph, and inputs for it."""

GRIDS = ((5, 8), (11, 6))
"""Rows and columns, in units of the network's size multiple. Neither is square."""
EXAMPLE_COUNTS = (3, 1, 7)
"""The first is traced, and must not be 1, which PyTorch would take for a constant."""


def probes(config: Config, reference: Engine) -> Iterator[Probe]:
    """Probes of every graph, for each size and number of examples."""
    rng = np.random.default_rng(0)
    for rows, columns in GRIDS:
        size = (columns * config.size_multiple, rows * config.size_multiple)
        blotches = Image.fromarray(rng.integers(0, 256, (3 * rows, 3 * columns, 3), np.uint8))
        pixels = np.array(blotches.resize(size))
        yield config.graphs[0], {"pixels": pixels}
        for graph in config.graphs[1:]:
            encoded = reference.run(config.graphs[0], pixels=pixels)
            for count in EXAMPLE_COUNTS:
                yield graph, _LATER_INPUTS[graph](pixels, encoded, count, rng)


def _head(pixels: Array, encoded: Maps, count: int, rng: np.random.Generator) -> Maps:
    boxes = _boxes(pixels, count, rng)
    shown = {"examples": pool_examples(encoded, boxes), "sizes": sizes(boxes).astype(np.float32)}
    return head_inputs(encoded) | shown | {"signs": _signs(count)}


def _verifier(pixels: Array, encoded: Maps, count: int, rng: np.random.Generator) -> Maps:
    """A lone example has a lone candidate, and three have more than can be peers."""
    shown, found = _boxes(pixels, count, rng), _boxes(pixels, 20 * count - 19, rng)
    describe = partial(describe_boxes, levels=levels(encoded), colours=colour_map(pixels))
    places = np.column_stack([centres(found), sizes(found), np.ones(len(found))])
    scores = rng.uniform(0.02, 1, (len(found), 2))
    examples = describe(shown), sizes(shown), _signs(count)
    return Lineup.of(examples, describe(found), places, scores)._asdict()


def _boxes(pixels: Array, count: int, rng: np.random.Generator) -> Array:
    corners = rng.uniform(0, 0.5, (count, 2))
    shares = np.hstack([corners, corners + rng.uniform(0.2, 0.5, (count, 2))])
    return shares * np.tile(pixels.shape[1::-1], 2)


def _signs(count: int) -> Array:
    return np.where(np.arange(count) < 5, 1, -1).astype(np.float32)


_LATER_INPUTS = {"head": _head, "verifier": _verifier}
