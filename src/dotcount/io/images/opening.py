"""Opening a picture by its content, whatever its name says."""

import io
import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from PIL import UnidentifiedImageError

from dotcount.core.errors import DotcountError
from dotcount.io.images.picture import Header, PictureFile
from dotcount.io.images.pillow_file import PillowFile

FileSource = str | os.PathLike[str] | bytes

_TIFF_STARTS = (b"II*\0", b"MM\0*", b"II+\0", b"MM\0+")


def read_header(path: FileSource) -> Header:
    """Read the size and orientation of a file's first page, and decode nothing."""
    with open_picture(path) as file:
        return file.header(0)


@contextmanager
def open_picture(source: FileSource) -> Iterator[PictureFile]:
    """Open a file or its bytes. An error inside the block is reported as the file's, by name."""
    with (
        explained(source),
        io.BytesIO(source) if isinstance(source, bytes) else Path(source).open("rb") as stream,
    ):
        start = stream.read(32)
        stream.seek(0)
        if start.startswith(_TIFF_STARTS):
            from dotcount.io.images.tiff_file import TiffStack

            yield TiffStack(stream)
        else:
            yield PillowFile(stream, start)


@contextmanager
def explained(source: object) -> Iterator[None]:
    """Turn whatever goes wrong in reading `source` into one line that names it."""
    name = os.fspath(source) if isinstance(source, str | os.PathLike) else "the picture"
    try:
        yield
    except DotcountError as error:
        raise DotcountError(f"{name}: {error}") from error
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
