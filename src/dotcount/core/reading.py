"""Which part of a file is the picture, and how large it may be."""

from collections.abc import Sequence
from dataclasses import dataclass
from numbers import Integral, Real

from dotcount.core.errors import UsageError

MAX_MEGAPIXELS = 2000
"""The usual limit for a picture that must fit in memory: a square kilometre at 2.3 cm a pixel."""


@dataclass(frozen=True)
class Reading:
    """The choices that apply to any picture, whatever is counted in it."""

    page: int | None = None
    """Of a stack, from 0."""
    channels: Sequence[int] | None = None
    """From 1, as in Fiji and QGIS. One shows as grey, and two or three as red, green and blue."""
    max_megapixels: float | None = None
    """By default `MAX_MEGAPIXELS`, and no limit for a picture that is read by window."""

    def __post_init__(self) -> None:
        if self.page is not None and not _is_whole(self.page, least=0):
            raise UsageError(f"there is no page {self.page!r}; pages are numbered from 0")
        if self.channels is not None and not (
            isinstance(self.channels, Sequence)
            and 1 <= len(self.channels) <= 3
            and all(_is_whole(channel, least=1) for channel in self.channels)
        ):
            raise UsageError(
                f"the channels {self.channels!r} cannot be shown; "
                "list one, two or three, numbered from 1"
            )
        if self.max_megapixels is not None and not (
            isinstance(self.max_megapixels, Real) and self.max_megapixels > 0
        ):
            raise UsageError(
                f"the limit of {self.max_megapixels!r} megapixels admits no picture; "
                "give a number above 0"
            )


def _is_whole(value: object, least: int) -> bool:
    return isinstance(value, Integral) and int(value) >= least
