"""Kinds of thing to paste: cut-outs, pieces of the training photos, and made-up shapes."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import partial

import numpy as np
from PIL import Image, ImageDraw, ImageFilter

from dotcount.core.errors import DotcountError
from dotcount.core.geometry import Array, sides
from dotcount.training.augment import log_uniform
from dotcount.training.scenes.shapes import Design, other_colour, random_colour
from dotcount.training.sources import Sources, load_as_boxed

_VARIANTS = 10
_LEAST_PHOTO_SIDE = 16
_PART_SIDE = 48
_LONG = 3.9

Paint = Callable[[Image.Image, Array], Image.Image]


@dataclass(frozen=True, eq=False)
class Kind:
    """Pictures of one kind of thing, and how much its members differ."""

    label: str
    pictures: list[Image.Image]
    side: float
    angle: float
    angle_spread: float
    size_spread: float
    tint_spread: float
    opacity: float
    softness: float
    """The blur of its outline, as a share of its side."""

    @property
    def is_long(self) -> bool:
        """Whether it is laid as rods are."""
        return bool(self.extent[1] > _LONG * self.extent[0])

    @property
    def extent(self) -> Array:
        """The usual width and height of a member, before it is turned."""
        size = np.array(self.pictures[0].size)
        return size * self.side / np.sqrt(size.prod())

    def member(
        self, rng: np.random.Generator, zoom: float, turn: float, light: float
    ) -> Image.Image:
        """One of the kind, ready to paste."""
        picture = self.pictures[rng.integers(len(self.pictures))]
        stretch = np.exp(self.size_spread * (rng.normal() + 0.4 * rng.normal(size=2)))
        size = np.maximum(np.round(self.extent * zoom * stretch), 3).astype(int)
        picture = picture.resize(tuple(size), Image.Resampling.BILINEAR)
        gains = light * np.exp(self.tint_spread * (rng.normal() + 0.5 * rng.normal(size=3)))
        picture = _recolour(picture, np.diag(gains), np.zeros(3))
        own_turn = 0 if self.is_long else self.angle + self.angle_spread * rng.uniform(-1, 1)
        return picture.rotate(own_turn + turn, Image.Resampling.BILINEAR, expand=True)


def _recolour(picture: Image.Image, matrix: Array, offset: Array) -> Image.Image:
    pixels = np.array(picture)
    pixels[..., :3] = np.clip(pixels[..., :3] @ matrix + offset, 0, 255)
    return Image.fromarray(pixels)


def _dyed(picture: Image.Image, colour: Array) -> Image.Image:
    """The same light and shade, about another colour."""
    pixels = np.asarray(picture)
    brightness = np.average(pixels[..., :3].mean(axis=2), weights=pixels[..., 3] + 1e-6)
    return _recolour(picture, np.full((3, 3), 0.25), colour - 0.75 * brightness)


def _inked(picture: Image.Image, colour: Array, share: float) -> Image.Image:
    """The darkest `share` of a thing in another colour. Below zero, it is the lightest."""
    pixels = np.array(picture)
    darkness = -np.sign(share) * pixels[..., :3].mean(axis=2)
    least = np.quantile(darkness[pixels[..., 3] >= pixels[..., 3].max() / 2], 1 - abs(share))
    ink = darkness >= least
    pixels[ink] = np.asarray(_dyed(Image.fromarray(pixels[ink][None]), colour))[0]
    return Image.fromarray(pixels)


def _in_two_colours(kind: Kind, paint: Paint, rng: np.random.Generator) -> list[Kind]:
    """Two kinds that differ in nothing but colour, as go stones do, or the suits of cards."""
    first = random_colour(rng)
    second = other_colour(first, rng)
    return [
        replace(kind, label=f"{kind.label}/{i}", pictures=[paint(p, colour) for p in kind.pictures])
        for i, colour in enumerate((first, second))
    ]


def photo_patch(
    photo: Image.Image, rng: np.random.Generator, shares: tuple[float, float]
) -> Image.Image:
    """A random square of a photo, whose side is within `shares` of the photo's shorter one."""
    side = max(1, round(min(photo.size) * log_uniform(rng, *shares)))
    left, top = (int(rng.integers(length - side + 1)) for length in photo.size)
    return photo.crop((left, top, left + side, top + side))


def random_kind(sources: Sources, side: float, rng: np.random.Generator) -> Kind:
    """A kind whose members are about `side` pixels across."""
    label = ""
    pictures: list[Image.Image] = []
    origin = rng.choice(["cutout", "photo", "two parts", "made up"], p=[0.22, 0.3, 0.09, 0.39])
    if origin == "cutout":
        label, pictures = _from_cutout(sources, rng)
    elif origin == "photo":
        label, pictures = _from_photo(sources, rng)
    elif origin == "two parts":
        label, pictures = _in_two_parts(sources, rng)
    if not pictures:
        ((label, pictures),) = _made_up(sources, 1, rng)
    return _varied(label, pictures, side, rng)


