"""What the verifier knows of a box: its features, their layout, and its colours."""

from collections.abc import Sequence

import numpy as np

from dotcount.core.geometry import Array, even_positions
from dotcount.models.sqlnet.sampling import COLOUR_STRIDE, cells_at, mean_at, opponents

LAYOUT_PARTS = 9
TONES = 6
"""The colours of the core, the body, the ground, the darkest and the lightest, and their spread."""

CORE, BODY, _WHOLE = 0.3, 0.6, 0.9
"""Shares of a box's sides. The body of a round object stops short of the ground."""
PIXELS = even_positions(144) - 0.5
"""Finer than the colour map at the size that the network knows, or thin marks would come and go."""
_CELLS = even_positions(36) - 0.5
_RING = 1.8 * _CELLS[np.abs(_CELLS).max(axis=1) > 0.4]
_PARTS = _WHOLE * (even_positions(LAYOUT_PARTS)[:, None] - 0.5 + (even_positions(4) - 0.5) / 3)
_EXTREMES = len(PIXELS) // 6


def describe_boxes(boxes: Array, levels: Sequence[tuple[int, Array]], colours: Array) -> Array:
    """A row for each box: the bodies and rings of all levels, the first's parts, and the tones."""
    finest_stride, finest = levels[0]
    means = [
        mean_at(level, boxes / stride, places)
        for places in (BODY * _CELLS, _RING)
        for stride, level in levels
    ]
    parts = [mean_at(finest, boxes / finest_stride, places) for places in _PARTS]
    return np.hstack([*means, *parts, *_tones(boxes / COLOUR_STRIDE, colours)], dtype=np.float32)


def _tones(boxes: Array, colours: Array) -> list[Array]:
    """A thin mark hardly moves a mean, but is the darkest or the lightest of its object."""
    core, body, ring = (
        opponents(cells_at(colours, boxes, places))
        for places in (CORE * PIXELS, BODY * PIXELS, _RING)
    )
    ranked = np.take_along_axis(body, body[..., 2:].argsort(axis=1, kind="stable"), axis=1)
    groups = core, body, ring, ranked[:, :_EXTREMES], ranked[:, -_EXTREMES:]
    return [*(group.mean(axis=1) for group in groups), body.std(axis=1)]
