"""Random changes to training pictures."""

from dataclasses import dataclass
from io import BytesIO

import numpy as np
from PIL import Image, ImageEnhance, ImageFilter, ImageOps

from dotcount.core.geometry import Array, Size, boxes_around, centres, sizes
from dotcount.core.objects import Objects
from dotcount.io.images import scaled
from dotcount.models.settings import Augmentation
from dotcount.models.tiling import PADDING_COLOUR


def log_uniform(rng: np.random.Generator, low: float, high: float) -> float:
    """A factor that is as likely to halve as to double."""
    return float(np.exp(rng.uniform(np.log(low), np.log(high))))


@dataclass(frozen=True)
class AffineCrop:
    """A window on a picture, which is scaled, stretched, turned and mirrored about its centre."""

    centre: Array
    """In the picture's pixels."""
    size: Size
    scale: float
    degrees: float = 0.0
    mirrored: bool = False
    stretch: float = 1.0
    """The width of what was a square, over its height, before it is turned."""

    @property
    def _matrix(self) -> Array:
        cos, sin = np.cos(np.radians(self.degrees)), np.sin(np.radians(self.degrees))
        across = self.stretch**0.5
        axes = [-across if self.mirrored else across, 1 / across]
        return self.scale * np.array([[cos, -sin], [sin, cos]]) * axes

    def picture(self, image: Image.Image) -> Image.Image:
        """The window's pixels."""
        # An affine transform does not filter, so whole factors are first taken by averaging.
        factor = max(1, int(1 / self.scale))
        inverse = np.linalg.inv(self._matrix)
        origin = self.centre - inverse @ np.divide(self.size, 2)
        coefficients = np.column_stack([inverse, origin]) / factor
        return (image.reduce(factor) if factor > 1 else image).transform(
            self.size,
            Image.Transform.AFFINE,
            coefficients.ravel().tolist(),
            Image.Resampling.BICUBIC,
            fillcolor=PADDING_COLOUR,
        )

    def objects(self, objects: Objects) -> Objects:
        """The objects in the window's pixels, whether they fall inside it or not.

        A box goes round the ellipse in the old one. Round its corners, it would be far too loose.
        """
        extents = np.sqrt(sizes(objects.boxes) ** 2 @ self._matrix.T**2)
        boxes = boxes_around(self._move(centres(objects.boxes)), extents)
        return Objects.of(self._move(objects.points), boxes, objects.labels)

    def _move(self, points: Array) -> Array:
        return (points - self.centre) @ self._matrix.T + np.divide(self.size, 2)


def clamp_centre(centre: Array, image_size: Size, window: float) -> Array:
    """Move a window's centre so that the window stays in the picture as far as it can."""
    reach = np.minimum(window, image_size) / 2
    return np.clip(centre, reach, image_size - reach)


def mirror_to_fill(image: Image.Image, side: float) -> Image.Image:
    """Extend a picture with its own reflections, until a square of this side fits in it."""
    right, below = np.maximum(np.ceil(side).astype(int) - image.size, 0)
    return Image.fromarray(np.pad(np.asarray(image), ((0, below), (0, right), (0, 0)), "symmetric"))


def vary_look(image: Image.Image, config: Augmentation, rng: np.random.Generator) -> Image.Image:
    """Change colours and sharpness, and move nothing."""
    if config.colour_jitter:
        for enhancer in (ImageEnhance.Brightness, ImageEnhance.Contrast, ImageEnhance.Color):
            image = enhancer(image).enhance(1 + config.colour_jitter * rng.uniform(-1, 1))
    if rng.random() < config.recolour_share:
        image = Image.merge("RGB", [image.getchannel(int(i)) for i in rng.permutation(3)])
    if rng.random() < config.grey_share:
        image = ImageOps.grayscale(image).convert("RGB")
    if rng.random() < config.blur_share:
        # As a small object looks once it has been enlarged.
        factor = log_uniform(rng, 1.3, 4.0)
        small = (max(1, round(image.width / factor)), max(1, round(image.height / factor)))
        image = image.resize(small).resize(image.size)
    return image


def degrade(image: Image.Image, rng: np.random.Generator) -> Image.Image:
    """As a poor camera shows a scene: soft or coarse, dark or noisy, and always compressed."""
    is_soft, is_coarse, is_dark, is_noisy = rng.random(4) < (0.4, 0.5, 0.3, 0.4)
    size = image.size
    if is_soft:
        image = image.filter(ImageFilter.GaussianBlur(log_uniform(rng, 0.5, 2.2)))
    elif is_coarse:
        image = image.resize(scaled(size, 1 / log_uniform(rng, 1.3, 3.0)))
    pixels = np.asarray(image, float)
    if is_dark:
        pixels = 255 * log_uniform(rng, 0.3, 0.9) * (pixels / 255) ** rng.uniform(1.0, 1.5)
    if is_noisy:
        pixels = pixels + rng.normal(0, log_uniform(rng, 2, 10), pixels.shape)
    image = Image.fromarray(pixels.clip(0, 255).round().astype(np.uint8))
    image.save(file := BytesIO(), "JPEG", quality=round(log_uniform(rng, 20, 85)))
    return Image.open(file).resize(size)


def vary_light(image: Image.Image, strength: float, rng: np.random.Generator) -> Image.Image:
    """Another exposure, contrast and colour cast, as between two photos of one folder."""
    spread = strength * rng.random()
    gains = np.exp(spread * (rng.normal() + 0.25 * rng.normal(size=(3, 1))))
    curves = 255 * gains * np.linspace(0, 1, 256) ** np.exp(spread * rng.normal())
    return image.point(curves.clip(0, 255).round().astype(int).ravel().tolist())
