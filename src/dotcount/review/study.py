"""Counting checked pictures, to choose a model's examples and to draw lessons from them."""

from dataclasses import replace
from functools import lru_cache

import numpy as np

from dotcount.core.datasets import Sample
from dotcount.core.errors import DotcountError, UsageError
from dotcount.core.examples import MIN_SIDE, NEUTRAL_SENSITIVITY, Crop, Examples
from dotcount.core.geometry import Array, contains
from dotcount.core.objects import Objects
from dotcount.core.prompt import Prompt
from dotcount.core.reading import Reading
from dotcount.counting.counter import Counter
from dotcount.io.crops import is_from
from dotcount.io.images import read_picture
from dotcount.io.images.refusals import named
from dotcount.review.examples import MOST_DEFAULT_LABELS, crops_of, default_examples, spread
from dotcount.review.fitting import MOST_CANDIDATES, Mistakes, mistakes
from dotcount.review.lessons import Lesson

_TRIAL_PICTURES = 3
"""Those in which examples are tried. Their encodings are kept, since they are counted again."""
_TRIAL_OBJECTS = 500
"""With so many, no further picture is tried."""
_COUNTER_EXAMPLES = 4
_LEAST_FOREIGN = 3


class Study:
    """A model at work on pictures whose objects are known."""

    def __init__(self, counter: Counter) -> None:
        self._takes_examples = counter.takes_examples
        self._scene = lru_cache(_TRIAL_PICTURES)(lambda s: counter.encode(s.image, page=s.page))
        self._signed: dict[Crop, Crop] = {}
        self.lesson = lru_cache(2 * _TRIAL_PICTURES)(self._lesson)

    def examples(self, samples: list[Sample]) -> Examples:
        """Some of each label and, if that makes for fewer mistakes, a few of their false dots."""
        if not (plain := default_examples(samples)):
            raise UsageError(
                f"learn takes up to {MOST_DEFAULT_LABELS} labels; merge some, or use train"
            )
        if not plain.labels:
            raise DotcountError(
                f"no labelled object is {MIN_SIDE} pixels across and inside its picture; "
                "give positions and --object-size in those pictures' pixels"
            )
        plain, labels = self._unsigned(plain), plain.labels
        trial = _trial_pictures(samples, labels)
        before = [self.lesson(sample, plain) for sample in trial]
        false = [(s, box) for s, one in zip(trial, before, strict=True) for box in _false(one)]
        if not false:
            return plain
        warier = plain + self._unsigned(crops_of(spread(false, _COUNTER_EXAMPLES), "", plain))
        after = [self.lesson(sample, warier) for sample in trial]
        return warier if _mistakes(after, labels).beats(_mistakes(before, labels)) else plain

    def _lesson(self, sample: Sample, examples: Examples | None) -> Lesson:
        """A picture's lesson or, if it has too many candidates, a strip's."""
        scene, true = self._scene(sample), sample.objects
        with named(sample.image):
            proposals = scene.propose(Prompt.of(saved=examples and self._foreign(examples, sample)))
            if not self._takes_examples:  # Whatever the labels call them, they are heads.
                true = Objects.of(true.points, true.boxes, proposals.sought[0])
            numbered = proposals.objects.with_data(row=np.arange(len(proposals.objects)))
            lesson = Lesson(numbered, [], true).cut_to(MOST_CANDIDATES)
            found = lesson.candidates
            if self._takes_examples and sample.countable:
                # Another label's objects may be unmarked here, but a marked one has its label.
                found = found[np.isin(found.labels, sample.countable) | (lesson.targets() != "")]
            views = scene.describe(proposals, found.data["row"])
        return replace(lesson, candidates=found, views=views)

    def _unsigned(self, examples: Examples) -> Examples:
        """With no signature, they serve their own pictures as they will any other."""
        crops = tuple(crop.model_copy(update={"signature": None}) for crop in examples.crops)
        self._signed |= zip(crops, examples.crops, strict=True)
        return examples.model_copy(update={"crops": crops})

    def _foreign(self, examples: Examples, sample: Sample) -> Examples:
        """Those of other pictures, if every label has enough.

        By its own examples a picture is counted far better than the next one will be.
        """
        picture = read_picture(sample.image, Reading(sample.page))
        crops = tuple(c for c in examples.crops if not is_from(picture, self._signed.get(c, c)))
        labels = [crop.label for crop in crops]
        is_enough = all(labels.count(label) >= _LEAST_FOREIGN for label in examples.labels)
        return examples.model_copy(update={"crops": crops}) if is_enough else examples


def _trial_pictures(samples: list[Sample], labels: tuple[str, ...]) -> list[Sample]:
    """The first that mark every label. Elsewhere, a false dot may be on an unmarked object."""
    whole = [s for s in samples if {*labels} <= {*(s.countable or labels)}][:_TRIAL_PICTURES]
    objects = np.cumsum([len(sample.objects) for sample in whole])
    return whole[: np.searchsorted(objects, _TRIAL_OBJECTS) + 1]


def _false(lesson: Lesson) -> Array:
    """The boxes of the dots that are on no object, surest first."""
    found = lesson.candidates
    found = found[(found.data["needs"] < NEUTRAL_SENSITIVITY) & (lesson.targets() == "")]
    is_clear = ~contains(lesson.true.boxes, found.points).any(axis=0)
    return found.boxes[is_clear & (found.extents >= MIN_SIDE).all(axis=1)]


def _mistakes(lessons: list[Lesson], labels: tuple[str, ...]) -> Mistakes:
    return mistakes([lesson.candidates for lesson in lessons], lessons, labels)
