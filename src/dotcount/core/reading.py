"""Which part of a file is the picture, and how large it may be."""

from collections.abc import Sequence
from dataclasses import dataclass
from numbers import Integral, Real

from dotcount.core.errors import UsageError

MAX_MEGAPIXELS = 2000
"""A square kilometre at 2.3 cm a pixel."""


@dataclass(frozen=True)
class Reading:
    """Pages and channels are numbered from 1, as in Fiji and QGIS."""

    page: int | None = None
    channels: Sequence[int] | None = None
    """One to show in grey, or two or three to show as red, green and blue."""
    max_megapixels: float = MAX_MEGAPIXELS

    def __post_init__(self) -> None:
        if self.page is not None and not _is_ordinal(self.page):
            raise UsageError(f"there is no page {self.page!r}; pages are numbered from 1")
        if self.channels is not None and not (
            isinstance(self.channels, Sequence)
            and 1 <= len(self.channels) <= 3
            and all(map(_is_ordinal, self.channels))
        ):
            raise UsageError(
                f"the channels {self.channels!r} cannot be shown; "
                "list one, two or three, numbered from 1"
            )
        if not (isinstance(self.max_megapixels, Real) and self.max_megapixels > 0):
            raise UsageError(
                f"the limit of {self.max_megapixels!r} megapixels admits no picture; "
                "give a number above 0"
            )


def _is_ordinal(value: object) -> bool:
    return isinstance(value, Integral) and int(value) >= 1
