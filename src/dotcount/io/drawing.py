"""Marked pictures: a dot on every object, with the count."""

from itertools import cycle

import numpy as np
from PIL import Image, ImageDraw, ImageFont
from scipy.spatial import KDTree

from dotcount.core.examples import Examples
from dotcount.core.geometry import Array
from dotcount.core.result import Result

PALETTE = ("#F0E442", "#56B4E9", "#D55E00", "#009E73", "#CC79A7", "#0072B2", "#E69F00")
"""Okabe and Ito's, which colour-blind people can tell apart."""

_SUPERSAMPLING = 4
_LEAST_RADIUS = 2


def mark(image: Image.Image, result: Result, examples: Examples) -> Image.Image:
    """A marked copy of the same size. Dots go on last, so that nothing hides one."""
    canvas = image.copy()
    colours = dict(zip(result.counts, cycle(PALETTE)))
    unit = max(1, round(max(image.size) / 500))
    draw = ImageDraw.Draw(canvas)
    for box, label in zip(examples.boxes, examples.labels, strict=True):
        draw.rectangle(tuple(box), outline=colours.get(label, "white"), width=unit)
        if not label:
            draw.line(tuple(box), fill="white", width=unit)
    several = len(result.counts) > 1
    write_caption(
        canvas,
        {
            f"{label if several else 'Count'}: {n}": colours[label]
            for label, n in result.counts.items()
        },
    )

    radii = _radii(result.points, largest=max(4, round(max(image.size) / 130)))
    marks = list(zip(radii.tolist(), result.labels.tolist(), strict=True))
    dots = {(radius, label): _dot(radius, colours[label]) for radius, label in set(marks)}
    for (x, y), (radius, label) in zip(result.points, marks, strict=True):
        dot = dots[radius, label]
        canvas.paste(dot, (round(x - dot.width / 2), round(y - dot.height / 2)), dot)
    return canvas


def write_caption(canvas: Image.Image, lines: dict[str, str]) -> None:
    """Write each line in its colour, on black, in the top-left corner."""
    draw, size = ImageDraw.Draw(canvas), max(12, max(canvas.size) // 36)
    font, pad, top = ImageFont.load_default(size), size // 4, 0.0
    for text, colour in lines.items():
        _, _, right, bottom = draw.textbbox((pad, top), text, font)
        draw.rectangle((0, top, right + pad, bottom + pad), fill="black")
        draw.text((pad, top), text, colour, font)
        top = bottom + pad


def _radii(points: Array, largest: int) -> Array:
    """Dots shrink where they crowd, to stay apart."""
    gaps = KDTree(points).query(points, k=2)[0][:, 1]
    return np.clip(gaps / 4, _LEAST_RADIUS, largest).round().astype(int)


def _dot(radius: int, colour: str) -> Image.Image:
    rim = max(1, round(radius / 4))
    side = 2 * (radius + rim) * _SUPERSAMPLING
    dot = Image.new("RGBA", (side, side))
    ImageDraw.Draw(dot).ellipse((0, 0, side - 1, side - 1), colour, "black", rim * _SUPERSAMPLING)
    return dot.reduce(_SUPERSAMPLING)
