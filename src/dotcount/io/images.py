"""Pictures as a viewer shows them: upright, in 8-bit RGB."""

import io
import os
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from PIL import ExifTags, Image, ImageOps, UnidentifiedImageError

from dotcount.core.errors import DotcountError
from dotcount.core.files import atomically
from dotcount.core.geometry import Array, Size

ImageSource = str | os.PathLike[str] | bytes | Image.Image | Array

_DEEP_MODES = ("I", "F", "I;16", "I;16B", "I;16L", "I;16N")


@dataclass(frozen=True)
class Header:
    """What a file says of its picture."""

    size: Size
    """As a viewer shows it."""
    orientation: int
    """EXIF's, from 1 to 8."""


def read_header(path: str | os.PathLike[str]) -> Header:
    """Read a picture's size and orientation, and decode nothing."""
    with _explained(os.fspath(path)), Image.open(path) as file:
        stated = Image.Image.getexif(file).get(ExifTags.Base.Orientation)
        orientation = int(stated) if stated and stated in range(1, 9) else 1
        turned = orientation > 4 and file.format != "TIFF"
        return Header((file.height, file.width) if turned else file.size, orientation)


def read_image(source: ImageSource) -> Image.Image:
    """Load a path, a file's bytes, a PIL image or an array. The source is never changed."""
    if isinstance(source, np.ndarray):
        return _to_rgb(_from_array(source))
    if not isinstance(source, str | os.PathLike | bytes | Image.Image):
        raise DotcountError(
            f"a {type(source).__name__} is not a picture; "
            "pass a path, bytes, a PIL image or an array"
        )
    name = os.fspath(source) if isinstance(source, str | os.PathLike) else "the picture"
    with _explained(name):
        if isinstance(source, Image.Image):
            if 0 in source.size:
                raise DotcountError(
                    "an image of no pixels is not a picture; check how it was cropped"
                )
            return _to_rgb(ImageOps.exif_transpose(source))
        with Image.open(io.BytesIO(source) if isinstance(source, bytes) else Path(source)) as file:
            _refuse_stack(file, name)
            return _to_rgb(ImageOps.exif_transpose(file))


@contextmanager
def _explained(name: str) -> Iterator[None]:
    try:
        yield
    except FileNotFoundError as error:
        raise DotcountError(f"{name}: no such file; check the path") from error
    except UnidentifiedImageError as error:
        raise DotcountError(
            f"{name}: not a picture that dotcount can read; save it as JPEG, PNG or TIFF"
        ) from error
    except Image.DecompressionBombError as error:
        raise DotcountError(f"{name}: {error} Count it in parts.") from error
    except (OSError, SyntaxError, ValueError, EOFError) as error:  # Pillow's decoders raise all.
        reason = getattr(error, "strerror", None) or error
        raise DotcountError(
            f"{name}: cannot be read ({reason}); check that it is a whole, readable picture"
        ) from error


def _refuse_stack(file: Image.Image, name: str) -> None:
    # A camera's MPO file is one photo followed by its previews.
    if file.format != "MPO" and getattr(file, "is_animated", False):
        raise DotcountError(f"{name}: holds several pages or frames; save each as its own picture")


def _to_rgb(image: Image.Image) -> Image.Image:
    if image.mode in _DEEP_MODES:
        image = _from_array(np.asarray(image))
    if image.has_transparency_data:
        image = Image.alpha_composite(Image.new("RGBA", image.size, "white"), image.convert("RGBA"))
    return image if image.mode == "RGB" else image.convert("RGB")


def _from_array(array: Array) -> Image.Image:
    if array.ndim == 3 and array.shape[2] > 4 >= array.shape[0]:
        array = np.moveaxis(array, 0, 2)
    if array.ndim == 3 and array.shape[2] == 1:
        array = array[..., 0]
    is_picture = array.ndim == 2 or (array.ndim == 3 and array.shape[2] in (3, 4))
    if not is_picture or not array.size or array.dtype.kind not in "buif":
        raise DotcountError(
            f"an array of {array.dtype} with the shape {array.shape} is not a picture; "
            "pass numbers as height x width, with 1, 3 or 4 channels"
        )
    return Image.fromarray(array if array.dtype == np.uint8 else _to_bytes(array))


def _to_bytes(array: Array) -> Array:
    """Keep 0 to 1, or whole numbers to 255, as they are meant, and stretch anything else to fit."""
    values = np.nan_to_num(array.astype(np.float32), posinf=0, neginf=0)
    low, high = float(values.min()), float(values.max())
    if low >= 0 and (high <= 1 or (high <= 255 and not (values % 1).any())):
        low, high = 0, 1 if high <= 1 else 255
    return np.round((values - low) * (255 / ((high - low) or 1))).astype(np.uint8)


def write_image(image: Image.Image, path: Path) -> None:
    """Save a picture in the format of its suffix. A JPEG keeps full colour, for small dots."""
    with atomically(path) as scratch:
        image.save(scratch, quality=92, subsampling=0)
