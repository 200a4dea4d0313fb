"""The files in a results folder that belong to one picture, or to one video."""

import glob
import hashlib
import json
import os
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Literal

from dotcount.core.files import atomically, write_bytes
from dotcount.workflows.batch.outcome import Outcome
from dotcount.workflows.batch.points_file import Origin, PointsFile, Record, points_bytes

POINTS_SUFFIX = ".points.json"
VIDEO_SUFFIX = ".video.json"
FRAMES_SUFFIX = ".frames.jsonl"
_MARKED_PICTURE, _MARKED_VIDEO, _PLOT = ".marked.jpg", ".marked.mp4", ".counts.png"


def is_output(path: Path) -> bool:
    """Whether a picture or a video is dotcount's own."""
    return path.name.endswith((_MARKED_PICTURE, _MARKED_VIDEO, _PLOT))


class PicturePlace:
    """Where the result for one picture, or one page, belongs."""

    suffix = POINTS_SUFFIX

    def __init__(self, folder: Path, name: str, task: Outcome, origin: Origin) -> None:
        self.record = folder / (name + POINTS_SUFFIX)
        self._marked = folder / (name + _MARKED_PICTURE)
        self.drawings = (self._marked,)
        self._task, self._origin = task, origin
        if (before := PointsFile.read(self.record)) is None:
            self.is_free, self.is_finished = not self.record.exists(), False
        else:
            self.is_free = before.page == task.page and origin.succeeds(before.origin)
            self.is_finished = before.origin == origin and self._marked.exists()

    def recall(self) -> Outcome:
        """The outcome of a place that is finished."""
        if stored := PointsFile.read(self.record):
            return stored.outcome(self._task.image)
        return replace(self._task, error=f"{self.record}: changed during the run; run this again")

    def store(self, outcome: Outcome, jpeg: bytes) -> None:
        """Both files are written before either is replaced, and never does one of each run stay."""
        with atomically(self._marked) as marked:
            marked.write_bytes(jpeg)
            with atomically(self.record) as points:
                points.write_bytes(points_bytes(outcome, self._origin))
                self._marked.unlink(missing_ok=True)


class VideoRecord(Record):
    """`NAME.video.json`: what the files beside it were made from."""

    format_version: Literal[1]
    origin: Origin
    frames: int | None
    """How many were counted. None unless the video was read to its end, and every file is whole."""


class VideoPlace:
    """Where a video's results belong. Until its end, its lines gather in a hidden journal."""

    suffix = VIDEO_SUFFIX

    def __init__(self, folder: Path, name: str, task: Outcome, origin: Origin) -> None:
        self.record, self.frames = folder / (name + VIDEO_SUFFIX), folder / (name + FRAMES_SUFFIX)
        self.marked, self.plot = folder / (name + _MARKED_VIDEO), folder / (name + _PLOT)
        self.drawings = (self.marked, self.plot)
        self._name, self._video, self._origin = name, task.image, origin
        key = hashlib.sha256(json.dumps(origin.model_dump()).encode()).hexdigest()[:12]
        self.journal = folder / f".{name}.{key}.journal"
        before = VideoRecord.read(self.record)
        self.is_free = (
            origin.succeeds(before.origin)
            if before
            else not any(path.exists() for path in (self.record, self.frames, *self.drawings))
        )
        is_current = before is not None and before.origin == origin and self.frames.exists()
        self.source = self.journal if self.journal.exists() or not is_current else self.frames
        """The file that holds the frames counted so far."""
        self.is_finished = (
            before is not None
            and self.source == self.frames
            and all(path.exists() for path in self.drawings)
            and before.frames == sum(1 for _ in stored_frames(self.frames))
        )

    def recall(self, start: int) -> Outcome:
        """The frame whose line starts at this byte."""
        with self.source.open("rb") as file:
            file.seek(start)
            return replace(Outcome.from_dict(json.loads(file.readline())), image=self._video)

    def other_journals(self) -> list[Path]:
        """Those of runs that had other settings, and were stopped."""
        found = self.journal.parent.glob(f".{glob.escape(self._name)}.{'[0-9a-f]' * 12}.journal")
        return [path for path in found if path != self.journal]

    def vouch(self, frames: int | None) -> None:
        """Write the record."""
        record = VideoRecord(format_version=1, origin=self._origin, frames=frames)
        write_bytes(self.record, f"{json.dumps(record.model_dump())}\n".encode())


def stored_frames(path: Path) -> Iterator[tuple[range, Outcome]]:
    """Each line's bytes and outcome, up to one that a kill or a full disk has cut off."""
    if not os.path.isfile(path):
        return
    with path.open("rb") as file, suppress(ValueError, KeyError, TypeError):
        span = range(0)
        for line in file:
            if not line.endswith(b"\n"):
                return
            span = range(span.stop, span.stop + len(line))
            yield span, Outcome.from_dict(json.loads(line))


Place = PicturePlace | VideoPlace
