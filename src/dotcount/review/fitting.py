"""Fitting a rescorer by kernel logistic regression, and checking it on labels that it never saw."""

from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from scipy.special import expit

from dotcount.core.error_model import ErrorModel, Signals
from dotcount.core.examples import NEUTRAL_SENSITIVITY
from dotcount.core.geometry import Array
from dotcount.core.objects import Objects
from dotcount.counting.doubts.signals import signals_of
from dotcount.evaluation.metrics.localization import true_positives
from dotcount.models.rescorer import Rescorer, basis, margins, own_labels
from dotcount.review.lessons import Lesson

LEAST_OBJECTS = 10
MOST_CANDIDATES = 12_000
"""Shared out among the pictures. It bounds the time and the memory of the fit."""
_LANDMARKS = 256
_KERNEL_WIDTH = 8.0
"""Wide, so that what is learned reaches pictures that look unlike the checked ones."""
_RIDGE, _SLOPE_RIDGE, _BIAS_RIDGE = 0.04, 30.0, 0.3
_LEAST_SPREAD = 0.02
_NEWTON_STEPS = 7
_FOLDS = 3
_STRENGTHS = (1, 2 / 3, 1 / 3)
"""Tried in turn. A fit to a few pictures often points the right way, and goes too far."""
_F1_SLACK = 1.0
"""In points. Where most dots are false, marking nothing has the lower cost, and is no gain."""


class Mistakes(NamedTuple):
    """Totals over some lessons."""

    true: int
    found: int
    matched: int
    miscounted: int
    """The sum of each label's absolute error in each lesson."""

    @property
    def error(self) -> float:
        """Of the counts, in per cent."""
        return 100 * self.miscounted / max(self.true, 1)

    @property
    def f1(self) -> float:
        return 200 * self.matched / max(self.true + self.found, 1)

    @property
    def wrong(self) -> int:
        """False dots and missing ones."""
        return self.true + self.found - 2 * self.matched

    @property
    def cost(self) -> int:
        return self.wrong + self.miscounted

    def beats(self, other: "Mistakes") -> bool:
        """Whether it costs less, at about the same F1 or a higher one."""
        return self.cost < other.cost and self.f1 >= other.f1 - _F1_SLACK


class Fit(NamedTuple):
    """What learning gave."""

    rescorer: Rescorer | None
    """None unless it is better on what was left out."""
    before: Mistakes
    after: Mistakes
    """With each part left out in turn."""
    signals: Signals
    """Of the counts that go with the better of those two."""
    pictures: int

    def refined(self, model: ErrorModel | None) -> ErrorModel | None:
        """An error model that has met these labels."""
        error = (self.after if self.rescorer else self.before).miscounted
        return model and model.refined(self.signals, error, self.pictures)


def fit_and_check(
    lessons: Sequence[Lesson], labels: tuple[str, ...], sensitivity: float = NEUTRAL_SENSITIVITY
) -> Fit:
    """Leave out pictures in turn or, with too few of them, strips of each.

    What is learned serves at the usual sensitivity, and has to beat the model at this one.
    """
    parts = (
        list(lessons) if len(lessons) >= _FOLDS else [s for one in lessons for s in _strips(one)]
    )
    found = [part.candidates for part in parts]
    before, signals = mistakes(found, parts, labels, sensitivity), _signals(found, sensitivity)
    rests = ([p for n, p in enumerate(parts) if n % _FOLDS != fold] for fold in range(_FOLDS))
    rescorers, afters = [fit(rest, labels) for rest in rests], []
    for strength in _STRENGTHS:
        for fold, rescorer in enumerate(rescorers):
            if rescorer:
                rescore = rescorer.at(strength)
                found[fold::_FOLDS] = [rescore(p.candidates, p.views) for p in parts[fold::_FOLDS]]
        afters.append(after := mistakes(found, parts, labels))
        if after.beats(before) and (whole := fit(lessons, labels)):
            signals = _signals(found, NEUTRAL_SENSITIVITY)
            return Fit(whole.at(strength), before, after, signals, len(lessons))
    return Fit(None, before, afters[0], signals, len(lessons))


def _signals(candidates: Sequence[Objects], sensitivity: float) -> Signals:
    each = [signals_of(objects, sensitivity) for objects in candidates]
    return Signals(*np.sum(each, axis=0).tolist())


