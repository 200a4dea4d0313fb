"""Made-up things: a random outline, painted and lit."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from numpy.typing import ArrayLike
from PIL import Image, ImageDraw
from scipy.ndimage import distance_transform_edt, gaussian_filter

from dotcount.core.geometry import Array
from dotcount.training.augment import log_uniform

_SIDE = 64
_DISTINCT = 150
_FORMS = {"disc": 0.3, "box": 0.22, "polygon": 0.12, "blob": 0.16, "stick": 0.14, "rod": 0.17}
_TRIMS = {"none": 3, "rim": 2, "cap": 1, "band": 0.8, "core": 0.8, "mottle": 1, "sign": 2}
_TURN = np.linspace(0, 2 * np.pi, 64, endpoint=False)

Texture = Callable[[], Image.Image]
"""Gives another patch of a photo on each call."""


def random_colour(rng: np.random.Generator) -> Array:
    """RGB from 0 to 255: vivid, dull, black and white are all common."""
    if rng.random() < 0.2:
        return np.full(
            3, rng.choice([rng.uniform(10, 50), rng.uniform(50, 210), rng.uniform(210, 255)])
        )
    vivid = 255 * rng.beta(0.6, 0.6, 3)
    return vivid + rng.uniform(0, 0.6) * (vivid.mean() - vivid)


def other_colour(colours: ArrayLike, rng: np.random.Generator) -> Array:
    """One that a person would tell from each of `colours`, though it may be a neighbour."""
    while np.abs((other := random_colour(rng)) - np.array(colours)).sum(axis=-1).min() < _DISTINCT:
        pass
    return other


def _outline(form: str, rng: np.random.Generator) -> tuple[Array, float]:
    """A polygon in the square from -1 to 1, and the shape's width over its height."""
    circle = np.column_stack([np.cos(_TURN), np.sin(_TURN)])
    if form == "disc":
        return circle, 1.0 if rng.random() < 0.6 else log_uniform(rng, 0.55, 1.8)
    if form == "box":
        return np.sign(circle) * np.abs(circle) ** rng.uniform(0.02, 0.5), log_uniform(rng, 0.5, 2)
    if form == "polygon":
        angles = np.linspace(0, 2 * np.pi, rng.integers(3, 7), endpoint=False) - np.pi / 2
        return np.column_stack([np.cos(angles), np.sin(angles)]), 1.0
    if form == "blob":
        waves = [
            rng.uniform(0, 0.35 / k) * np.cos(k * _TURN + rng.uniform(0, 7)) for k in range(2, 8)
        ]
        radii = 1 + np.sum(waves, axis=0)
        return circle * (radii / radii.max())[:, None], log_uniform(rng, 0.6, 1.6)
    ys = np.linspace(-1, 1, 24)
    if form == "rod":  # A needle, a plank or a worm.
        bend = rng.choice([0, rng.uniform(0, 1)], p=[0.7, 0.3])
        spine, half = bend * np.cos(rng.uniform(1.5, 4) * ys), (1.02 - np.abs(ys) ** 30) ** 0.4
        xs = np.concatenate([spine + half, (spine - half)[::-1]])
        polygon = np.column_stack([2 * (xs - xs.min()) / np.ptp(xs) - 1, [*ys, *ys[::-1]]])
        return polygon, 1 / log_uniform(rng, 4, 40)
    # A pen or a bottle: one end may be narrower.
    neck = rng.choice([1, rng.uniform(0.3, 0.9)])
    xs = np.where(ys < rng.uniform(-0.6, 0.1), neck, 1) * (1.02 - np.abs(ys) ** 12) ** 0.4
    return np.column_stack([[*xs, *-xs[::-1]], [*ys, *ys[::-1]]]), log_uniform(rng, 0.11, 0.6)


def _mask(form: str, rng: np.random.Generator) -> Array:
    polygon, aspect = _outline(form, rng)
    size = np.round(_SIDE * np.array([aspect**0.5, aspect**-0.5])).astype(int)
    image = Image.new("L", tuple(2 * size))
    ImageDraw.Draw(image).polygon(((polygon + 1) * size).ravel().tolist(), fill=255)
    if rng.random() < 0.1 and form != "rod":
        hole = polygon * rng.uniform(0.3, 0.7)
        ImageDraw.Draw(image).polygon(((hole + 1) * size).ravel().tolist(), fill=0)
    return np.asarray(image.reduce(2))


def _lighting(depth: Array, rng: np.random.Generator) -> tuple[Array, Array]:
    """Shade to multiply by and shine to add, for a dome or a slab; or neither, for a drawing."""
    if rng.random() < 0.25:
        return np.ones_like(depth), np.zeros_like(depth)
    bevel = depth.max() * rng.choice([1, 1, rng.uniform(0.15, 0.6)])
    rise = np.minimum(depth, bevel)
    height = gaussian_filter(np.sqrt(rise * (2 * bevel - rise)), 1.2)
    normals = np.dstack([*np.gradient(height), np.ones_like(depth)])
    light = np.array([*rng.normal(0, 0.45, 2), 1])
    facing = np.maximum(
        normals @ light / np.linalg.norm(normals, axis=2) / np.linalg.norm(light), 0
    )
    ambient = rng.uniform(0.25, 0.8)
    shine = rng.choice([0, 200]) * facing ** rng.uniform(30, 150) * (bevel == depth.max())
    return ambient + (1.05 - ambient) * facing, shine


