"""What reading gives: a file's header, and its decoded pages."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol

from PIL import Image

from dotcount.core.geometry import Size
from dotcount.core.georeference import Georeference
from dotcount.io.images.capture import Capture


@dataclass(frozen=True)
class Header:
    """What a file says of a picture."""

    size: Size
    """As a viewer shows it."""
    orientation: int
    """EXIF's, from 1 to 8."""


@dataclass(frozen=True)
class Picture:
    """One page, upright and in 8-bit RGB."""

    image: Image.Image
    warnings: tuple[str, ...] = ()
    """What the source holds and `image` does not show."""
    georeference: Georeference | None = None


class PictureFile(Protocol):
    """An open file. Pages are indexed from 0, and only `decode` touches the pixels."""

    def page_count(self) -> int: ...

    def header(self, index: int) -> Header: ...

    def capture(self) -> Capture: ...

    def decode(self, index: int, channels: Sequence[int] | None) -> Picture: ...
