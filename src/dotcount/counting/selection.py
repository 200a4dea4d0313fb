"""From proposals to a result: the cheap steps, which never run the network."""

from numbers import Real

from dotcount.core.edges import counted
from dotcount.core.errors import UsageError
from dotcount.core.examples import NEUTRAL_SENSITIVITY
from dotcount.core.geometry import Array
from dotcount.core.measuring import Measuring
from dotcount.core.proposals import Proposals
from dotcount.core.regions import Regions
from dotcount.core.result import Result
from dotcount.counting.doubts.signals import signals_of


def select(
    proposals: Proposals,
    sensitivity: float = NEUTRAL_SENSITIVITY,
    regions: Regions | None = None,
    measuring: Measuring | None = None,
) -> Result:
    """The proposals that count at a sensitivity, inside the regions and by the edge rule.

    For limits of size, they must have their outlines.
    """
    regions, measuring = regions or Regions(), measuring or Measuring()
    objects, passes = proposals.objects, passing(proposals, sensitivity)
    kept = counted(objects, proposals.size, regions, measuring.edges)
    if measuring.limits_size:
        outlines = objects.data["outlines"][passes]
        kept[passes] &= measuring.within_limits(outlines, proposals.pixel_size)
    signals = signals_of(objects[kept], sensitivity)
    expected, doubts = None, proposals.warnings
    if model := proposals.error_model:
        expected = model.expected(signals)
        doubts += model.warnings(expected, signals.dots)
    return Result(
        objects[kept & passes],
        *proposals.size,
        sought=proposals.sought,
        has_boxes=proposals.has_boxes,
        doubts=doubts,
        regions=regions,
        georeference=proposals.georeference,
        edges=measuring.edges,
        expected_error=expected,
        signals=signals,
    )


def passing(proposals: Proposals, sensitivity: float) -> Array:
    """Which proposals a sensitivity admits."""
    return proposals.needs < sensitivity


def check_sensitivity(sensitivity: float | None) -> None:
    """Refuse one that is out of range."""
    if sensitivity is not None and not (isinstance(sensitivity, Real) and 0 < sensitivity < 1):
        raise UsageError(
            f"the sensitivity {sensitivity!r} is out of range; "
            "give a number between 0 and 1, where 0.5 is the usual"
        )
