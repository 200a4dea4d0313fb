"""The folder of `count --out`: two files a picture, and a table of them all."""

import itertools
import json
import os
import re
from collections.abc import Iterable
from pathlib import Path
from typing import Any, Literal

from PIL import Image
from pydantic import BaseModel, ValidationError

from dotcount.core.errors import UsageError
from dotcount.core.files import read_bytes, write_bytes
from dotcount.io.images import write_image
from dotcount.io.tables import write_csv
from dotcount.workflows.batch.outcome import Outcome

TABLE = "counts.csv"
POINTS_SUFFIX = ".points.json"
MARKED_SUFFIX = ".marked.jpg"
_OUR_HEADER = re.compile(
    rb'(\xef\xbb\xbf)?image,count(,count_[^,]*|,"count_([^"]|"")*")*,error\r?\n'
)


class Origin(BaseModel):
    """What a result was made from. While this is the same, so is the result."""

    path: str
    sha256: str
    request: dict[str, Any]


class _PointsFile(BaseModel):
    """A `count --json` line, with its origin."""

    format_version: Literal[1]
    image: str
    width: int
    height: int
    count: int
    points: list[list[float]]
    scores: list[float]
    boxes: list[list[float]] | None
    labels: list[str]
    counts: dict[str, int]
    warnings: list[str] = []
    origin: Origin

    def outcome(self, image: Path) -> Outcome:
        extra = {"format_version", "image", "origin"}
        return Outcome(image, self.model_dump(exclude=extra, exclude_defaults=True))


def is_marked_copy(path: Path) -> bool:
    """Whether a picture is dotcount's own output."""
    return path.name.endswith(MARKED_SUFFIX)


class ResultsFolder:
    """Results accumulate: a later run replaces only those of the pictures that it counts."""

    def __init__(self, path: Path, inputs: Iterable[Path]) -> None:
        self.path = path
        self._inputs = {image.resolve() for image in inputs}
        self._claimed: set[str] = set()
        self._rows: list[tuple[str, dict[str, int] | None, str]] = []
        table = path / TABLE
        if os.path.isfile(table) and not _OUR_HEADER.match(read_bytes(table)):
            raise UsageError(f"{table}: is not dotcount's table; move it, or choose another --out")

    def claim(self, image: Path, origin: Origin) -> str:
        """The name for a picture's files: its own, numbered if another picture has that."""
        numbered = (f"{image.stem}-{number}" for number in itertools.count(2))
        name = next(n for n in itertools.chain([image.stem], numbered) if self._is_free(n, origin))
        self._claimed.add(name.casefold())
        return name

    def finished(self, name: str, image: Path, origin: Origin) -> Outcome | None:
        """The stored outcome, if it is whole and came from the same picture and request."""
        stored = self._read(name)
        is_current = stored and stored.origin == origin and self._marked(name).exists()
        return stored.outcome(image) if stored and is_current else None

    def store(self, name: str, outcome: Outcome, origin: Origin, marked: Image.Image) -> None:
        """Write a picture's files. The points go last, as the sign that both are done."""
        write_image(marked, self._marked(name))
        record = {"format_version": 1, **outcome.to_dict(), "origin": origin.model_dump()}
        write_bytes(self._points(name), f"{json.dumps(record)}\n".encode())

    def list_in_table(self, outcome: Outcome) -> None:
        """Give an input of this run its row."""
        counts = outcome.result["counts"] if outcome.result else None
        self._rows.append((str(outcome.image), counts, outcome.error or ""))

    def write_table(self) -> None:
        """Write the rows of earlier runs, then those of this one."""
        names = sorted(
            p.name.removesuffix(POINTS_SUFFIX) for p in self.path.glob(f"*{POINTS_SUFFIX}")
        )
        earlier = (self._read(name) for name in names if name.casefold() not in self._claimed)
        rows = [*((stored.image, stored.counts, "") for stored in earlier if stored), *self._rows]
        labels = list(dict.fromkeys(label for _, counts, _ in rows for label in counts or ()))
        write_csv(
            self.path / TABLE,
            [
                ["image", "count", *(f"count_{label}" for label in labels), "error"],
                *(
                    [
                        image,
                        counts and sum(counts.values()),
                        *map((counts or {}).get, labels),
                        error,
                    ]
                    for image, counts, error in rows
                ),
            ],
        )

    def _is_free(self, name: str, origin: Origin) -> bool:
        if name.casefold() in self._claimed or self._marked(name).resolve() in self._inputs:
            return False
        if (stored := self._read(name)) is None:
            return not self._points(name).exists()
        has_moved = stored.origin.sha256 == origin.sha256 and not Path(stored.origin.path).exists()
        return stored.origin.path == origin.path or has_moved

    def _read(self, name: str) -> _PointsFile | None:
        if not self._points(name).is_file():
            return None
        try:
            return _PointsFile.model_validate_json(read_bytes(self._points(name)))
        except ValidationError:
            return None  # Somebody else's file, which is left as it is.

    def _points(self, name: str) -> Path:
        return self.path / f"{name}{POINTS_SUFFIX}"

    def _marked(self, name: str) -> Path:
        return self.path / f"{name}{MARKED_SUFFIX}"
