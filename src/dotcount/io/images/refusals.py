"""One-line errors for pictures that cannot or must not be decoded."""

import os
from collections.abc import Iterator
from contextlib import contextmanager

from PIL import UnidentifiedImageError

from dotcount.core.errors import DotcountError
from dotcount.core.geometry import Size


@contextmanager
def named(name: object) -> Iterator[None]:
    """Put a picture's name in front of any error about it."""
    try:
        yield
    except DotcountError as error:
        raise DotcountError(f"{name}: {error}") from error


@contextmanager
def explained(source: object) -> Iterator[None]:
    """Turn whatever goes wrong in reading `source` into one line that names it."""
    name = os.fspath(source) if isinstance(source, str | os.PathLike) else "the picture"
    try:
        with named(name):
            yield
    except DotcountError:
        raise
    except FileNotFoundError as error:
        raise DotcountError(f"{name}: no such file; check the path") from error
    except UnidentifiedImageError as error:
        raise DotcountError(
            f"{name}: not a picture that dotcount can read; save it as JPEG, PNG or TIFF"
        ) from error
    except MemoryError as error:
        raise DotcountError(f"{name}: does not fit in memory; count it in parts") from error
    except Exception as error:  # On a damaged file, the decoders raise errors of every kind.
        reason = getattr(error, "strerror", None) or " ".join(str(error).split())
        raise DotcountError(
            f"{name}: cannot be read ({reason}); check that it is a whole, readable picture"
        ) from error


def refuse_size(size: Size, max_megapixels: float) -> None:
    """Refuse a picture with no pixels, or with too many."""
    width, height = size
    if not width * height:
        raise DotcountError("an image of no pixels is not a picture; check how it was cropped")
    if width * height > max_megapixels * 1e6:
        raise DotcountError(
            f"{width}x{height} is over the limit of {max_megapixels:g} megapixels; "
            "raise it with --max-megapixels (max_megapixels= in Python)"
        )
