"""TIFF and BigTIFF, which tifffile opens at their full depth."""

import logging
from dataclasses import replace
from typing import BinaryIO

import numpy as np
from PIL import ExifTags, Image
from PIL.TiffImagePlugin import IFDRational
from tifffile import COMPRESSION, EXTRASAMPLE, PHOTOMETRIC, TiffFile, TiffPage

from dotcount.core.errors import DotcountError
from dotcount.core.geometry import Array
from dotcount.io.images.capture import Capture, read_capture
from dotcount.io.images.depth import opacity_to_bytes, to_bytes
from dotcount.io.images.geotiff import read_georeference
from dotcount.io.images.orientation import as_orientation, to_stored, upright, upright_size
from dotcount.io.images.picture import Header, Picture
from dotcount.io.images.pixels import Channels, from_channels
from dotcount.io.images.tiff_pages import find_mask, list_pages

# Without a handler, Python prints tifffile's remarks on every odd tag.
logging.getLogger("tifffile").addHandler(logging.NullHandler())


class TiffDecoder:
    """A `Decoder` whose pages are a stack's slices and time points."""

    def __init__(self, stream: BinaryIO) -> None:
        self._tiff = TiffFile(stream)
        self._pages = list_pages(self._tiff)
        if not self._pages or any(page.tags.imagedepth > 1 for page in self._pages):
            raise DotcountError("holds no flat, full-size picture; export it as a TIFF stack")

    def page_count(self) -> int:
        return len(self._pages)

    def header(self, page: int) -> Header:
        stored = self._pages[page]
        orientation = as_orientation(stored.tags.tags.valueof("Orientation"))
        return Header(upright_size(stored.size, orientation), orientation)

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
        values, alpha = _split_alpha(stored.values(), stored.tags)
        if alpha is None:
            alpha = find_mask(self._tiff, stored)
        if alpha is None:
            alpha = _has_data(values, stored.tags)
        picture = from_channels(_as_light(values, stored.tags), channels, alpha)
        place = read_georeference(stored.tags.geotiff_tags or {})
        if place:
            place = replace(place, matrix=place.matrix @ to_stored(stored.size, orientation))
        return Picture(upright(picture.image, orientation), picture.warnings, place)


def _fractions(tag: object) -> object:
    if not isinstance(tag, tuple):
        return tag
    return [IFDRational(*pair) for pair in zip(tag[::2], tag[1::2], strict=False)]


def _split_alpha(values: Array, tags: TiffPage) -> tuple[Array, Array | None]:
    for position, kind in enumerate(tags.extrasamples, -len(tags.extrasamples)):
        if kind != EXTRASAMPLE.UNSPECIFIED:
            colours, alpha = np.delete(values, position, axis=2), values[..., position]
            if kind == EXTRASAMPLE.ASSOCALPHA:  # The colours are stored multiplied by it.
                share = np.maximum(opacity_to_bytes(alpha), 1)[..., None] / np.float32(255)
                most = np.iinfo(values.dtype).max if values.dtype.kind in "iu" else np.inf
                colours = np.minimum(colours / share, most).astype(values.dtype)
            return colours, alpha
    return values, None


def _has_data(values: Array, tags: TiffPage) -> Array | None:
    """[H, W]: a map marks what lies outside its survey with one value, such as -9999."""
    if "GDAL_NODATA" not in tags.tags:
        return None
    return ((values != tags.nodata) & ~np.isnan(values)).any(axis=2)


def _as_light(values: Array, tags: TiffPage) -> Array:
    """[H, W, channels] in which more is brighter."""
    if tags.photometric == PHOTOMETRIC.PALETTE and tags.colormap is not None:
        colours = tags.colormap.T >> (8 if tags.colormap.max() > 255 else 0)
        return colours.astype(np.uint8)[values[..., 0].astype(np.uint16)]
    if 1 < tags.bitspersample < 8:
        values = values * (255 // (2**tags.bitspersample - 1))
    match tags.photometric:
        case PHOTOMETRIC.MINISBLACK | PHOTOMETRIC.RGB:
            return values
        case PHOTOMETRIC.MINISWHITE:
            return 255 - to_bytes(values)
        case PHOTOMETRIC.YCBCR if tags.compression in (COMPRESSION.JPEG, COMPRESSION.OJPEG):
            return values  # The JPEG decoder has made it RGB.
        case PHOTOMETRIC.YCBCR:
            return _converted(values, "YCbCr")
        case PHOTOMETRIC.SEPARATED if values.shape[2] == 4:
            return _converted(values, "CMYK")
    raise DotcountError("its colours are not grey, RGB, CMYK or a palette; save it as RGB")


def _converted(values: Array, mode: str) -> Array:
    size = values.shape[1], values.shape[0]
    return np.asarray(Image.frombytes(mode, size, to_bytes(values).tobytes()).convert("RGB"))
