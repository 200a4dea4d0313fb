"""The verifier's lessons: what a trained head finds in training views, and which of it is right."""

import logging
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import chain, compress
from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch
from scipy.optimize import linear_sum_assignment
from torch import Tensor

from dotcount.core.geometry import Array, centres, sides, sizes
from dotcount.core.objects import Objects
from dotcount.io.files import atomically
from dotcount.models.engines import Engine
from dotcount.models.sqlnet.config import SqlnetConfig, SqlnetData
from dotcount.models.sqlnet.encoding import EncodedPicture
from dotcount.models.sqlnet.query import WORTH_VERIFYING, LabelQuery
from dotcount.nets.sqlnet.comparison import Comparison, compare
from dotcount.nets.sqlnet.network import Sqlnet
from dotcount.training.presets import with_settings
from dotcount.training.sources import Sources
from dotcount.training.sqlnet.episodes import Episode, draw_episode
from dotcount.training.sqlnet.view_store import ViewStore
from dotcount.training.sqlnet.views import View

log = logging.getLogger("dotcount")

NOBODY = -1
_SEED = 20
_CROPS = (308, 420, 308, 420, 308, 588)
_WIDE_CROP, _PAIRS_TO_A_WIDE = 616, 5
"""Views of several tiles, across which one kind's features and light drift."""
_HUDDLES = 7
_MISLED_REPEATS, _HUDDLED_REPEATS = 3, 2
_LEAST_DECOY = 14
"""The side of a box, in pixels."""
_REACH, _NEAR = 1.1, 0.7
"""In halves of an object's box: how far its own candidate may lie, and any further one."""
VIEWS = {
    "data.object_side": [25, 50],
    "data.tint_share": 0.35,
    "data.slant_share": 0.15,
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


class _Query(NamedTuple):
    view: int
    episode: Episode
    decoys: Array
    """Boxes of another kind, which the head gets as examples. The verifier does not."""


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
) -> tuple[list[Lesson], list[Lesson]]:
    """Those of `pairs` of twin views, and those of some wide ones. They are kept in `folder`."""
    folder.mkdir(parents=True, exist_ok=True)
    weights = tuple(len(samples) ** _SIZE_POWER for samples in sources.sets.values())
    sources, config = replace(sources, weights=weights), with_settings(config, VIEWS)
    framed = (with_settings(config, {"data.crop": crop}) for crop in (*_CROPS, _WIDE_CROP))
    *stores, wide = [ViewStore(each, sources, network.backbone, _SEED, folder) for each in framed]
    lessons: list[list[Lesson]] = []
    for pair in range(total := pairs + pairs // _PAIRS_TO_A_WIDE):
        is_wide = pair >= pairs  # A shorter run's wide pairs have the numbers of narrow ones here.
        if not (file := folder / (f"wide-{pair}.pt" if is_wide else f"{pair}.pt")).exists():
            store = wide if is_wide else stores[pair % len(stores)]
            twins = [store.draw(2 * pair + twin) for twin in (0, 1)]
            made = _lessons(twins, config, engine, network.encoder.channels, pair, is_wide)
            with atomically(file) as scratch:
                torch.save([(tuple(seen), *answer) for seen, *answer in made], scratch)
        lessons.append([Lesson(Comparison(*seen), *answer) for seen, *answer in torch.load(file)])
        if not pair % 100:
            log.info("Pair %d of %d.", pair, total)
    return [*chain(*lessons[:pairs])], [*chain(*lessons[pairs:])]


def _lessons(
    twins: list[View],
    config: SqlnetConfig,
    engine: Engine,
    channels: list[int],
    pair: int,
    is_wide: bool,
) -> list[Lesson]:
    """Encoding is the cost, so each view answers several queries."""
    sections = [next(EncodedPicture(v.image, 1, config, engine, {}).sections()) for v in twins]

    def taught(queries: Iterable[_Query]) -> Iterator[Lesson]:
        for index, episode, decoys in queries:
            section, wanted = sections[index], episode.signs > 0
            shown = [sections[episode.source].example(box) for box in episode.boxes]
            query = asked = LabelQuery(engine, shown, wanted)
            if len(decoys):
                both = [*compress(shown, wanted), *map(section.example, decoys)]
                asked = LabelQuery(engine, both, np.ones(len(both), bool))
            found = asked.candidates(section)
            if len(found := found[found.scores > WORTH_VERIFYING]):
                seen = compare(channels, *map(torch.from_numpy, query.lineup(found, section)))
                small = (part.half() if part.is_floating_point() else part.short() for part in seen)
                owners = torch.from_numpy(owners_of(found, episode.answer.boxes))
                yield Lesson(Comparison(*small), owners, len(episode.answer))

    if is_wide:
        queries = _huddled(twins, config.data, np.random.default_rng([_SEED, pair, 9]))
        return _HUDDLED_REPEATS * [*taught(queries)]
    plain = [*taught(_plain(twins, config.data, np.random.default_rng([_SEED, pair, 7])))]
    misled = [*taught(_misleading(twins, config.data, np.random.default_rng([_SEED, pair, 8])))]
    return plain + _MISLED_REPEATS * misled


def _plain(twins: list[View], data: SqlnetData, rng: np.random.Generator) -> Iterator[_Query]:
    for index, view in enumerate(twins):
        for _ in range(2 + min(3, len(view.countable))):
            yield _Query(index, draw_episode(twins, index, data, True, rng), np.empty((0, 4)))


def _huddled(twins: list[View], data: SqlnetData, rng: np.random.Generator) -> Iterator[_Query]:
    """People box objects that lie side by side, and those share more than their kind does."""
    data = data.model_copy(update={"twin_share": 0, "absent_share": 0, "lumped_share": 0})
    for index in (0, 1) * _HUDDLES:
        episode = draw_episode(twins, index, data, True, rng)
        kind = episode.answer[(episode.answer.extents >= _LEAST_DECOY / 2).all(axis=1)]
        if len(kind) > (shown := np.count_nonzero(episode.signs > 0)):
            corner = twins[index].image.size * rng.random(2)
            nearest = np.argsort(np.hypot(*(kind.points - corner).T))[:shown]
            boxes = np.vstack([kind.boxes[nearest], episode.boxes[shown:]])
            yield _Query(index, replace(episode, boxes=boxes), np.empty((0, 4)))


def _misleading(twins: list[View], data: SqlnetData, rng: np.random.Generator) -> Iterator[_Query]:
    """The head seldom confuses kinds that it trained on. Misled, it errs as it does on new ones."""
    for index in (0, 1, 0, 1):
        episode, objects = draw_episode(twins, index, data, True, rng), twins[index].objects
        others = objects[~np.isin(objects.labels, episode.answer.labels)]
        if len(episode.answer) and len(others := others[sides(others.boxes) >= _LEAST_DECOY]):
            decoys = others.boxes[others.labels == rng.choice(others.labels)]
            yield _Query(index, episode, rng.permutation(decoys)[:3])
