"""An opened folder: its pictures, the work on them, and the model that counts them."""

import os
import threading
from dataclasses import replace
from functools import lru_cache
from pathlib import Path

from dotcount.app.project import following
from dotcount.app.project.examples import FolderExamples
from dotcount.app.project.learning import FolderLearning
from dotcount.app.project.limits import beyond_limits, within_limits
from dotcount.app.project.models import ModelCache
from dotcount.app.project.pictures import PictureFolder, thumbnail
from dotcount.app.project.proposals import label_numbers, pack, unpack
from dotcount.app.project.state import (
    WIDEST_SENSITIVITY,
    Change,
    Count,
    FolderSettings,
    PictureWork,
)
from dotcount.app.project.store import FILE_NAME, Store
from dotcount.core.errors import DotcountError
from dotcount.core.prompt import Prompt
from dotcount.core.proposals import Proposals
from dotcount.core.regions import Regions
from dotcount.counting.selection import select
from dotcount.results.outcome import Outcome
from dotcount.review.dots import Dots, Tally
from dotcount.review.pins import ExampleBox
from dotcount.review.sampling import Survey

TROUBLES = {
    "missing": "is no longer in the folder; its work is kept, for when the file is back",
    "changed": "has changed since it was worked on, so its dots may not fit",
}


