"""Pasting kinds of thing onto a ground, and labelling what still shows."""

import io
from collections.abc import Iterator

import numpy as np
from PIL import Image, ImageFilter
from scipy.ndimage import find_objects, gaussian_filter

from dotcount.core.geometry import Array
from dotcount.core.objects import Objects
from dotcount.review.examples import usable_labels
from dotcount.training.augment import log_uniform
from dotcount.training.scenes.kinds import Kind, look_alikes, photo_patch, random_kind
from dotcount.training.scenes.layouts import Placement, random_layout, strewn
from dotcount.training.scenes.shapes import random_colour
from dotcount.training.sources import Sources, load_as_boxed
from dotcount.training.sqlnet.views import LEAST_VISIBLE, View

_COUNTABLE_SIZES = (0.6, 1.7)
"""Kinds further than this from the first one's size are only distractors."""
_INCOMPLETE_SHARE = 0.2
"""Of scenes that lack one of their cast, so that examples from a twin must find nothing."""
_SPARSE_SHARE = 0.14
"""Of scenes that keep only a few of their things, and so are mostly ground."""
_FEW = 6


def random_cast(sources: Sources, side: float, alike: bool, rng: np.random.Generator) -> list[Kind]:
    """The kinds of one scene. The first is about `side` pixels across."""
    cast = look_alikes(sources, side, rng) if alike else [random_kind(sources, side, rng)]
    for _ in range(rng.choice(4, p=[0.5, 0.28, 0.14, 0.08]) - alike):
        cast.append(random_kind(sources, side * log_uniform(rng, 0.55, 2.0), rng))
    return cast


def pasted_view(
    cast: list[Kind],
    sources: Sources,
    side: int,
    rng: np.random.Generator,
    ground_rng: np.random.Generator,
) -> View:
    """A square scene of the cast. Scenes with equal `ground_rng`s lie on the same surface."""
    canvas = _ground(cast, sources, side, ground_rng).rotate(90 * int(rng.integers(4)))
    if len(cast) > 1 and rng.random() < _INCOMPLETE_SHARE:
        cast = cast[1:] if rng.random() < 0.5 and cast[1].side == cast[0].side else cast[:-1]
    owners = Image.new("I", canvas.size)
    shadow, shadow_shift = rng.choice([0, rng.uniform(0.2, 0.7)], p=[0.3, 0.7]), rng.normal(0, 2, 2)
    labels, areas = [], []
    placements = list(_placements(cast, side, rng))
    if rng.random() < _SPARSE_SHARE:
        few = rng.permutation(len(placements))[: rng.integers(_FEW) + 1]
        placements = [placements[index] for index in few]
    for kind, place in placements:
        thing = kind.member(rng, place.zoom, place.turn, place.light)
        alpha = thing.getchannel("A")
        corner = place.point - np.divide(thing.size, 2)
        if shadow and kind.opacity == 1:
            soft = alpha.crop((-6, -6, alpha.width + 6, alpha.height + 6)).filter(
                ImageFilter.BoxBlur(3)
            )
            faint = Image.fromarray((np.asarray(soft) * shadow).astype(np.uint8))
            canvas.paste((0, 0, 0), _whole(corner - 6 + shadow_shift), faint)
        _paste(canvas, thing, _whole(corner), kind.opacity, kind.softness * kind.side * place.zoom)
        solid = np.asarray(alpha) > 127
        labels.append(kind.label)
        areas.append(solid.sum())
        owners.paste(len(labels), _whole(corner), Image.fromarray(solid))
    objects = still_visible(np.asarray(owners), np.array(labels, dtype=str), np.array(areas))
    low, high = np.multiply(_COUNTABLE_SIZES, cast[0].side)
    countable = tuple(dict.fromkeys(kind.label for kind in cast if low <= kind.side <= high))
    return View(photographed(canvas, rng), objects, usable_labels(objects, countable))


