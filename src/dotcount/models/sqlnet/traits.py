"""What `learn` tells candidates apart by: their colours, and their deepest features."""

import numpy as np

from dotcount.core.geometry import Array, even_positions
from dotcount.models.sqlnet.descriptors import BODY, CORE, PIXELS
from dotcount.models.sqlnet.sampling import COLOUR_STRIDE, mean_at, opponents

_DEEPEST = 384
"""So many of the last channels are used. They are the last block of DINOv2."""
_CELLS = even_positions(16) - 0.5


def describe(boxes: Array, colours: Array, features: Array, stride: int) -> list[Array]:
    """The colours of each box's core and body, and its features at unit length."""
    tones = (mean_at(colours, boxes / COLOUR_STRIDE, share * PIXELS) for share in (CORE, BODY))
    pooled = mean_at(features[..., -_DEEPEST:], boxes / stride, BODY * _CELLS)
    lengths = np.linalg.norm(pooled, axis=1, keepdims=True)
    return [np.hstack([*map(opponents, tones)]), pooled / np.maximum(lengths, 1e-6)]
