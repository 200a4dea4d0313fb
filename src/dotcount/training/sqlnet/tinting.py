"""Real look-alikes: some of a photo's objects get another colour, and become another kind.

With made-up ones alone, a model learns to heed colour only where a scene looks made up.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np
from PIL import Image

from dotcount.core.geometry import Array, centres, sizes
from dotcount.core.objects import Objects
from dotcount.models.sqlnet.sampling import cells_at
from dotcount.review.examples import usable_labels
from dotcount.training.sqlnet.views import View

_STRENGTH = (55, 130)
"""The length of a tint's step in RGB."""
_CLEAR = 2.0
"""A tint must move an object's colour this many times as far as its kind varies by itself."""
_CORE = np.random.default_rng(0).uniform(-0.22, 0.22, (32, 2))
_CORNERS = 0.5 * np.array([[-1, -1], [-1, 1], [1, -1], [1, 1]])


@dataclass(frozen=True)
class Tint:
    """A change of colour, which twins share."""

    step: Array

    @classmethod
    def random(cls, rng: np.random.Generator) -> Self:
        """Mostly one of hue, since shade changes the lightness of a kind too."""
        step = rng.normal(size=3)
        step -= rng.uniform(0.3, 1) * step.mean()
        return cls(np.round(step / np.linalg.norm(step) * rng.uniform(*_STRENGTH)))

    def split(self, view: View, rng: np.random.Generator) -> View:
        """Tint a part of the commonest kind, unless it comes in many colours already."""
        objects, pixels = view.objects, np.asarray(view.image, np.float32)
        if not view.countable:
            return view
        label = max(view.countable, key=lambda name: (objects.labels == name).sum())
        members = (objects.labels == label) & objects.has_box
        cores = cells_at(pixels, objects.boxes[members], _CORE).mean(axis=1)
        usual = np.median(cores, axis=0)
        moved = np.linalg.norm((usual + self.step).clip(0, 255) - usual)
        if moved < _CLEAR * np.quantile(np.linalg.norm(cores - usual, axis=1), 0.7) + 20:
            return view
        chosen = members & (rng.random(len(objects)) < rng.uniform(0.25, 0.7))
        cover = _cover(pixels, objects.boxes[members], cores, chosen[members])
        tinted = (pixels + cover[..., None] * self.step).clip(0, 255).astype(np.uint8)
        other = f"{label}/{self.step}"
        objects = Objects.of(objects.points, objects.boxes, np.where(chosen, other, objects.labels))
        countable = usable_labels(objects, (*view.countable, other))
        return View(Image.fromarray(tinted), objects, countable)


def _cover(pixels: Array, boxes: Array, cores: Array, chosen: Array) -> Array:
    """How much of each pixel is on a chosen object: near its middle, and unlike its ground."""
    cover, nearest = np.zeros(pixels.shape[:2]), np.full(pixels.shape[:2], np.inf)
    ground = np.median(cells_at(pixels, boxes, _CORNERS).reshape(-1, 3), axis=0)
    for box, core, is_chosen in zip(boxes, cores, chosen, strict=True):
        left, top, right, bottom = box.round().astype(int)
        window = np.s_[top:bottom, left:right]
        places = np.mgrid[left:right, top:bottom].T + 0.5
        reach = np.linalg.norm(2 * (places - centres(box)) / sizes(box), axis=2)
        to_core, to_ground = (np.linalg.norm(pixels[window] - c, axis=2) for c in (core, ground))
        likeness = (to_ground - to_core) / (to_ground + to_core + 10)
        own = np.clip(5 * (0.95 - reach) + 2 * likeness, 0, 1)
        cover[window] = np.where(reach < nearest[window], is_chosen * own, cover[window])
        nearest[window] = np.minimum(nearest[window], reach)
    return cover
