"""Telling a picture's own labels from another's, which meet some of its dots by chance."""

from collections.abc import Sequence

import numpy as np

from dotcount.core.examples import NEUTRAL_SENSITIVITY
from dotcount.evaluation.metrics.localization import true_positives
from dotcount.review.lessons import Lesson

_LEAST_F1, _LEAST_CROWD_F1, _PLAIN_F1 = 25, 45, 75
_LEAST_RATIO, _LEAST_DEVIATIONS = 1.4, 2.5
_TURNS = np.arange(8) * np.pi / 4


def labels_belong(lessons: Sequence[Lesson], f1: float, has_boxes: bool) -> bool:
    """Large or dense objects reach a middling F1 anywhere, but then the dots are not central.

    Heads lie too close together for that to tell.
    """
    if not has_boxes:
        return f1 >= _LEAST_CROWD_F1
    if not _LEAST_F1 <= f1 < _PLAIN_F1:
        return f1 >= _PLAIN_F1
    central = _met(lessons, 0, 0)
    by_chance = float(np.mean([_met(lessons, np.cos(turn), np.sin(turn)) for turn in _TURNS]))
    noise = _LEAST_DEVIATIONS * (by_chance + 1) ** 0.5
    return central > max(_LEAST_RATIO * by_chance, by_chance + noise)


def _met(lessons: Sequence[Lesson], *shift: float) -> int:
    """The labels with a dot within half their radius, once they are moved by so many radii."""
    met = 0
    for lesson in lessons:
        found, true, radii = lesson.candidates, lesson.true.points, lesson.radii
        passing = np.count_nonzero(found.data["needs"] < NEUTRAL_SENSITIVITY)
        surest = found.points[: max(passing, len(true))]
        met += true_positives(surest, true + radii[:, None] * shift, radii / 2)
    return met
