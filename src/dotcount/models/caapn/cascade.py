"""Two CAAPNs as one method: a quick one for plain crowds, and a slow one for everything else.

The quick network places small heads well, but knows only the cameras that it learned from, and
takes patterns for crowds. The near network's backbone tells people from things far more widely.
It sees the whole picture at once, and so loses heads that are small in it.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from dotcount.core.examples import NEUTRAL_SENSITIVITY
from dotcount.core.geometry import Array, Size, boxes_around, clip_boxes, even_ranks, sizes
from dotcount.core.objects import Objects
from dotcount.core.prompt import SCALES, Prompt
from dotcount.core.proposals import Proposals
from dotcount.core.warnings import CountWarning
from dotcount.io.images import Raster
from dotcount.models.caapn.doubts import INDISTINCT
from dotcount.models.caapn.method import CaapnMethod
from dotcount.models.caapn.search import mean_score, sureness
from dotcount.models.method import TileCache
from dotcount.models.pairing import pair

NearLoader = Callable[[], CaapnMethod | None]
"""Gives the near network, or None if its backbone cannot be had."""

NO_BACKBONE = CountWarning(
    "no_backbone",
    "the network for lone people and groups could not be downloaded, "
    "so people may be missed and things taken for heads",
)

_SURE, _TRUSTED = 0.5, 0.6
"""Of the quick network: a head's score, and the mean of a picture's."""
_PLAIN_CROWD, _TELLS_UP = 9.0, 2.0
"""The sureness of about forty clear heads, and of the eight that show which way is up."""
_CROWD, _LEAST_SHARE = 80, 0.8
"""Of so many people the near network places few well, and its count is only a floor."""
_VIEW_PIXELS, _MOST_ENLARGED = 640 * 480, 2.0
_FAR_SCALE = 0.5
"""A picture that is reduced further may hold people whom only the quick network sees."""
_SAME_HEAD = 24
"""In the near network's pixels."""
_SEVERAL, _WINDOW_SIDE = 3, 256


@dataclass(frozen=True)
class Cascade:
    """A `Method` that asks the near network wherever the quick one finds no plain crowd."""

    quick: CaapnMethod
    near: NearLoader

    def propose(self, image: Raster, prompt: Prompt, cache: TileCache) -> Proposals:
        variant, quick = self.quick.look(image, prompt.scale, cache)
        heads = _usual(quick)
        certainty = sureness(heads.scores, _SURE)
        if certainty >= _PLAIN_CROWD and mean_score(heads.scores) >= _TRUSTED:
            return quick
        if not (network := self.near()):
            return replace(quick, warnings=(*quick.warnings, NO_BACKBONE))
        scale = _view_scale(image.size, prompt.scale)
        _, near = network.look(image, scale, cache, variant.turns * (certainty >= _TELLS_UP))
        if _CROWD <= (found := len(_usual(near))) <= len(heads) / _LEAST_SHARE:
            return quick
        people, others = _placed(near, heads, _SAME_HEAD / scale)
        may_be_far = scale < _FAR_SCALE or len(others) >= max(_SEVERAL, found / 2)
        if may_be_far and _are_people(image, others, network):
            people = Objects.concatenate([people, others]).surest_first()
        near = replace(near, objects=people)
        if len(_usual(near)) < _CROWD:
            return near
        return replace(near, warnings=quick.warnings or (INDISTINCT,) * (found >= _CROWD))

    def describe(self, image: Raster, candidates: Objects, cache: TileCache) -> list[Array]:
        return self.quick.describe(image, candidates, cache)


def _view_scale(size: Size, asked: float | None) -> float:
    """The near network's. It is slow, so only a request to enlarge gets it more pixels."""
    fitting = (_VIEW_PIXELS / (size[0] * size[1])) ** 0.5
    most = fitting * np.clip(asked or 1, 1, _MOST_ENLARGED)
    return float(np.clip(asked or _MOST_ENLARGED, SCALES[0], max(most, SCALES[0])))


def _placed(near: Proposals, heads: Objects, reach: float) -> tuple[Objects, Objects]:
    """The near network's proposals, moved onto `heads` where they pair, and the other `heads`."""
    rows, points = np.flatnonzero(near.needs < NEUTRAL_SENSITIVITY), near.objects.points.copy()
    pairs = pair(points[rows], heads.points, reach)
    points[rows[[*pairs]]] = heads.points[[*pairs.values()]]
    is_paired = np.isin(np.arange(len(heads)), [*pairs.values()])
    return replace(near.objects, points=points), heads[~is_paired]


def _are_people(image: Raster, heads: Objects, network: CaapnMethod) -> bool:
    """Whether the near network finds most of a few sure heads, each in a window at full size."""
    points = heads.points[heads.scores > _SURE]
    points = points[even_ranks(len(points), _SEVERAL)]
    windows = clip_boxes(boxes_around(points, np.full(2, _WINDOW_SIDE)), image.size).astype(int)
    confirmed = 0
    for point, box in zip(points, windows, strict=True):
        window = image.resize(tuple(sizes(box).tolist()), box=tuple(box.tolist()))
        found = _usual(network.look(window, 1, {})[1]).points + box[:2]
        confirmed += bool((np.linalg.norm(found - point, axis=1) < _SAME_HEAD).any())
    return 2 * confirmed > len(points)


def _usual(proposals: Proposals) -> Objects:
    return proposals.objects[proposals.needs < NEUTRAL_SENSITIVITY]
