"""Where things lie: scattered, in rows or in a pile."""

from dataclasses import dataclass

import numpy as np

from dotcount.core.geometry import Array, sizes
from dotcount.training.augment import log_uniform

_MOST = 260


@dataclass(frozen=True)
class Place:
    """Places are listed from the bottom of a heap to its top."""

    point: Array
    zoom: float = 1.0
    turn: float = 0.0
    light: float = 1.0


def random_layout(area: Array, extent: Array, rng: np.random.Generator) -> list[Place]:
    """Places within the box `area` for things of the width and height `extent`."""
    layout = (_scattered, _in_rows, _piled)[rng.choice(3, p=[0.3, 0.38, 0.32])]
    return layout(area, extent, rng)[-_MOST:]


def _spread(area: Array, spacing: Array, tries: int, rng: np.random.Generator) -> list[Array]:
    """Random points, each at least `spacing` from the others."""
    points = np.empty((0, 2))
    for point in rng.uniform(area[:2], area[2:], (tries, 2)):
        if not (np.square((points - point) / spacing).sum(axis=1) < 1).any():
            points = np.vstack([points, point])
    return list(points)


def _scattered(area: Array, extent: Array, rng: np.random.Generator) -> list[Place]:
    tries = 3 + round(sizes(area).prod() / extent.prod() * log_uniform(rng, 0.12, 3))
    spacing = np.sqrt(extent * np.sqrt(extent.prod())) * rng.uniform(0.7, 1.35)
    return [Place(point) for point in _spread(area, spacing, tries, rng)]


def _piled(area: Array, extent: Array, rng: np.random.Generator) -> list[Place]:
    room, side = sizes(area).prod() / extent.prod(), np.sqrt(extent.prod())
    spacing = np.full(2, side * rng.uniform(0.75, 1.0))
    below = _spread(area, spacing, 3 + round(3 * room), rng)
    above = _spread(area, spacing, 3 + round(log_uniform(rng, 1, 10) * room), rng)
    shade = rng.uniform(0.45, 0.95)
    return [*(Place(p, 0.93, light=shade) for p in below), *(Place(p) for p in above)]


def _in_rows(area: Array, extent: Array, rng: np.random.Generator) -> list[Place]:
    """A grid, which may be staggered, turned, seen at a slant and missing some of its members."""
    gaps = [rng.choice([rng.uniform(0.85, 1.1), rng.uniform(1.0, 1.7)], p=[0.6, 0.4]) for _ in "xy"]
    pitch, reach = extent * gaps, sizes(area).max()
    xs, ys = np.meshgrid(*(np.arange(-reach, reach, step) for step in pitch))
    xs[::2] += pitch[0] / 2 * (rng.random() < 0.3)
    points = np.column_stack([xs.ravel(), ys.ravel()])
    points += rng.normal(size=points.shape) * extent * rng.choice([0, 0.03, 0.08])
    turn = rng.choice([0, rng.normal(0, 5), rng.uniform(-45, 45)], p=[0.45, 0.35, 0.2])
    cos, sin = np.cos(np.radians(turn)), np.sin(np.radians(turn))
    points = points @ np.array([[cos, -sin], [sin, cos]])
    zooms = 1 / np.maximum(1 - points[:, 1] / reach * rng.choice([0, rng.uniform(0, 0.7)]), 0.3)
    points = points * zooms[:, None] + (area[:2] + area[2:]) / 2
    kept = ((points > area[:2]) & (points < area[2:])).all(axis=1)
    kept &= rng.random(len(points)) >= rng.choice([0, 0, 0.1, 0.4])
    return [Place(point, zoom, turn) for point, zoom in zip(points[kept], zooms[kept], strict=True)]
