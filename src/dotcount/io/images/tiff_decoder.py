"""TIFF and BigTIFF, which tifffile opens at their full depth."""

import logging
from collections.abc import Callable
from dataclasses import replace
from functools import cache, partial
from typing import BinaryIO

import numpy as np
from PIL import ExifTags, Image
from PIL.TiffImagePlugin import IFDRational
from tifffile import COMPRESSION, EXTRASAMPLE, PHOTOMETRIC, TiffFile, TiffPage

from dotcount.core.errors import DotcountError
from dotcount.core.geometry import Array
from dotcount.io.images.capture import Capture, read_capture
from dotcount.io.images.depth import Levels, SampleReader, Samples
from dotcount.io.images.geotiff import read_georeference
from dotcount.io.images.orientation import (
    as_orientation,
    to_stored,
    upright_by_window,
    upright_size,
)
from dotcount.io.images.picture import Header, Picture
from dotcount.io.images.pixels import Channels, by_window, cut
from dotcount.io.images.raster import Window, in_memory
from dotcount.io.images.tiff_pages import Page, find_mask, list_pages
from dotcount.io.images.tiff_windows import ByteReader, PlaneWindows

# Without a handler, Python prints tifffile's remarks on every odd tag.
logging.getLogger("tifffile").addHandler(logging.NullHandler())


class TiffDecoder:
    """A `Decoder` whose pages are a stack's slices and time points."""

    def __init__(self, stream: BinaryIO, read_bytes: ByteReader) -> None:
        """`read_bytes` serves the pages that are read by window, which outlive `stream`."""
        self._tiff, self._read_bytes = TiffFile(stream), read_bytes
        self._pages = list_pages(self._tiff)
        if not self._pages or any(page.tags.imagedepth > 1 for page in self._pages):
            raise DotcountError("holds no flat, full-size picture; export it as a TIFF stack")

    def page_count(self) -> int:
        return len(self._pages)

    def header(self, page: int) -> Header:
        stored = self._pages[page]
        orientation = as_orientation(stored.tags.tags.valueof("Orientation"))
        return Header(upright_size(stored.size, orientation), orientation, stored.is_windowed)

    def capture(self) -> Capture:
        """tifffile gives tags by name, and fractions as their numerators and denominators."""
        tags = self._tiff.pages.first.tags
        exif, gps = (tags.valueof(name) or {} for name in ("ExifTag", "GPSTag"))
        return read_capture(
            {tag: exif[tag.name] for tag in ExifTags.Base if tag.name in exif},
            {tag: _fractions(gps[tag.name]) for tag in ExifTags.GPS if tag.name in gps},
        )

    def decode(self, page: int, channels: Channels) -> Picture:
        stored, orientation = self._pages[page], self.header(page).orientation
        read = partial(_with_alpha, self._samples(stored), stored.tags)
        stored_levels = cache(partial(Levels.of, read, stored.size))
        as_light = partial(_as_light, read, stored.tags, stored_levels)
        image, warnings = by_window(as_light, stored.size, channels)
        image = upright_by_window(image, orientation)
        place = read_georeference(stored.tags.geotiff_tags or {})
        if place:
            place = replace(place, matrix=place.matrix @ to_stored(stored.size, orientation))
        return Picture(image if stored.is_windowed else in_memory(image), warnings, place)

    def _samples(self, page: Page) -> SampleReader:
        """Every channel as it is stored, and the page's mask."""
        mask = find_mask(self._tiff, page)
        if not page.is_windowed:
            return partial(cut, page.values(), None if mask is None else mask.asarray() > 0)
        values = page.windows(self._read_bytes)
        shown = None if mask is None else PlaneWindows(mask, mask, self._read_bytes)
        return lambda at: (values(at), shown(at)[..., 0] > 0 if shown else None)


def _fractions(tag: object) -> object:
    if not isinstance(tag, tuple):
        return tag
    return [IFDRational(*pair) for pair in zip(tag[::2], tag[1::2], strict=False)]


def _with_alpha(read: SampleReader, tags: TiffPage, window: Window) -> Samples:
    """Opacity comes from a channel, or else from a mask, or else from a no-data value."""
    values, mask = read(window)
    if (position := _alpha_position(tags)) is not None:
        return np.delete(values, position, axis=2), values[..., position]
    return values, _has_data(values, tags) if mask is None else mask


def _alpha_position(tags: TiffPage) -> int | None:
    extras = enumerate(tags.extrasamples, -len(tags.extrasamples))
    return next((position for position, kind in extras if kind != EXTRASAMPLE.UNSPECIFIED), None)


def _has_data(values: Array, tags: TiffPage) -> Array | None:
    """[H, W]: a map marks what lies outside its survey with one value, such as -9999."""
    if "GDAL_NODATA" not in tags.tags:
        return None
    return ((values != tags.nodata) & ~np.isnan(values)).any(axis=2)


def _as_light(
    read: SampleReader, tags: TiffPage, levels: Callable[[], Levels], window: Window
) -> Samples:
    """Samples in which more is brighter. `levels` takes a pass over the file, and few need it."""
    values, alpha = read(window)
    if alpha is not None and EXTRASAMPLE.ASSOCALPHA in tags.extrasamples:
        # The colours are stored multiplied by it.
        share = np.maximum(levels().opacity_to_bytes(alpha), 1)[..., None] / np.float32(255)
        most = np.iinfo(values.dtype).max if values.dtype.kind in "iu" else np.inf
        values = np.minimum(values / share, most).astype(values.dtype)
    return _colours(values, tags, levels), alpha


def _colours(values: Array, tags: TiffPage, levels: Callable[[], Levels]) -> Array:
    if tags.photometric == PHOTOMETRIC.PALETTE and tags.colormap is not None:
        colours = tags.colormap.T >> (8 if tags.colormap.max() > 255 else 0)
        return colours.astype(np.uint8)[values[..., 0].astype(np.uint16)]
    if 1 < tags.bitspersample < 8:
        values = values * (255 // (2**tags.bitspersample - 1))
    match tags.photometric:
        case PHOTOMETRIC.MINISBLACK | PHOTOMETRIC.RGB:
            return values
        case PHOTOMETRIC.MINISWHITE:
            return 255 - levels().to_bytes(values)
        case PHOTOMETRIC.YCBCR if tags.compression in (COMPRESSION.JPEG, COMPRESSION.OJPEG):
            return values  # The JPEG decoder has made it RGB.
        case PHOTOMETRIC.YCBCR:
            return _converted(levels().to_bytes(values), "YCbCr")
        case PHOTOMETRIC.SEPARATED if values.shape[2] == 4:
            return _converted(levels().to_bytes(values), "CMYK")
    raise DotcountError("its colours are not grey, RGB, CMYK or a palette; save it as RGB")


def _converted(values: Array, mode: str) -> Array:
    size = values.shape[1], values.shape[0]
    return np.asarray(Image.frombytes(mode, size, values.tobytes()).convert("RGB"))
