"""Cutting examples out of a picture, and finding them in it again."""

import hashlib
from dataclasses import replace

import numpy as np
from PIL import Image

from dotcount.core.examples import Crop
from dotcount.core.geometry import Array, clip_boxes, sides, sizes
from dotcount.core.prompt import Prompt
from dotcount.io.images import Picture, read_image
from dotcount.io.images.writing import image_bytes

_CONTEXT = 2.0
"""What a crop keeps on each side of its box, as a multiple of the box's size."""
_LARGEST_SIDE = 72
"""Larger examples are reduced to this, which is twice what the shipped model looks at."""
_SIGNED_SIDE = 128
"""The most pixels a side that the signature of an 8-bit picture samples."""


def cut_crops(picture: Picture, prompt: Prompt) -> list[Crop]:
    """A crop for each box, as the model would be shown it."""
    prompt = prompt.within(picture.image.size)
    picture = shown_for(picture, prompt)
    pairs = zip(prompt.boxes, prompt.labels.tolist(), strict=True)
    return [_cut(picture, box, label) for box, label in pairs]


def placed_in(picture: Picture, prompt: Prompt) -> Prompt:
    """Turn the crops that were cut from this very picture back into boxes."""
    prompt, crops = prompt.within(picture.image.size), prompt.saved.crops
    if not (here := [crop for crop in crops if is_from(picture, crop)]):
        return prompt
    drawn = zip(prompt.labels.tolist(), map(tuple, prompt.boxes.tolist()), strict=True)
    labels, boxes = zip(*dict.fromkeys([*drawn, *((c.label, c.box) for c in here)]), strict=True)
    placed = replace(prompt, boxes=np.array(boxes), labels=np.array(labels))
    return placed.with_crops(crop for crop in crops if crop not in here)


def shown_for(picture: Picture, prompt: Prompt) -> Picture:
    """The picture in its examples' range of brightness."""
    stored = [c.display_range for c in prompt.saved.crops if c.label and c.display_range]
    return picture.shown_like(prompt.boxes[prompt.labels != ""], stored)


def open_crop(crop: Crop) -> tuple[Image.Image, Array]:
    """A crop's pixels, and its box in them."""
    image, window = read_image(crop.jpeg), np.array(crop.window)
    return image, (crop.box - np.tile(window[:2], 2)) * np.tile(image.size / sizes(window), 2)


def _cut(picture: Picture, box: Array, label: str) -> Crop:
    image, side = picture.image, float(sides(box))
    grown = box + _CONTEXT * side * np.array([-1, -1, 1, 1])
    window = clip_boxes(np.concatenate([np.floor(grown[:2]), np.ceil(grown[2:])]), image.size)
    size = np.ceil((window[2:] - window[:2]) * min(1, _LARGEST_SIDE / side)).astype(int)
    pixels = image.resize(tuple(size), Image.Resampling.BICUBIC, tuple(window))
    return Crop(
        label=label,
        box=tuple(box),
        window=tuple(window),
        picture_size=image.size,
        jpeg=image_bytes(pixels, "JPEG", quality=95, subsampling=0),
        display_range=picture.depth.shown_in if picture.depth else None,
        signature=_signature(picture, window),
    )


def is_from(picture: Picture, crop: Crop) -> bool:
    """Whether the crop was cut from this picture, under any name."""
    if not crop.signature or crop.picture_size != picture.image.size:
        return False
    return crop.signature == _signature(picture, np.array(crop.window))


def _signature(picture: Picture, window: Array) -> str:
    """Of a deep picture's stored values, since how those are shown varies."""
    left, top, right, bottom = corners = tuple(window.astype(int).tolist())
    if picture.depth:
        values = picture.depth.brightness.read(corners)[0]
    else:
        size = min(right - left, _SIGNED_SIDE), min(bottom - top, _SIGNED_SIDE)
        values = np.asarray(picture.image.resize(size, Image.Resampling.NEAREST, corners))
    return hashlib.sha256(values.tobytes()).hexdigest()[:16]
