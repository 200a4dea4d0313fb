"""What reading gives: a file's header, and its decoded pages."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Protocol

from dotcount.core.geometry import Size
from dotcount.core.georeference import Georeference
from dotcount.io.images.capture import Capture
from dotcount.io.images.raster import Raster


@dataclass(frozen=True)
class Header:
    """What a file says of a picture."""

    size: Size
    """As a viewer shows it."""
    orientation: int
    """EXIF's, from 1 to 8."""
    is_windowed: bool = False
    """Whether it is read a window at a time, and so need not fit in memory."""


@dataclass(frozen=True)
class Picture:
    """One page, upright and in 8-bit RGB."""

    image: Raster
    """A PIL image, unless the picture is read by window."""
    warnings: tuple[str, ...] = ()
    """What the source holds and `image` does not show."""
    georeference: Georeference | None = None
    path: Path | None = None


class Decoder(Protocol):
    """Reads one kind of file. Only `decode` touches the pixels."""

    def page_count(self) -> int: ...

    def header(self, page: int) -> Header: ...

    def capture(self) -> Capture: ...

    def decode(self, page: int, channels: Sequence[int] | None) -> Picture: ...
