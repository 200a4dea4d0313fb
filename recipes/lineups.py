"""The verifier's lessons: what a trained head finds in training views, and which of it is right."""

import logging
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch
from scipy.optimize import linear_sum_assignment
from torch import Tensor

from dotcount.core.geometry import Array, centres, sizes
from dotcount.core.objects import Objects
from dotcount.io.files import atomically
from dotcount.models.engines import Engine
from dotcount.models.sqlnet.config import SqlnetConfig
from dotcount.models.sqlnet.encoding import EncodedPicture
from dotcount.models.sqlnet.query import WORTH_VERIFYING, LabelQuery
from dotcount.nets.sqlnet.comparison import Comparison, compare
from dotcount.nets.sqlnet.network import Sqlnet
from dotcount.training.presets import with_settings
from dotcount.training.sources import Sources
from dotcount.training.sqlnet.episodes import draw_episode
from dotcount.training.sqlnet.view_store import ViewStore
from dotcount.training.sqlnet.views import View

log = logging.getLogger("dotcount")

NOBODY = -1
_SEED = 20
_CROPS = (308, 420, 308, 420, 308, 588)
_REACH, _NEAR = 1.1, 0.7
"""In halves of an object's box: how far its own candidate may lie, and any further one."""
VIEWS = {
    "data.object_side": [28, 46],
    "data.pasted_share": 0.3,
    "data.look_alike_share": 0.65,
    "data.blur_share": 0.15,
    "data.twin_share": 0.5,
    "data.ground_share": 0.3,
    "data.lumped_share": 0.1,
    "data.examples": [1, 2, 3, 3, 3, 3, 3, 5, 8],
    "data.counter_example_share": 0.15,
    "data.careless_share": 0.05,
    "data.recolour_share": 0.2,
}
"""Mostly kinds that must be told apart. More varied views gave a verifier that let more through."""
_SIZE_POWER = 0.25
"""A set is drawn as often as its number of pictures to this power."""


class Lesson(NamedTuple):
    """One query's lineup, and its answer."""

    seen: Comparison
    owners: Tensor
    """For each candidate, the object that it marks, or `NOBODY`."""
    objects: int


def owners_of(found: Objects, boxes: Array) -> Array:
    """Each object first gets one candidate of its own, and then any others near its centre."""
    owners = np.full(len(found), NOBODY)
    if not len(boxes):
        return owners
    halves = np.maximum(sizes(boxes) / 2, 4)
    halves = np.maximum(halves, 0.35 * halves.max(axis=1, keepdims=True))
    distances = np.linalg.norm((found.points[:, None] - centres(boxes)) / halves, axis=2)
    is_near = distances.min(axis=1) < _NEAR
    owners[is_near] = distances.argmin(axis=1)[is_near]
    costs = np.where(distances < _REACH, distances - found.scores[:, None] / 2 - 3, 0)
    rows, columns = linear_sum_assignment(costs)
    is_paired = costs[rows, columns] < 0
    owners[rows[is_paired]] = columns[is_paired]
    return owners


def gather_lessons(
    config: SqlnetConfig,
    network: Sqlnet,
    engine: Engine,
    sources: Sources,
    folder: Path,
    pairs: int,
) -> list[Lesson]:
    """Those of `pairs` of twin views. Each pair's are kept in `folder`, and not made again."""
    folder.mkdir(parents=True, exist_ok=True)
    weights = tuple(len(samples) ** _SIZE_POWER for samples in sources.sets.values())
    sources, config = replace(sources, weights=weights), with_settings(config, VIEWS)
    framed = (with_settings(config, {"data.crop": crop}) for crop in _CROPS)
    stores = [ViewStore(each, sources, network.backbone, _SEED, folder) for each in framed]
    lessons = []
    for pair in range(pairs):
        if not (file := folder / f"{pair}.pt").exists():
            twins = [stores[pair % len(stores)].draw(2 * pair + twin) for twin in (0, 1)]
            rng = np.random.default_rng([_SEED, pair, 7])
            made = _lessons(twins, config, engine, network.encoder.channels, rng)
            with atomically(file) as scratch:
                torch.save([(tuple(seen), *answer) for seen, *answer in made], scratch)
        lessons += [Lesson(Comparison(*seen), *answer) for seen, *answer in torch.load(file)]
        if not pair % 100:
            log.info("Pair %d of %d: %d lessons so far.", pair, pairs, len(lessons))
    return lessons


def _lessons(
    twins: list[View],
    config: SqlnetConfig,
    engine: Engine,
    channels: list[int],
    rng: np.random.Generator,
) -> Iterator[Lesson]:
    """Encoding is the cost, so each view answers several queries."""
    sections = [next(EncodedPicture(v.image, 1, config, engine, {}).sections()) for v in twins]
    for index, (view, section) in enumerate(zip(twins, sections, strict=True)):
        for _ in range(2 + min(3, len(view.countable))):
            episode = draw_episode(twins, index, config.data, True, rng)
            shown = [sections[episode.source].example(box) for box in episode.boxes]
            query = LabelQuery(engine, shown, episode.signs > 0)
            found = query.candidates(section)
            if len(found := found[found.scores > WORTH_VERIFYING]):
                seen = compare(channels, *map(torch.from_numpy, query.lineup(found, section)))
                small = (part.half() if part.is_floating_point() else part.short() for part in seen)
                owners = torch.from_numpy(owners_of(found, episode.answer.boxes))
                yield Lesson(Comparison(*small), owners, len(episode.answer))