class Project:
    """An opened folder. Hold `lock` to read or change the work. No model runs under it."""

    def __init__(self, folder: Path, file: Path | None = None) -> None:
        if not os.path.isdir(folder):
            raise DotcountError(f"{folder}: no such folder; give a folder of pictures")
        self.folder, self.lock = folder.resolve(), threading.RLock()
        self.store = Store(file or self.folder / FILE_NAME)
        self.pictures = PictureFolder(self.folder)
        self.models = ModelCache(self.pictures)
        self.examples = FolderExamples(self.store, self.pictures, self.models)
        self.learning = FolderLearning(self)
        self.opening: str | None = None
        """The picture that was turned to, while its count is held back for a better one."""
        self.offered: dict[int, set[int]] = {}
        """For each `count_id`, the proposals that have been in an offer."""
        self._tallies: dict[str, tuple[PictureWork, object, Tally]] = {}
        self.outcomes: dict[str, tuple[object, Outcome]] = {}
        """Each picture's latest, with what it was made of."""
        self._survey = lru_cache(1)(lambda blob: Survey.model_validate_json(self.store.blob(blob)))
        self._blob = lru_cache(4)(self.store.blob)
        self._labels_in = lru_cache(None)(lambda blob, at: label_numbers(self._blob(blob), at))
        self._replaced: dict[tuple[str, int], Count | None] = {}
        self.others = lru_cache(1)(lambda: following.other_projects(self.pictures))
        """Not looked for at once, when the folder that was open before is still locked."""
        self.news: list[str] = []
        """What was done unasked, until a page has been told."""
        self._follow()

    def rescan(self) -> dict[str, str]:
        """List the folder again. Returns the new name of each picture whose work has followed."""
        self.pictures.rescan()
        self.others.cache_clear()
        return self._follow()

    def _follow(self) -> dict[str, str]:
        with self.lock:
            if moves := following.moves(self.pictures, self.store.works):
                self.store.rename(moves)
                self.news += ["Files were moved or renamed, and their work has followed."]
                self.news += [f"{old} is now {new}" for old, new in sorted(moves.items())]
        return moves

    def close(self) -> None:
        with self.lock:
            self.store.close()

    @property
    def settings(self) -> FolderSettings:
        return self.store.settings

    @property
    def names(self) -> list[str]:
        """The folder's pictures, and then those that have work but no file."""
        return list(dict.fromkeys([*self.pictures.names, *self.store.works]))

    @property
    def can_count(self) -> bool:
        """Whether the model has an example, or needs none."""
        return bool(self.examples.saved.labels) or not self.models.takes_examples(
            self.settings.model
        )

    @property
    def survey(self) -> Survey:
        """The plots. It is empty until they are drawn."""
        return self._survey(self.settings.survey) if self.settings.survey else Survey(seed=0)

    @property
    def has_checked_plots(self) -> bool:
        return any(work.plots for work in self.store.works.values())

    def unchecked(self) -> list[str]:
        """The folder's pictures that are neither checked nor uncountable."""
        done = {name for name, work in self.store.works.items() if work.status != "open"}
        return [name for name in self.pictures.names if name not in done]

    def counted_by_hand(self) -> list[str]:
        """Those whose dots are all a person's, clicked or opened. They may well be complete."""
        works = self.store.works.items()
        return [n for n, w in works if w.status == "open" and w.is_by_hand and not w.due]

    def stale(self) -> set[str]:
        """The pictures whose count is `outdated`, or lacks what has been learned."""
        return self.outdated() | self.learning.behind()

    def outdated(self) -> set[str]:
        """The pictures that were counted with other examples, labels, model or settings.

        A checked picture never is, since its count is the word of the person who checked it.
        """
        digest, usual = self.examples.digest, self.settings.usual
        return {
            name
            for name, work in self.store.works.items()
            if work.count and work.status == "open"
            if work.count.made_by != digest
            or work.count.limits != self.limits(work)
            or work.sensitivity_in_force != (work.sensitivity or usual(work.count.learned))
        }

    def limits(self, work: PictureWork) -> dict[str, str]:
        """Those of size with which a picture is to be counted. A head has no size."""
        limits = self.settings.limits(work.pixel_size)
        return limits if limits and self.models.takes_examples(self.settings.model) else {}

    def page(self, name: str) -> int | None:
        """Which page of a stack a picture is."""
        source = self.pictures.names.get(name)
        return source.page if source else self.store.works[name].original.page

    def trouble(self, name: str) -> str | None:
        """A key of `TROUBLES`."""
        work = self.store.works.get(name)
        return self.pictures.trouble(name, work.original) if work else None

    def work_on(self, name: str) -> PictureWork:
        """The work on a picture that is as it was."""
        if trouble := self.trouble(name):
            raise DotcountError(f"{name}: {TROUBLES[trouble]}")
        return self.store.works.get(name) or PictureWork(original=self.pictures.original(name))

    def dots(self, work: PictureWork) -> Dots:
        names, count = self.settings.names, work.count
        content = self._blob(count.proposals) if count else b""
        named = [(shape.name, shape.numbers) for shape in work.regions if shape.name]
        regions = Regions.of(named, [shape.numbers for shape in work.regions if not shape.name])
        marks = work.pins, work.examples, work.seen, work.grid, work.erased
        has_boxes = not count or self.models.takes_examples(count.model)
        proposals = unpack(content, work.original.size, names, has_boxes)
        plots = tuple(plot.box for plot in work.plots)
        edges = self.settings.edges if proposals.has_boxes else "include"
        return Dots(proposals, names, work.sensitivity_in_force, regions, *marks, plots, edges)

    def with_count(self, work: PictureWork, count: Count | None) -> PictureWork:
        """The work with its pins carried over to another count."""
        if count == work.count:
            return work
        fresh = self.dots(counted := work.but(count=count))
        return counted.with_dots(self.dots(work).carried_to(fresh.proposals, fresh.sensitivity))

    def as_seen(self, name: str, work: PictureWork, saw: int | None) -> PictureWork:
        """The work as a page showed it, if a recount has since replaced the `count_id` it `saw`."""
        if saw is None or saw == work.count_id:
            return work
        return self.with_count(work, self._replaced.get((name, saw), work.count) if saw else None)

    def counted_labels(self) -> set[int]:
        """The labels of all proposals. A new one with a removed one's number would get its dots."""
        counts = (work.count for work in self.store.works.values() if work.count)
        return {number for count in counts for number in self._labels_in(count.proposals, 1)}

    def has_lost_a_label(self, work: PictureWork) -> bool:
        """Whether Undo took away a label that it was counted with. The rest is no count."""
        if not (work.count and work.count.made_by and work.status == "open"):
            return False
        shown = self._labels_in(work.count.proposals, work.sensitivity_in_force)
        return not shown <= set(self.settings.labels)

    def tally(self, name: str) -> Tally | None:
        """None for a picture that has no count, or cannot have one."""
        work = self.store.works.get(name)
        if not work or work.is_blank or work.status == "uncountable" or self.has_lost_a_label(work):
            return None
        known, rules = self._tallies.get(name), (set(self.settings.labels), self.settings.edges)
        if not (known and known[0] is work and known[1] == rules):
            known = self._tallies[name] = work, rules, self.dots(work).tally
        return known[2]

    def commit(self, change: Change, title: str, series: object = None) -> None:
        """Save a step, with the pixels of any new example. One that changes nothing is none."""
        works = {name: s and self._with_crops(name, s) for name, s in change.works.items()}
        is_same = all(work == self.store.works.get(name) for name, work in works.items())
        if not is_same or change.settings not in (None, self.settings):
            self.store.commit(Change(works, change.settings), title, series)

    def is_due(self, work: PictureWork) -> bool:
        """Whether it waits for the model. A picture that nobody has touched always does."""
        is_new = work.is_blank and self.can_count
        return work.status == "open" and (work.due or is_new or self.has_lost_a_label(work))

    def turn_to(self, name: str) -> None:
        """Put a picture on show. This is the one moment at which learning changes its dots."""
        with self.lock:
            work, learning = self.store.works.get(name), self.learning
            is_open = work and work.count and work.is_untouched and not self.trouble(name)
            may_gain = is_open and self.can_count and (learning.is_due or name in learning.behind())
            self.opening = name if may_gain else None

    def recount(self, name: str, keep: bool = True) -> bool:
        """Count a picture if it is due. Edits go on meanwhile, and are carried over.

        False if one of them took away what the count rested on, so that it is still due.
        """
        is_opening = name == self.opening
        try:
            return self._recount(name, keep, is_opening)
        finally:
            with self.lock:
                self.opening = None if is_opening and name == self.opening else self.opening

    def _recount(self, name: str, keep: bool, is_opening: bool) -> bool:
        with self.lock:
            if not (is_opening or self.is_due(self.work_on(name))):
                return True
        learned, settings = self.learning.learn()
        with self.lock:
            asked = self.work_on(name)
            is_behind = asked.count and asked.count.learned != learned.mark
            if is_opening and is_behind and asked.status == "open":
                self.store.commit(Change({name: (asked := asked.but(due=True))}), None)
            if not self.is_due(asked):
                return True
            if (self.settings.model, self.settings.names) != (settings.model, settings.names):
                return False
            examples, digest, can_count = self.examples.saved, self.examples.digest, self.can_count
            limits = self.limits(asked)
        found = self.models.propose(settings.model, name, examples, keep) if can_count else None
        proposals = learned.applied(found, settings) if found else None
        if proposals and limits:
            sensitivity = asked.sensitivity or settings.usual(learned.mark)
            picture, prompt = self.pictures.read(name), Prompt.of(saved=examples)
            beyond = beyond_limits(proposals, limits, sensitivity, picture, prompt)
            proposals = within_limits(proposals, beyond)
        with self.lock:
            work = self.work_on(name)
            if not self.is_due(work):
                return True
            if (self.examples.digest, work.original) != (digest, asked.original):
                return False
            if self.limits(work) != limits:
                return False
            count = self._kept(proposals, learned.mark, limits) if proposals else None
            counted = self._weighed(self._recounted(work, count), work).but(due=False)
            self.store.commit(Change({name: counted}), None)
            self._replaced[name, work.count_id] = work.count
        return True

    def _recounted(self, work: PictureWork, count: Count | None) -> PictureWork:
        """A slider that was set for the model's own scores is wrong for learned ones."""
        if count and work.count and bool(count.learned) != bool(work.count.learned):
            work = work.but(sensitivity=None)
        return self.with_count(work, count)

    def thumbnail(self, blob: int) -> bytes:
        """A JPEG of an example."""
        if all(box.crop != blob for box in self.examples.boxes):
            raise DotcountError("that example has been removed; reload the page")
        return thumbnail(self.examples.crop(blob))

    def _weighed(self, work: PictureWork, before: PictureWork) -> PictureWork:
        """What was added to one model's count, or deleted from it, may not be so for another's."""
        if not (before.count or before.had_count):
            return work
        if work.count and before.count and work.count.model == before.count.model:
            return work
        return work.with_dots(self.dots(work).weighed_anew()).but(had_count=not work.count)

    def _kept(self, proposals: Proposals, learned: str | None, limits: dict[str, str]) -> Count:
        widest = select(replace(proposals, error_model=None), WIDEST_SENSITIVITY)
        return Count(
            proposals=self.store.add_blob(pack(widest.objects, self.settings.names)),
            model=self.settings.model,
            sensitivity=self.settings.usual(learned),
            learned=learned,
            limits=limits,
            made_by=self.examples.digest,
            warnings=widest.warnings,
            warning_codes=widest.warning_codes,
            error_model=proposals.error_model,
        )

    def _with_crops(self, name: str, work: PictureWork) -> PictureWork:
        def cut(box: ExampleBox) -> ExampleBox:
            blob = self.store.add_blob(self.examples.cut(name, box, self.examples.saved))
            return box.model_copy(update={"crop": blob})

        return work.but(examples=tuple(box if box.crop else cut(box) for box in work.examples))
