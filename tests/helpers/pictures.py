"""One small picture, and ways to store it."""

import io

import numpy as np
import tifffile
from PIL import ExifTags, Image

PIXELS = np.random.default_rng(0).integers(0, 256, (20, 30, 3), np.uint8)
GREY = PIXELS[..., 0]

STORED = {
    1: lambda a: a,
    2: np.fliplr,
    3: lambda a: np.rot90(a, 2),
    4: np.flipud,
    5: lambda a: a.swapaxes(0, 1),
    6: np.rot90,
    7: lambda a: np.rot90(a, 2).swapaxes(0, 1),
    8: lambda a: np.rot90(a, -1),
}
"""For each EXIF orientation, what a camera stores of an upright scene."""


def encoded(image, form="PNG", **options):
    file = io.BytesIO()
    image.save(file, form, **options)
    return file.getvalue()


def tiff(array, **options):
    file = io.BytesIO()
    tifffile.imwrite(file, array, **options)
    return file.getvalue()


def as_rgb(grey):
    return np.dstack([grey] * 3)


def camera_tags(taken="2024:05:17 09:30:00", south=(33, 51, 36), west=(70, 30, 0)):
    exif = Image.Exif()
    exif[ExifTags.IFD.Exif] = {ExifTags.Base.DateTimeOriginal: taken}
    exif[ExifTags.IFD.GPSInfo] = {1: "S", 2: south, 3: "W", 4: west}
    return exif


def geo_tags(epsg=32617, pixel_is_point=False):
    """Half-metre pixels, with raster position (2, 4) at 500,000 east and 4,000,000 north."""
    keys = (1, 1, 0, 3, 1024, 0, 1, 1, 1025, 0, 1, 1 + pixel_is_point, 3072, 0, 1, epsg)
    return [
        (33550, "d", 3, (0.5, 0.5, 0)),
        (33922, "d", 6, (2, 4, 0, 500_000, 4_000_000, 0)),
        (34735, "H", len(keys), keys),
    ]