def mistakes(
    candidates: Sequence[Objects],
    lessons: Sequence[Lesson],
    labels: tuple[str, ...],
    sensitivity: float = NEUTRAL_SENSITIVITY,
) -> Mistakes:
    """Of the candidates that pass."""
    totals = np.zeros(len(Mistakes._fields), int)
    for objects, lesson in zip(candidates, lessons, strict=True):
        passing, radii = objects[objects.data["needs"] < sensitivity], lesson.radii
        for label in labels:
            found, own = passing.points[passing.labels == label], lesson.true.labels == label
            matched = true_positives(found, lesson.true.points[own], radii[own])
            totals += own.sum(), len(found), matched, abs(len(found) - own.sum())
    return Mistakes(*totals.tolist())


def fit(lessons: Sequence[Lesson], labels: tuple[str, ...]) -> Rescorer | None:
    """The network's own log-odds are the offset, so what no label speaks of stays as it was."""
    if not (lessons := [lesson for lesson in lessons if len(lesson.candidates)]):
        return None
    candidates = Objects.concatenate([lesson.candidates for lesson in lessons])
    views = [np.concatenate(each) for each in zip(*(one.views for one in lessons), strict=True)]
    targets = np.concatenate([lesson.targets() for lesson in lessons])
    odds, is_object = margins(candidates), targets != ""
    spreads = kernel_spreads(views, _KERNEL_WIDTH)
    chances = np.abs(is_object - expit(odds)) + 0.1  # The network's mistakes matter most.
    number = min(_LANDMARKS, len(odds))
    chosen = np.random.default_rng(0).choice(len(odds), number, False, chances / chances.sum())
    landmarks = [view[chosen].astype(np.float32) for view in views]

    rows = basis(odds, views, spreads, landmarks)
    penalty = np.diag([_RIDGE * 1e-3] * number + [_SLOPE_RIDGE, _BIAS_RIDGE])
    penalty[:number, :number] += _RIDGE * rows[chosen, :number]
    wrong_labels = (targets[:, None] == np.array(labels)) - own_labels(candidates, labels)
    objects = rows[is_object]
    votes = np.linalg.solve(objects.T @ objects + penalty, objects.T @ wrong_labels[is_object])
    weights = np.column_stack([logistic(rows, odds, is_object, penalty), votes])
    return Rescorer(labels=labels, spreads=spreads, landmarks=landmarks, weights=weights)


def kernel_spreads(views: list[Array], width: float) -> list[Array]:
    """For each view, the difference that makes two candidates unlike. `width` is in variances."""
    *embeddings, context = views
    variances = [np.array(view.var(axis=0).sum()) for view in embeddings]
    variances.append(context.var(axis=0) * context.shape[1])  # Its columns have unlike units.
    return [np.sqrt(width * each).astype(np.float32) + _LEAST_SPREAD for each in variances]


def logistic(
    rows: Array, offsets: Array, targets: Array, penalty: Array, trust: Array | float = 1
) -> Array:
    """Newton's method. Where the network is sure and wrong, a whole step would overshoot."""

    def loss(weights: Array) -> float:
        odds = offsets + rows @ weights
        losses = trust * (np.logaddexp(0, odds) - targets * odds)
        return float(losses.sum() + weights @ penalty @ weights / 2)

    weights = np.zeros(len(penalty))
    for _ in range(_NEWTON_STEPS):
        chances = expit(offsets + rows @ weights)
        hessian = (rows.T * (trust * chances * (1 - chances))) @ rows + penalty
        step = np.linalg.solve(hessian, rows.T @ (trust * (targets - chances)) - penalty @ weights)
        weights = min((weights + step / 2**halvings for halvings in range(6)), key=loss)
    return weights


def _strips(lesson: Lesson) -> list[Lesson]:
    """One for each fold, cut between objects, so that none is parted from its candidates."""
    xs = np.sort(lesson.true.points[:, 0])
    cuts = [xs[n - 1 : n + 1].mean() for n in len(xs) * np.arange(1, _FOLDS) // _FOLDS if n]
    edges = [-np.inf, *cuts, np.inf]
    return [lesson.between(*pair) for pair in pairwise(edges)]
