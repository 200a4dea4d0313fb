"""Reasons to distrust a count."""

from typing import Literal, NamedTuple

WarningCode = Literal[
    "blank_example",
    "blurred",
    "brighter_than_examples",
    "channel_left_out",
    "dark",
    "dimmer_than_examples",
    "indistinct",
    "large_error",
    "merged",
    "no_backbone",
    "pages_left_out",
    "too_dense",
    "too_small",
    "unlike_examples",
]
"""Programs rely on these, so one is never renamed."""


class CountWarning(NamedTuple):
    """One reason to distrust a count: a stable word for programs, and a sentence for people."""

    code: WarningCode
    text: str


Warnings = tuple[CountWarning, ...]
