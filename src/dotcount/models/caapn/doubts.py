"""Signs that a picture's heads cannot all be made out."""

import numpy as np
from scipy.spatial import KDTree

from dotcount.core.geometry import Array, boxes_around, even_positions
from dotcount.core.objects import Objects
from dotcount.core.warnings import CountWarning
from dotcount.io.images import Raster
from dotcount.models.caapn.config import CaapnConfig
from dotcount.models.caapn.search import LEAST_SIDE, mean_score
from dotcount.models.sharpness import edge_width, is_blank

TOO_DENSE = CountWarning(
    "too_dense", "much of the crowd is too dense to tell heads apart; a larger picture would help"
)
INDISTINCT = CountWarning(
    "indistinct",
    "the heads can hardly be made out, so many may be missed or false; "
    "a larger or sharper picture would help",
)

_CROWDED_SHARE = 0.1
_SMALL_HEAD_SIDE = 14
"""In the network's pixels."""
_PLACES = 9
_SEVERAL = 3
CLOSEST_HEADS = 7.5
"""In the picture's pixels. Where the heads that are found lie closer, many more are not."""


def is_too_dense(counts: Array, config: CaapnConfig) -> bool:
    """Whether many heads lie in cells that want more anchors than the last level has."""
    full = counts * config.network.headroom > config.network.anchors[-1]
    return bool(counts[full].sum() > _CROWDED_SHARE * counts.sum())


def usual_edge(image: Raster, points: Array, scale: float) -> float:
    """The median width of the edges round the first few heads or, with none, anywhere."""
    places = points[:_PLACES] if len(points) else even_positions(_PLACES) * image.size
    boxes = boxes_around(places, np.full(2, _SMALL_HEAD_SIDE / scale))
    widths = [edge_width(image, box) for box in boxes if not is_blank(image, box)]
    return float(np.median(widths)) if widths else 0.0


def are_indistinct(image: Raster, heads: Objects, sure_score: float) -> bool:
    """Whether the heads are doubtful or very close, or a thumbnail may hide them all."""
    is_doubtful = mean_score(heads.scores) < sure_score
    if len(heads) < _SEVERAL:
        is_tiny = max(image.size) < 1.5 * LEAST_SIDE
        return is_doubtful and is_tiny and not is_blank(image, np.array([0, 0, *image.size]))
    neighbours = KDTree(heads.points).query(heads.points, k=2)[0][:, 1]
    return is_doubtful or bool(np.median(neighbours) < CLOSEST_HEADS)
