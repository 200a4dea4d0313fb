"""Counting a list of inputs, one after another, on this computer."""

import hashlib
import os
from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import Path

from PIL import Image

from dotcount.core.errors import DotcountError
from dotcount.core.result import Result
from dotcount.inference.loading import load_counter
from dotcount.io.drawing import mark, resize_for_marks
from dotcount.io.folders import list_images
from dotcount.io.images import Picture, PictureFile, open_picture
from dotcount.io.images.refusals import named
from dotcount.workflows.batch.outcome import Outcome
from dotcount.workflows.batch.points_file import Origin
from dotcount.workflows.batch.request import Request
from dotcount.workflows.batch.results_folder import ResultsFolder, is_marked_copy


def expand(inputs: Iterable[Path]) -> list[Path]:
    """Replace each folder by its pictures. An empty one stays, to fail in its turn."""
    images = []
    for path in inputs:
        found = (
            [p for p in list_images(path) if not is_marked_copy(p)] if os.path.isdir(path) else []
        )
        images += found or [path]
    return images


class Batch:
    """One request, put to many pictures."""

    def __init__(self, request: Request, folder: ResultsFolder | None = None) -> None:
        self._request, self._folder = request, folder
        self._counter = load_counter(request.model)

    def run(self, images: Iterable[Path]) -> Iterator[Outcome]:
        """An outcome for each input or page, in order. One that fails does not stop the rest."""
        for image in images:
            for outcome in self._pages_of(image):
                if self._folder:
                    self._folder.list_in_table(outcome)
                yield outcome

    def count(self, picture: Picture) -> Result:
        """Any error names the file."""
        with named(picture.path):
            return self._counter.count(picture, **self._request.arguments(picture.path))

    def marked(self, picture: Picture, result: Result) -> Image.Image:
        """The picture with its dots and examples."""
        examples = self._request.examples.for_picture(picture.path)
        return mark(resize_for_marks(picture.image, result.count), result, examples)

    def _pages_of(self, image: Path) -> Iterator[Outcome]:
        try:
            if image.is_dir():
                raise DotcountError(f"{image}: has no pictures in it; check the path")
            with open_picture(image) as file:
                pages = file.pages(self._request.reading)
                origin = self._origin(image) if self._folder else None
                for page in pages:
                    try:
                        yield self._count_page(file, Outcome(image, page), origin)
                    except DotcountError as error:
                        yield Outcome(image, page, error=str(error))
        except DotcountError as error:
            yield Outcome(image, error=str(error))
        except OSError as error:
            yield Outcome(image, error=f"{image}: {error.strerror}; check its path and name")

    def _origin(self, image: Path) -> Origin:
        with named(image), image.open("rb") as stream:
            return Origin(
                path=str(image.resolve()),
                sha256=hashlib.file_digest(stream, "sha256").hexdigest(),
                request=self._request.to_dict(image),
            )

    def _count_page(self, file: PictureFile, task: Outcome, origin: Origin | None) -> Outcome:
        place = self._folder.claim(task, origin) if self._folder and origin else None
        if place and (outcome := place.finished()):
            return outcome
        picture = file.read(replace(self._request.reading, page=task.page))
        result = self.count(picture)
        outcome = replace(task, result=result.to_dict() | file.capture().to_dict())
        if place:
            place.store(outcome, self.marked(picture, result))
        return outcome
