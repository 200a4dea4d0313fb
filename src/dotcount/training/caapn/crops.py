"""Training crops of crowds, of near people and of backgrounds."""

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
from PIL import Image

from dotcount.core.datasets import Sample
from dotcount.core.geometry import cell_corners, inside, sides
from dotcount.core.objects import Objects
from dotcount.models.caapn.config import CaapnConfig
from dotcount.models.caapn.search import reductions
from dotcount.training.augment import (
    AffineCrop,
    clamp_centre,
    degrade,
    log_uniform,
    mirror_to_fill,
    vary_look,
)
from dotcount.training.sources import Sources, load_picture

_NO_HEADS = Objects.of(np.empty((0, 2)))


class HeadCrop(NamedTuple):
    """A square of pixels, and the heads in it."""

    image: Image.Image
    heads: Objects
    is_background: bool = False


@dataclass(frozen=True)
class CropSampler:
    """Random crops, which depend on the generator alone."""

    config: CaapnConfig
    sources: Sources
    rng: np.random.Generator

    def draw(self) -> HeadCrop:
        """The next crop."""
        data, rng = self.config.data, self.rng
        if self.sources.backgrounds and rng.random() < data.background_share:
            crop = self._background()
        else:
            samples = self.sources.draw_set(rng)
            sample = samples[rng.integers(len(samples))]
            if data.mosaic_share and _is_boxed(sample.objects) and rng.random() < data.mosaic_share:
                crop = self._mosaic([sample, *(samples[i] for i in rng.choice(len(samples), 3))])
            else:
                crop = self._window(_picture(sample), sample.objects, data.crop)
        if data.camera_share and rng.random() < data.camera_share:
            return crop._replace(image=degrade(crop.image, rng))
        return crop

    def _background(self) -> HeadCrop:
        """Counting reduces and turns a picture whose heads are doubtful, so this does too."""
        paths, data = self.sources.backgrounds, self.config.data
        image = load_picture(paths[self.rng.integers(len(paths))])
        scale = self.rng.choice([1.0, *reductions(1.0, image.size)])
        # Crowds fill their crops, so padding would give a background away.
        filled = mirror_to_fill(image.reduce(round(1 / scale)), data.crop / data.scale[0])
        image = self._window(filled, _NO_HEADS, data.crop).image
        return HeadCrop(image.rotate(90 * self.rng.choice([0, 0, 0, 1, 2, 3])), _NO_HEADS, True)

    def _mosaic(self, samples: list[Sample]) -> HeadCrop:
        """Four windows in one crop, since a photo of a few people has few heads to give."""
        side = self.config.data.crop // 2
        image, parts = Image.new("RGB", (2 * side, 2 * side)), []
        for sample, corner in zip(samples, cell_corners(2, 2, side).reshape(-1, 2), strict=True):
            window, heads, _ = self._window(_picture(sample), sample.objects, side)
            image.paste(window, tuple(corner.astype(int)))
            boxes = heads.boxes + np.tile(corner, 2)
            parts.append(replace(heads, points=heads.points + corner, boxes=boxes))
        return HeadCrop(image, Objects.concatenate(parts))

    def _window(self, image: Image.Image, heads: Objects, side: int) -> HeadCrop:
        data, rng = self.config.data, self.rng
        head = heads[rng.integers(len(heads), size=1)] if len(heads) else heads
        if data.head_sides and _is_boxed(head):
            least, most = data.head_sides
            wanted = log_uniform(rng, least, max(least, most * side / data.crop))
            scale = min(wanted / max(sides(head.boxes).item(), 1), data.scale[1])
            scale = max(scale, side / min(image.size))
        else:
            scale = log_uniform(rng, *data.scale) * self.config.counting.scale_for(image.size)
        window, centre = side / scale, rng.uniform(0, image.size)
        if len(head) and rng.random() < data.focus_share:
            centre = head.points[0] + rng.uniform(-0.5, 0.5, 2) * window
        turns = rng.integers(1, 4) if data.turn_share and rng.random() < data.turn_share else 0
        crop = AffineCrop(
            centre=clamp_centre(centre, image.size, window),
            size=(side, side),
            scale=scale,
            degrees=90 * turns + rng.uniform(0, data.rotation),
            mirrored=data.flip and rng.random() < 0.5,
        )
        moved = crop.objects(heads)
        pixels = vary_look(crop.picture(image), data, rng)
        return HeadCrop(pixels, moved[inside(moved.points, crop.size)])


def _picture(sample: Sample) -> Image.Image:
    return load_picture(sample.image, sample.page)


def _is_boxed(heads: Objects) -> bool:
    return bool(len(heads) and heads.has_box.all())
