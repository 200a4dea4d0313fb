"""Drawn Petri dishes, on a bench and under a lamp to one side."""

import numpy as np
from PIL import Image, ImageDraw


def dish_photo(circles, size=(400, 300), seed=0, bench=(70, 70, 75), agar=(190, 160, 90), tilt=1):
    rng = np.random.default_rng(seed)
    image = Image.new("RGB", size, bench)
    draw = ImageDraw.Draw(image)
    draw.rectangle((5, 5, 70, 30), "white")
    for x, y, radius in circles:
        box = (x - radius, y - radius * tilt, x + radius, y + radius * tilt)
        draw.ellipse(box, agar, (215, 215, 210), max(1, round(radius / 40)))
        for angle, reach in rng.uniform(0, 1, (60, 2)):
            place = 0.9 * radius * reach**0.5 * np.exp(2j * np.pi * angle)
            draw.circle((x + place.real, y + place.imag), radius / 30, "ivory")
    light = np.linspace(0.25, 1.1, size[0])[:, None] * np.linspace(1, 0.7, size[1])[:, None, None]
    pixels = np.asarray(image) * light + rng.normal(0, 4, (size[1], size[0], 3))
    return Image.fromarray(pixels.clip(0, 255).astype(np.uint8))
