"""A picture's files in a results folder: its points, and the marked picture."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Literal

from pydantic import Field

from dotcount.core.record import Origin, Record
from dotcount.io.documents import json_line
from dotcount.io.files import atomically, read_bytes, write_bytes
from dotcount.io.sources import PictureId
from dotcount.results.damage import is_whole, make_way
from dotcount.results.stored import StoredResult, read_stored


class _PointsFile(Record):
    format_version: Literal[1] = Field(exclude=True)
    origin: Origin = Field(exclude=True)


class StoredPicture(StoredResult):
    """The result of a picture or a page. Its points file is the record, with its origin."""

    suffixes = (".points.json", ".marked.jpg")
    points_suffix = ".points.json"

    def write(self, record: Record, origin: Origin, jpeg: bytes) -> None:
        """Write both files before either is replaced. Never does one of each run stay."""
        points, marked = self.paths
        document = {"format_version": 1, **record.line(), "origin": origin.model_dump()}
        for path in [marked] if self.read() else [marked, points]:
            make_way(path)
        with atomically(marked) as new_marked:
            new_marked.write_bytes(jpeg)
            with atomically(points) as new_points:
                new_points.write_bytes(json_line(document))
                marked.unlink(missing_ok=True)

    def read(self) -> Record | None:
        return read_stored(self.header, _PointsFile)

    def records(self) -> Iterator[Record]:
        return filter(None, [self.read()])

    def is_made_from(self, origin: Origin) -> bool:
        """Whether both files are whole, and are what a count of `origin` would give."""
        record = self.read()
        is_current = record and record.origin == origin and not record.lacked_backbone
        return bool(is_current and is_whole(self.paths[1]))

    def recall(self, id: PictureId) -> Record:
        """The stored record, under the name that the picture has now."""
        if record := self.read():
            return record.model_copy(update={"image": str(id.image)})
        return id.failed(f"{self.header}: changed during the run; run this again")

    def reassign(self, image: Path, path: str) -> None:
        document = json.loads(read_bytes(self.header))
        document["image"], document["origin"]["path"] = str(image), path
        write_bytes(self.header, json_line(document))