def _paste(
    canvas: Image.Image, thing: Image.Image, corner: tuple[int, int], opacity: float, blur: float
) -> None:
    """Faint things let the ground through, and soft ones fade out within their outline."""
    alpha = np.asarray(thing.getchannel("A"), np.float32)
    if blur:
        alpha *= np.clip(2 * gaussian_filter(alpha / 255, blur, mode="constant") - 0.7, 0, 1)
    canvas.paste(thing, corner, Image.fromarray((opacity * alpha).astype(np.uint8)))


def _whole(point: Array) -> tuple[int, int]:
    return round(point[0]), round(point[1])


def _placements(
    cast: list[Kind], side: int, rng: np.random.Generator
) -> Iterator[tuple[Kind, Placement]]:
    """The kinds are mixed in one layout, or each has a strip of the scene to itself."""
    area = np.array([-0.05, -0.05, 1.05, 1.05]) * side
    if rng.random() < 0.55:
        area += rng.uniform(0, 0.3, 4) * [side, side, -side, -side]
    if rng.random() < 0.65 and len({kind.is_long for kind in cast}) == 1:
        shares = rng.dirichlet([5, *[2] * (len(cast) - 1)])
        for place in _layout(area, cast[0], rng):
            yield cast[rng.choice(len(cast), p=shares)], place
        return
    axis = rng.integers(2)
    cuts = np.linspace(area[axis], area[axis + 2], len(cast) + 1)
    for kind, strip in zip(cast, rng.permutation(len(cast)), strict=True):
        own = area.copy()
        own[[axis, axis + 2]] = cuts[strip : strip + 2]
        yield from ((kind, place) for place in _layout(own, kind, rng))


def _layout(area: Array, kind: Kind, rng: np.random.Generator) -> list[Placement]:
    if kind.is_long:
        return strewn(area, kind.extent, rng)
    return random_layout(area, _footprint(kind), rng)


def _footprint(kind: Kind) -> Array:
    if kind.angle_spread > 20 or kind.angle % 90:
        return np.full(2, (kind.side + kind.extent.max()) / 2)
    return kind.extent[::-1] if kind.angle else kind.extent


def _ground(cast: list[Kind], sources: Sources, side: int, rng: np.random.Generator) -> Image.Image:
    """A photo that has none of the cast in it, a plain surface, or a blend of the two."""
    knots = rng.integers(1, 6, 2)
    tones = random_colour(rng) + rng.normal(0, rng.uniform(0, 25), (*knots, 1))
    plain = Image.fromarray(np.clip(tones, 0, 255).astype(np.uint8)).resize((side, side))
    sample = sources.draw(rng)
    if rng.random() < 0.35 or {kind.label.split("/")[0] for kind in cast} & set(
        sample.objects.labels
    ):
        return plain
    photo = photo_patch(load_as_boxed(sample), rng, (0.08, 1)).resize(plain.size)
    return Image.blend(plain, photo, rng.choice([1, rng.uniform(0.15, 0.8)], p=[0.65, 0.35]))


def still_visible(owners: Array, labels: Array, areas: Array) -> Objects:
    """A box round the part of each thing that is neither covered nor outside the scene."""
    shown = np.bincount(owners.ravel(), minlength=len(labels) + 1)[1:]
    kept = np.flatnonzero(shown > LEAST_VISIBLE * areas)
    spans = find_objects(owners)
    boxes = np.array([(x.start, y.start, x.stop, y.stop) for y, x in (spans[i] for i in kept)])
    return Objects.from_boxes(boxes, labels[kept])


def photographed(canvas: Image.Image, rng: np.random.Generator) -> Image.Image:
    """Add uneven light, noise and compression, which hide the seams too."""
    knots = np.exp(rng.normal(0, rng.uniform(0, 0.2), (3, 3))).astype(np.float32)
    light = np.asarray(Image.fromarray(knots).resize(canvas.size))[..., None]
    if rng.random() < 0.1:
        return canvas
    pixels = np.asarray(canvas) * light + rng.normal(0, rng.uniform(0, 5), light.shape)
    file = io.BytesIO()
    photo = Image.fromarray(np.clip(pixels, 0, 255).astype(np.uint8))
    photo.save(file, "JPEG", quality=int(rng.integers(45, 96)))
    return Image.open(file).convert("RGB")
