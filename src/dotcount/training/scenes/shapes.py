"""Made-up things: a random outline, painted and lit."""

from collections.abc import Callable

import numpy as np
from PIL import Image, ImageDraw
from scipy.ndimage import distance_transform_edt, gaussian_filter

from dotcount.core.geometry import Array
from dotcount.training.augment import log_uniform

_SIDE = 64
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


def _outline(rng: np.random.Generator) -> tuple[Array, float]:
    """A polygon in the square from -1 to 1, and the shape's width over its height."""
    circle = np.column_stack([np.cos(_TURN), np.sin(_TURN)])
    form = rng.choice(["disc", "box", "polygon", "blob", "stick"], p=[0.3, 0.22, 0.12, 0.16, 0.2])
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
    # A pen or a bottle: one end may be narrower.
    ys = np.linspace(-1, 1, 24)
    neck = rng.choice([1, rng.uniform(0.3, 0.9)])
    xs = np.where(ys < rng.uniform(-0.6, 0.1), neck, 1) * (1.02 - np.abs(ys) ** 12) ** 0.4
    return np.column_stack([[*xs, *-xs[::-1]], [*ys, *ys[::-1]]]), log_uniform(rng, 0.11, 0.6)


def _mask(rng: np.random.Generator) -> Array:
    polygon, aspect = _outline(rng)
    size = np.round(_SIDE * np.array([aspect**0.5, aspect**-0.5])).astype(int)
    image = Image.new("L", tuple(2 * size))
    ImageDraw.Draw(image).polygon(((polygon + 1) * size).ravel().tolist(), fill=255)
    if rng.random() < 0.1:
        hole = polygon * rng.uniform(0.3, 0.7)
        ImageDraw.Draw(image).polygon(((hole + 1) * size).ravel().tolist(), fill=0)
    return np.asarray(image.reduce(2))


def _lighting(depth: Array, rng: np.random.Generator) -> tuple[Array, Array]:
    """Shade to multiply by and shine to add, for a dome or a slab; or neither, for a drawing."""
    if rng.random() < 0.25:
        return np.ones_like(depth), np.zeros_like(depth)
    bevel = depth.max() * rng.choice([1, 1, rng.uniform(0.15, 0.6)])
    height = gaussian_filter(np.sqrt(bevel**2 - np.maximum(bevel - depth, 0) ** 2), 1.2)
    normals = np.dstack([*np.gradient(height), np.ones_like(depth)])
    light = np.array([*rng.normal(0, 0.45, 2), 1])
    facing = np.maximum(
        normals @ light / np.linalg.norm(normals, axis=2) / np.linalg.norm(light), 0
    )
    ambient = rng.uniform(0.25, 0.8)
    shine = rng.choice([0, 200]) * facing ** rng.uniform(30, 150) * (bevel == depth.max())
    return ambient + (1.05 - ambient) * facing, shine


def made_up_things(rng: np.random.Generator, texture: Texture, variants: int) -> list[Image.Image]:
    """RGBA pictures of one new kind. They may differ in colour or pattern, as marbles do."""
    mask = _mask(rng)
    depth = distance_transform_edt(np.pad(mask > 127, 1))[1:-1, 1:-1]
    shade, shine = _lighting(depth, rng)
    body, trim = random_colour(rng), random_colour(rng)
    along = np.linspace(0, 1, len(mask))[:, None] + np.zeros_like(depth)
    trimmed = [
        np.zeros_like(mask, dtype=bool),
        depth < rng.uniform(1.5, 6),  # a rim
        along < rng.uniform(0.2, 0.5),  # a cap
        np.abs(along - rng.uniform(0.4, 0.7)) < rng.uniform(0.08, 0.25),  # a label
        depth > rng.uniform(0.5, 0.8) * depth.max(),  # a core
    ][rng.choice(5, p=[0.4, 0.24, 0.16, 0.12, 0.08])]
    assorted, patterned = rng.random() < 0.4, rng.choice([0, 0.3, 0.6, 1], p=[0.35, 0.25, 0.2, 0.2])
    pattern = texture()
    things = []
    for _ in range(variants):
        if assorted:
            body, pattern = random_colour(rng), texture()
        paint = body + patterned * (np.asarray(pattern.resize(mask.shape[::-1])) - body)
        paint[trimmed] = trim
        lit = np.clip(paint * shade[..., None] + shine[..., None], 0, 255)
        things.append(Image.fromarray(np.dstack([lit.astype(np.uint8), mask])))
    return things
