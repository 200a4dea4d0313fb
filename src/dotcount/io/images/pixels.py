"""From any mode, depth and number of channels to 8-bit RGB."""

from collections.abc import Sequence

import numpy as np
from PIL import Image

from dotcount.core.errors import DotcountError
from dotcount.core.geometry import Array
from dotcount.io.images.depth import opacity_to_bytes, to_bytes
from dotcount.io.images.picture import Picture

Channels = Sequence[int] | None

_DEEP_MODES = ("I", "F", "I;16", "I;16B", "I;16L", "I;16N")


def from_pillow(image: Image.Image, channels: Channels = None) -> Picture:
    """Convert a PIL image of any mode. An RGB one is not copied."""
    if image.mode in _DEEP_MODES:
        return from_channels(np.asarray(image)[..., None], channels)
    if image.has_transparency_data:
        with_alpha = (image.convert("LA") if image.mode == "La" else image).convert("RGBA")
        image = _on_white(with_alpha, with_alpha.getchannel("A"))
    image = image if image.mode == "RGB" else image.convert("RGB")
    return from_channels(np.asarray(image), channels) if channels else Picture(image)


def from_array(array: Array, channels: Channels = None) -> Picture:
    """Convert an array with its channels first or last. The last of four is opacity."""
    if array.ndim not in (2, 3) or not array.size or array.dtype.kind not in "buif":
        raise DotcountError(
            f"an array of {array.dtype} with the shape {array.shape} is not a picture; "
            "pass numbers as height x width, with any channels first or last"
        )
    values = np.atleast_3d(array)
    if array.ndim == 3 and values.shape[2] > 4 and len(values) < values.shape[2]:
        values = np.moveaxis(values, 0, 2)
    if values.shape[2] == 2 and not channels:
        raise DotcountError(
            "the second of two channels may be opacity or colour; "
            "pass channels=[1], or channels=[1, 2] for red and green"
        )
    if values.shape[2] == 4 and not channels:
        return from_channels(values[..., :3], alpha=values[..., 3])
    return from_channels(values, channels)


def from_channels(values: Array, channels: Channels = None, alpha: Array | None = None) -> Picture:
    """Convert `values` [H, W, channels], and lay them on white by `alpha` [H, W]."""
    values, warnings = _pick(values, channels)
    colours = to_bytes(values, None if alpha is None else alpha > 0)
    if colours.shape[2] == 2:
        colours = np.pad(colours, ((0, 0), (0, 0), (0, 1)))
    image = Image.fromarray(colours[..., 0] if colours.shape[2] == 1 else colours)
    if alpha is not None:
        image = _on_white(image, Image.fromarray(opacity_to_bytes(alpha)))
    return Picture(image if image.mode == "RGB" else image.convert("RGB"), warnings)


def _pick(values: Array, channels: Channels) -> tuple[Array, tuple[str, ...]]:
    count = values.shape[2]
    if channels:
        if max(channels) > count:
            raise DotcountError(f"has no channel {max(channels)}; choose from 1 to {count}")
        return values[..., np.subtract(channels, 1)], ()
    fix = "choose up to three with --channels, such as 1 or 3,2,1 (channels= in Python)"
    if count > 4:
        raise DotcountError(f"has {count} channels; {fix}")
    return values[..., :3], (f"the fourth channel is left out; {fix}",) if count == 4 else ()


def _on_white(image: Image.Image, alpha: Image.Image) -> Image.Image:
    canvas = Image.new("RGB", image.size, "white")
    canvas.paste(image, mask=alpha)
    return canvas
