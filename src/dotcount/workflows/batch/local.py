"""Counting a list of inputs, one after another, on this computer."""

import hashlib
import os
from collections.abc import Generator, Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from PIL import Image
from pydantic import BaseModel

from dotcount.core.errors import DotcountError
from dotcount.core.examples import Examples
from dotcount.core.files import read_bytes
from dotcount.core.result import Result
from dotcount.core.version import __version__
from dotcount.inference.counter import check_request
from dotcount.inference.loading import load_counter
from dotcount.inference.model_folder import ModelFolder
from dotcount.io.drawing import mark
from dotcount.io.folders import list_images
from dotcount.io.images import read_image
from dotcount.workflows.batch.outcome import Outcome
from dotcount.workflows.batch.results_folder import Origin, ResultsFolder, is_marked_copy


@dataclass(frozen=True)
class Request:
    """Everything but the picture that decides a result."""

    model: ModelFolder
    examples: Examples
    scale: float | None = None
    sensitivity: float | None = None

    def __post_init__(self) -> None:
        check_request(self.model.manifest.config, self.examples, self.scale, self.sensitivity)

    def to_dict(self) -> dict[str, Any]:
        saved = self.examples.saved
        return {
            "dotcount_version": __version__,
            "model_sha256": _sha256(self.model.manifest),
            "boxes": self.examples.boxes.tolist(),
            "labels": self.examples.labels.tolist(),
            "examples_sha256": _sha256(saved) if saved.crops else None,
            "scale": self.scale,
            "sensitivity": self.sensitivity or saved.sensitivity,
        }


def _sha256(document: BaseModel) -> str:
    return hashlib.sha256(document.model_dump_json().encode()).hexdigest()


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

    def __init__(self, request: Request) -> None:
        self._request = request
        self._counter = load_counter(request.model)

    def run(
        self, images: Sequence[Path], out: Path | None = None
    ) -> Generator[Outcome, None, None]:
        """An outcome for each input, in order. One that fails does not stop the rest."""
        folder = ResultsFolder(out, images) if out else None
        if folder:
            folder.write_table()  # Finds out at once whether the folder can be written.
        try:
            for image in images:
                outcome = self._attempt(image, folder)
                if folder:
                    folder.list_in_table(outcome)
                yield outcome
        finally:
            if folder:
                folder.write_table()

    def count(self, image: Path) -> tuple[Image.Image, Result]:
        """A picture and its result. Any error names the file."""
        picture, request = read_image(image), self._request
        try:
            return picture, self._counter.count(
                picture,
                **request.examples.as_arguments(),
                scale=request.scale,
                sensitivity=request.sensitivity,
            )
        except DotcountError as error:
            raise DotcountError(f"{image}: {error}") from error

    def _attempt(self, image: Path, folder: ResultsFolder | None) -> Outcome:
        try:
            if image.is_dir():
                raise DotcountError(f"{image}: has no pictures in it; check the path")
            if folder:
                return self._count_into(folder, image)
            return Outcome(image, self.count(image)[1].to_dict())
        except DotcountError as error:
            return Outcome(image, error=str(error))
        except OSError as error:
            return Outcome(image, error=f"{image}: {error.strerror}; check its path and name")

    def _count_into(self, folder: ResultsFolder, image: Path) -> Outcome:
        sha256 = hashlib.sha256(read_bytes(image)).hexdigest()
        origin = Origin(path=str(image.resolve()), sha256=sha256, request=self._request.to_dict())
        name = folder.claim(image, origin)
        if outcome := folder.finished(name, image, origin):
            return outcome
        picture, result = self.count(image)
        outcome = Outcome(image, result.to_dict())
        folder.store(name, outcome, origin, mark(picture, result, self._request.examples))
        return outcome
