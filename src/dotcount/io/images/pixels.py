"""From any mode, depth and number of channels to 8-bit RGB."""

from collections.abc import Sequence
from functools import partial

import numpy as np
from PIL import Image

from dotcount.core.errors import DotcountError
from dotcount.core.geometry import Array, Size
from dotcount.io.images.depth import FIRST_PIXEL, Levels, SampleReader, Samples
from dotcount.io.images.picture import Picture
from dotcount.io.images.raster import Window, WindowedImage, assemble

Channels = Sequence[int] | None
Warnings = tuple[str, ...]

_DEEP_MODES = ("I", "F", "I;16", "I;16B", "I;16L", "I;16N")


def from_pillow(image: Image.Image, channels: Channels = None) -> Picture:
    """Convert a PIL image of any mode. An RGB one is not copied."""
    if image.mode in _DEEP_MODES:
        return from_channels(np.asarray(image)[..., None], channels)
    if image.has_transparency_data:
        image = assemble(image.size, partial(_flattened, image))
    image = image if image.mode == "RGB" else image.convert("RGB")
    if not channels:
        return Picture(image)
    return _whole(*by_window(lambda at: (np.asarray(image.crop(at)), None), image.size, channels))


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
    size = values.shape[1], values.shape[0]
    return _whole(*by_window(partial(cut, values, alpha), size, channels))


def by_window(read: SampleReader, size: Size, channels: Channels) -> tuple[WindowedImage, Warnings]:
    """Decide once how a picture is shown, so that all its windows are converted alike."""

    def picked(window: Window) -> Samples:
        values, alpha = read(window)
        return _pick(values, channels)[0], alpha

    _, warnings = _pick(read(FIRST_PIXEL)[0], channels)
    levels = Levels.of(picked, size)
    return WindowedImage(size, lambda window: _shown(*picked(window), levels)), warnings


def cut(values: Array, alpha: Array | None, window: Window) -> Samples:
    """A window of samples that are in memory."""
    part = np.s_[window[1] : window[3], window[0] : window[2]]
    return values[part], None if alpha is None else alpha[part]


def _whole(image: WindowedImage, warnings: Warnings) -> Picture:
    return Picture(assemble(image.size, image.read), warnings)


def _shown(values: Array, alpha: Array | None, levels: Levels) -> Image.Image:
    colours = levels.to_bytes(values)
    if colours.shape[2] == 2:
        colours = np.pad(colours, ((0, 0), (0, 0), (0, 1)))
    image = Image.fromarray(colours[..., 0] if colours.shape[2] == 1 else colours)
    if alpha is not None:
        image = _on_white(image, Image.fromarray(levels.opacity_to_bytes(alpha)))
    return image if image.mode == "RGB" else image.convert("RGB")


def _flattened(image: Image.Image, window: Window) -> Image.Image:
    part = image.crop(window)
    with_alpha = (part.convert("LA") if part.mode == "La" else part).convert("RGBA")
    return _on_white(with_alpha, with_alpha.getchannel("A"))


def _pick(values: Array, channels: Channels) -> tuple[Array, Warnings]:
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
