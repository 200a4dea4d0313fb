"""What a folder's model learns, unasked, from its checked pictures and seen cells."""

import threading
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Self

import numpy as np

from dotcount.app.project.limits import beyond_limits
from dotcount.app.project.models import Candidates
from dotcount.app.project.state import FolderSettings, PictureWork
from dotcount.app.project.syllabus import Syllabus, SyllabusMaker
from dotcount.core.errors import PictureError
from dotcount.core.examples import Examples
from dotcount.core.geometry import Array
from dotcount.core.objects import Objects
from dotcount.core.prompt import Prompt
from dotcount.core.proposals import Proposals
from dotcount.models.rescorer import Rescorer
from dotcount.review.dots import Dots
from dotcount.review.fitting import LEAST_OBJECTS, MOST_CANDIDATES, Fit, fit_and_check
from dotcount.review.lessons import Lesson

if TYPE_CHECKING:
    from dotcount.app.project.project import Project

_MOST_IN_A_LESSON = 4000


@dataclass(frozen=True)
class Learned:
    """What came of a syllabus. Its labels are the folder's numbers, which outlast a new name."""

    key: str = ""
    pictures: int = 0
    fit: Fit | None = None
    """None with too few objects to try."""

    @classmethod
    def of(cls, key: str, lessons: Sequence[Lesson], settings: FolderSettings) -> Self:
        if sum(len(lesson.true) for lesson in lessons) < LEAST_OBJECTS:
            return cls(key, len(lessons))
        cut = [lesson.cut_to(MOST_CANDIDATES // len(lessons)) for lesson in lessons]
        labels = tuple(map(str, settings.labels))
        return cls(key, len(lessons), fit_and_check(cut, labels, settings.sensitivity))

    @property
    def mark(self) -> str | None:
        """What a count that is made with it has as `learned`."""
        return self.key if self.fit and self.fit.rescorer else None

    def rescorer(self, settings: FolderSettings) -> Rescorer | None:
        """With the labels' present names. None unless it is better than the model alone."""
        rescorer = self.fit.rescorer if self.fit else None
        return rescorer and rescorer.model_copy(update={"labels": (*settings.names.values(),)})

    def applied(self, found: Candidates, settings: FolderSettings) -> Proposals:
        """The proposals, with what was learned."""
        if not (rescorer := self.rescorer(settings)):
            return found.proposals
        objects = _labelled(found.proposals.objects, {name: name for name in settings.numbers})
        return replace(found.proposals, objects=rescorer(objects, found.views))


class FolderLearning:
    """It follows from the work alone, so Undo unlearns. Only `learn` is called without the lock."""

    def __init__(self, project: "Project") -> None:
        self._project, self._make, self._running = project, SyllabusMaker(), threading.Lock()
        self.latest = Learned()

    @property
    def syllabus(self) -> Syllabus:
        project, settings = self._project, self._project.settings
        works = {
            name: work
            for name, work in project.store.works.items()
            if work.status == "checked" or (work.seen and work.status == "open")
            if not project.trouble(name)
        }
        objects = sum(tally.final for tally in map(project.tally, works) if tally)
        if not (settings.teaches and objects >= LEAST_OBJECTS and project.can_count):
            return Syllabus()
        sought = [settings.numbers.get(label) for label in project.examples.saved.labels]
        return self._make(works, settings, (project.models.digest(settings.model), sought))

    @property
    def is_due(self) -> bool:
        return self.latest.key != self.syllabus.key

    def behind(self) -> set[str]:
        """The untouched pictures whose count is known to lack what has been learned since."""
        key = self.syllabus.key
        fresh = (self.latest.mark,) if self.latest.key == key else (None, key)
        works = self._project.store.works.items()
        return {n for n, w in works if w.count and w.is_untouched and w.count.learned not in fresh}

    def learn(self) -> tuple[Learned, FolderSettings]:
        """Catch up with the work. Returns the outcome, and the settings that it is for."""
        project = self._project
        with self._running:
            with project.lock:
                syllabus, settings = self.syllabus, project.settings
                if syllabus.key == self.latest.key:
                    return self.latest, settings
                examples, kept = project.examples.saved, project.store.lessons(syllabus.lessons)
                lacking = {key: each for key, each in syllabus.lessons.items() if key not in kept}
                new = [(key, *each, project.dots(each[1])) for key, each in lacking.items()]
            for key, name, work, dots in new:
                with suppress(PictureError):  # Showing it will say why.
                    found = project.models.propose(settings.model, name, examples, keep=False)
                    unjudged = self._unjudged(found.proposals, name, work, examples)
                    kept[key] = _lesson(found, unjudged, dots, work).to_bytes()
            lessons = [Lesson.from_bytes(kept[key]) for key in syllabus.lessons if key in kept]
            learned = Learned.of(syllabus.key, lessons, settings)
            with project.lock:
                project.store.keep_lessons(kept)
                self.latest = learned
        return learned, settings

    def _unjudged(self, found: Proposals, name: str, work: PictureWork, saved: Examples) -> Array:
        """Limits of size hid these from the user, so the lack of a dot says nothing of them."""
        if not (found.has_boxes and work.count and work.count.limits):
            return np.zeros(len(found.objects), bool)
        picture, sensitivity = self._project.pictures.read(name), work.count.sensitivity
        return beyond_limits(found, work.count.limits, sensitivity, picture, Prompt.of(saved=saved))


def _lesson(found: Candidates, unjudged: Array, dots: Dots, work: PictureWork) -> Lesson:
    numbers = {name: str(number) for number, name in dots.labels.items()}
    candidates = _labelled(found.proposals.objects, {name: name for name in numbers})
    views = [view[~unjudged] for view in found.views]
    lesson = Lesson.of(candidates[~unjudged], views, dots, work.status == "checked")
    candidates, true = (_labelled(each, numbers) for each in (lesson.candidates, lesson.true))
    return Lesson(candidates, lesson.views, true).cut_to(_MOST_IN_A_LESSON)


def _labelled(objects: Objects, labels: Mapping[str, str]) -> Objects:
    """As in a stored count, a label that the folder lacks becomes its first."""
    first = next(iter(labels.values()))
    return replace(objects, labels=np.array([labels.get(n, first) for n in objects.labels], str))
