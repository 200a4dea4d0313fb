"""The folder of `count --out`: two files a picture, a table of them all, and the settings."""

import json
import os
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, Literal

from PIL import Image
from pydantic import BaseModel

from dotcount.core.files import write_bytes
from dotcount.io.documents import read_json
from dotcount.io.folders import numbered
from dotcount.io.images import write_image
from dotcount.workflows.batch.counts_table import CountsTable, Row, row_of
from dotcount.workflows.batch.outcome import Outcome
from dotcount.workflows.batch.points_file import Origin, PointsFile, write_points

POINTS_SUFFIX = ".points.json"
MARKED_SUFFIX = ".marked.jpg"
SETTINGS = "counts.settings.json"


class _Settings(BaseModel):
    format_version: Literal[1] = 1
    runs: list[dict[str, Any]]


def is_marked_copy(path: Path) -> bool:
    """Whether a picture is dotcount's own output."""
    return path.name.endswith(MARKED_SUFFIX)


@dataclass(frozen=True)
class Place:
    """Where the result for one picture, or one page, belongs."""

    points: Path
    marked: Path
    task: Outcome
    origin: Origin

    @cached_property
    def _before(self) -> PointsFile | None:
        return PointsFile.read(self.points)

    def is_free(self) -> bool:
        """Whether it holds nothing, or an earlier result of the same picture."""
        if (stored := self._before) is None:
            return not self.points.exists()
        before, now = stored.origin, self.origin
        has_moved = before.sha256 == now.sha256 and not Path(before.path).exists()
        return stored.page == self.task.page and (before.path == now.path or has_moved)

    def finished(self) -> Outcome | None:
        """The stored outcome, if it is whole and came from the same picture and request."""
        stored = self._before
        is_current = stored and stored.origin == self.origin and self.marked.exists()
        return stored.outcome(self.task.image) if stored and is_current else None

    def store(self, outcome: Outcome, marked: Image.Image) -> None:
        """The points go last, as the sign that both files are done."""
        write_image(marked, self.marked)
        write_points(self.points, outcome, self.origin)


class ResultsFolder:
    """Results accumulate: a later run replaces only those of the pictures that it counts."""

    def __init__(self, path: Path, inputs: Iterable[Path]) -> None:
        self.path = path
        self._inputs = {image.resolve() for image in inputs}
        self._table = CountsTable(path)
        self._claimed: dict[str, Path] = {}
        self._rows: list[Row] = []
        self._failed: set[tuple[str, int | None]] = set()

    def record(self, run: Mapping[str, Any]) -> None:
        """Note how a run was asked for. This also shows at once that the folder is writable."""
        path, latest = self.path / SETTINGS, json.loads(json.dumps(run, default=str))
        expected = "dotcount's settings, or no such file"
        before = read_json(path, _Settings, expected).runs if os.path.isfile(path) else []
        settings = _Settings(runs=[*(each for each in before if each != latest), latest])
        write_bytes(path, f"{json.dumps(settings.model_dump(), indent=2)}\n".encode())

    def claim(self, task: Outcome, origin: Origin) -> Place:
        """Files take their picture's name, with a number if another picture has that."""
        stem = task.image.stem + ("" if task.page is None else f".page{task.page}")
        places = (
            Place(self.path / (n + POINTS_SUFFIX), self.path / (n + MARKED_SUFFIX), task, origin)
            for n in numbered(stem)
        )
        place = next(filter(self._is_free, places))
        self._claimed[place.points.name.casefold()] = place.points
        return place

    def list_in_table(self, outcome: Outcome) -> None:
        """Give an input of this run its row."""
        self._rows.append(row_of(outcome))
        if outcome.error:
            self._failed.add((os.path.realpath(outcome.image), outcome.page))

    def write_table(self) -> None:
        """Write the rows of earlier runs, then those of this one."""
        earlier = (stored.outcome(Path(stored.image)) for _, stored in self._read(self._earlier()))
        self._table.write([*map(row_of, earlier), *self._rows])

    def results(self) -> Iterator[tuple[str, PointsFile]]:
        """Every result, under the name of its files, in the table's order."""
        return self._read([*self._earlier(), *self._claimed.values()])

    def _earlier(self) -> list[Path]:
        files = self.path.glob(f"*{POINTS_SUFFIX}")
        return sorted(path for path in files if path.name.casefold() not in self._claimed)

    def _read(self, paths: Iterable[Path]) -> Iterator[tuple[str, PointsFile]]:
        """A picture that has just failed has no result, whatever an earlier run made of it."""
        for path in paths:
            if stored := PointsFile.read(path):
                keys = {(stored.origin.path, page) for page in (None, stored.page)}
                if not keys & self._failed:
                    yield path.name.removesuffix(POINTS_SUFFIX), stored

    def _is_free(self, place: Place) -> bool:
        is_taken = place.points.name.casefold() in self._claimed
        return not is_taken and place.marked.resolve() not in self._inputs and place.is_free()