def look_alikes(sources: Sources, side: float, rng: np.random.Generator) -> list[Kind]:
    """Kinds that differ in only one trait."""
    trait = rng.choice(["colour", "ink", "print", "design"], p=[0.17, 0.13, 0.2, 0.5])
    if trait in ("colour", "ink"):
        inked = partial(_inked, share=rng.choice([1, 1, -1]) * rng.uniform(0.15, 0.4))
        paint: Paint = inked if trait == "ink" else _dyed
        return _in_two_colours(random_kind(sources, side, rng), paint, rng)
    first, (label, pictures) = _made_up(sources, 2, rng, printed=trait == "print")
    kind = _varied(*first, side, rng)
    return [kind, replace(kind, label=label, pictures=pictures)]


def _made_up(
    sources: Sources, count: int, rng: np.random.Generator, printed: bool = False
) -> Iterator[tuple[str, list[Image.Image]]]:
    """Each kind is a look-alike of the one before. `printed` ones differ in their ink alone."""
    sample = sources.draw(rng)
    texture = partial(photo_patch, load_as_boxed(sample), rng, (0.04, 0.5))
    design = Design.random(texture, rng)
    if printed:
        design = design.printed(rng)
    for number in range(count):
        yield f"made up {design.seed}/{number}", design.pictures(_VARIANTS, texture, rng)
        design = design.in_other_ink(rng) if printed else design.look_alike(rng)


def _in_two_parts(sources: Sources, rng: np.random.Generator) -> tuple[str, list[Image.Image]]:
    """Things of which each half could pass for a thing, such as capped bottles or spectacles."""
    ((label, bodies),) = _made_up(sources, 1, rng)
    tops, breadth = bodies, 1.0
    if rng.random() < 0.8:
        ((_, tops),), breadth = _made_up(sources, 1, rng), rng.uniform(0.45, 1)
    slimness = log_uniform(rng, 0.8, 1.6)
    length = 1.0 if tops is bodies else rng.uniform(0.6, 1.1)
    body_size = _PART_SIDE, round(_PART_SIDE * slimness)
    top_size = round(_PART_SIDE * breadth), round(_PART_SIDE * slimness * length)
    joint, pictures = round(0.88 * top_size[1]), []
    for top, body in zip(tops, bodies, strict=True):
        whole = Image.new("RGBA", (_PART_SIDE, joint + body_size[1]))
        whole.alpha_composite(top.resize(top_size), ((_PART_SIDE - top_size[0]) // 2, 0))
        whole.alpha_composite(body.resize(body_size), (0, joint))
        pictures.append(whole)
    return label, pictures


def _varied(label: str, pictures: list[Image.Image], side: float, rng: np.random.Generator) -> Kind:
    return Kind(
        label,
        pictures,
        side,
        angle=rng.choice([0, 90, rng.uniform(0, 360)], p=[0.7, 0.15, 0.15]),
        angle_spread=rng.choice([0, 6, 25, 180], p=[0.25, 0.25, 0.15, 0.35]),
        size_spread=rng.choice([0.01, 0.06, 0.13, 0.25], p=[0.3, 0.35, 0.25, 0.1]),
        tint_spread=rng.uniform(0, 0.16),
        opacity=rng.choice([1, rng.uniform(0.3, 0.8)], p=[0.86, 0.14]),
        softness=rng.choice([0, rng.uniform(0.01, 0.08)], p=[0.85, 0.15]),
    )


def _from_cutout(sources: Sources, rng: np.random.Generator) -> tuple[str, list[Image.Image]]:
    path = sources.cutouts[rng.integers(len(sources.cutouts))]
    try:
        with Image.open(path) as file:
            picture = file.convert("RGBA")
    except OSError as error:
        raise DotcountError(f"{path}: not a readable picture; remove it") from error
    picture = picture.crop(picture.getbbox())
    if rng.random() < 0.25:
        return path.stem, [_dyed(picture, random_colour(rng)) for _ in range(_VARIANTS)]
    shuffled = _recolour(picture, rng.permutation(np.eye(3)), np.zeros(3))
    return path.stem, [picture if rng.random() < 0.6 else shuffled]


def _from_photo(sources: Sources, rng: np.random.Generator) -> tuple[str, list[Image.Image]]:
    """Real objects of one label, cut out as ovals or as tiles."""
    sample = sources.draw(rng)
    objects = sample.objects[sides(sample.objects.boxes) >= _LEAST_PHOTO_SIDE]
    if not len(objects):
        return "", []
    label, is_oval = str(rng.choice(objects.labels)), rng.random() < 0.8
    boxes = objects.boxes[objects.labels == label]
    boxes = boxes[np.argsort(-sides(boxes))[: 2 * _VARIANTS]]  # The largest are the least hidden.
    pictures = []
    for box in rng.permutation(boxes)[:_VARIANTS]:
        picture = load_as_boxed(sample).crop(tuple(box)).convert("RGBA")
        picture.thumbnail((128, 128))
        if is_oval and min(picture.size) > 4:
            mask = Image.new("L", picture.size)
            ImageDraw.Draw(mask).ellipse((1, 1, picture.width - 2, picture.height - 2), fill=255)
            picture.putalpha(mask.filter(ImageFilter.GaussianBlur(0.6)))
        pictures.append(picture)
    return label, pictures