def _draw(shares: dict[str, float], rng: np.random.Generator) -> str:
    return str(rng.choice(list(shares), p=np.divide(list(shares.values()), sum(shares.values()))))


def _strokes(shape: tuple[int, ...], weight: float, rng: np.random.Generator) -> Array:
    """Something like a printed letter or number, which differs from one member to the next."""
    image, size = Image.new("1", (shape[1], shape[0])), np.array(shape[::-1])
    for _ in range(rng.integers(3, 8)):
        corners = size * rng.uniform(0.24, 0.76, (rng.integers(2, 4), 2))
        ImageDraw.Draw(image).line(corners.ravel().tolist(), 1, round(2 + 3 * weight))
    return np.asarray(image)


def _trimmed(trim: str, depth: Array, extent: float, rng: np.random.Generator) -> Array:
    """Where the second colour goes. `extent`, from 0 to 1, is the same for a whole kind."""
    along = np.linspace(0, 1, len(depth))[:, None] + np.zeros_like(depth)
    if trim == "mottle":
        noise = gaussian_filter(rng.normal(size=depth.shape), 1.5 + 2 * extent)
        return (noise > 0.3 * noise.std()) & (depth > 0.3 * depth.max())
    if trim == "sign":
        return _strokes(depth.shape, extent, rng) & (depth > 1)
    return {
        "none": depth < 0,
        "rim": depth < 1.5 + 4.5 * extent,
        "cap": along < 0.2 + 0.3 * extent,
        "band": np.abs(along - 0.55) < 0.08 + 0.17 * extent,
        "core": depth > (0.8 - 0.3 * extent) * depth.max(),
    }[trim]


@dataclass(frozen=True, eq=False)
class Design:
    """The design of a made-up kind: what its members have in common."""

    form: str
    body: Array
    trim: str
    trim_colour: Array
    assorted: bool
    """The members differ in colour and pattern, as marbles do."""
    pattern: Image.Image
    seed: int
    """Decides the proportions, the lighting and the strength of the pattern."""

    @classmethod
    def random(cls, texture: Texture, rng: np.random.Generator) -> Self:
        body, seed = random_colour(rng), int(rng.integers(2**62))
        trim = _draw(_TRIMS, rng), other_colour(body, rng)
        return cls(_draw(_FORMS, rng), body, *trim, rng.random() < 0.25, texture(), seed)

    def look_alike(self, rng: np.random.Generator) -> Self:
        """A kind that differs from this one only in its form, its colour or its trim."""
        trait = "form" if self.assorted else rng.choice(["form", "body", "trim", "trim"])
        if trait == "form":
            # A smooth blob can pass for a disc, and a stick for a rod.
            alike = {"disc": "blob", "blob": "disc", "rod": "stick", "stick": "rod"}
            others = {f: p for f, p in _FORMS.items() if f not in (self.form, alike.get(self.form))}
            return replace(self, form=_draw(others, rng))
        if trait == "body" or self.trim == "none":
            return replace(self, body=other_colour(self.body, rng))
        return self.in_other_ink(rng)

    def printed(self, rng: np.random.Generator) -> Self:
        """A kind of one colour that bears signs, as tiles, keys and game pieces do."""
        return replace(self, form=str(rng.choice(["disc", "box"])), trim="sign", assorted=False)

    def in_other_ink(self, rng: np.random.Generator) -> Self:
        """A kind whose trim is of another colour, which still shows on its body."""
        return replace(self, trim_colour=other_colour([self.trim_colour, self.body], rng))

    def pictures(self, count: int, texture: Texture, rng: np.random.Generator) -> list[Image.Image]:
        """RGBA pictures of members."""
        mask = _mask(self.form, np.random.default_rng([self.seed, 0]))
        depth = distance_transform_edt(np.pad(mask > 127, 1))[1:-1, 1:-1]
        common = np.random.default_rng([self.seed, 1])
        extent, patterned = common.random(), common.choice([0, 0.3, 0.6], p=[0.4, 0.3, 0.3])
        shade, shine = _lighting(depth, common)
        body, pattern, things = self.body, self.pattern, []
        for _ in range(count):
            if self.assorted:
                body, pattern = random_colour(rng), texture()
            strength = patterned / 0.6 if self.assorted else patterned
            paint = body + strength * (np.asarray(pattern.resize(mask.shape[::-1])) - body)
            paint[_trimmed(self.trim, depth, extent, rng)] = self.trim_colour
            lit = np.clip(paint * shade[..., None] + shine[..., None], 0, 255)
            things.append(Image.fromarray(np.dstack([lit.astype(np.uint8), mask])))
        return things
