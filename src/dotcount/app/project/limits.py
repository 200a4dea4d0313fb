"""Limits of size, which a count applies once, so that the slider needs no pixels."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from dotcount.app.project.state import WIDEST_SENSITIVITY
from dotcount.core.geometry import Array
from dotcount.core.measuring import Measuring
from dotcount.core.prompt import Prompt
from dotcount.core.proposals import Proposals
from dotcount.counting.selection import passing
from dotcount.counting.sizes import with_outlines
from dotcount.io.crops import placed_in, shown_for
from dotcount.io.images import Picture, Raster
from dotcount.io.images.refusals import named


def beyond_limits(
    proposals: Proposals,
    limits: Mapping[str, str],
    sensitivity: float,
    picture: Picture,
    prompt: Prompt,
) -> Array:
    """Which are of a size that does not count. At `sensitivity`, a batch leaves out the same.

    Those that no slider admits are not measured.
    """
    measuring, image = Measuring.of(**limits), as_counted(picture, prompt)
    beyond = np.zeros(len(proposals.objects), bool)
    for rows in (passing(proposals, WIDEST_SENSITIVITY), passing(proposals, sensitivity)):
        outlines = with_outlines(proposals.objects[rows], image).data["outlines"]
        with named(picture.path):
            beyond[rows] = ~measuring.within_limits(outlines, picture.pixel_size)
    return beyond


def within_limits(proposals: Proposals, beyond: Array) -> Proposals:
    """Those that were measured, and are not `beyond` the limits."""
    kept = passing(proposals, WIDEST_SENSITIVITY) & ~beyond
    return replace(proposals, objects=proposals.objects[kept])


def as_counted(picture: Picture, prompt: Prompt) -> Raster:
    """In the range of brightness that the model is shown."""
    return shown_for(picture, placed_in(picture, prompt)).image
