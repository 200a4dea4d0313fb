"""Reading a picture from any source, within the limits that were asked for."""

import os
from dataclasses import replace

import numpy as np
from PIL import Image, ImageOps

from dotcount.core.errors import DotcountError
from dotcount.core.geometry import Array, Size
from dotcount.core.reading import Reading
from dotcount.io.images.opening import FileSource, explained, open_picture
from dotcount.io.images.picture import Picture, PictureFile
from dotcount.io.images.pixels import from_array, from_pillow

ImageSource = FileSource | Image.Image | Array


def read_image(source: ImageSource) -> Image.Image:
    """Load a path, a file's bytes, a PIL image or an array. The source is never changed."""
    return read_picture(source, Reading()).image


def read_picture(source: ImageSource, reading: Reading) -> Picture:
    """Load one page of a source, with what is known about it."""
    if isinstance(source, str | os.PathLike | bytes):
        with open_picture(source) as file:
            return read_page(file, reading)
    if not isinstance(source, np.ndarray | Image.Image):
        raise DotcountError(
            f"a {type(source).__name__} is not a picture; "
            "pass a path, bytes, a PIL image or an array"
        )
    with explained(source):
        if reading.page not in (None, 1):
            raise DotcountError("only a file has pages; pass its path, or the one page")
        if isinstance(source, np.ndarray):
            return from_array(source, reading.channels)
        return _read_pillow(source, reading)


def read_page(file: PictureFile, reading: Reading) -> Picture:
    """Decode the page that was asked for, or the only one."""
    pages, page = file.page_count(), reading.page or 1
    if reading.page is None and pages > 1:
        raise DotcountError(f"holds {pages} pages; choose one with --page (page= in Python)")
    if page > pages:
        raise DotcountError(f"has no page {page}; choose from 1 to {pages}")
    _refuse_size(file.header(page - 1).size, reading)
    return file.decode(page - 1, reading.channels)


def _read_pillow(image: Image.Image, reading: Reading) -> Picture:
    _refuse_size(image.size, reading)
    picture = from_pillow(ImageOps.exif_transpose(image), reading.channels)
    if image.format == "MPO" or not getattr(image, "is_animated", False):
        return picture
    return replace(picture, warnings=(f"only page {image.tell() + 1} of several is counted",))


def _refuse_size(size: Size, reading: Reading) -> None:
    width, height = size
    if not width * height:
        raise DotcountError("an image of no pixels is not a picture; check how it was cropped")
    if width * height > reading.max_megapixels * 1e6:
        raise DotcountError(
            f"{width}x{height} is over the limit of {reading.max_megapixels:g} megapixels; "
            "raise it with --max-megapixels (max_megapixels= in Python)"
        )
