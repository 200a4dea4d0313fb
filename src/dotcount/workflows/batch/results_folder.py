"""The folder of `count --out`: the files of each input, a table of them all, and the settings."""

import json
import os
import time
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, Literal, TypeVar

from dotcount.core.errors import DotcountError, UsageError
from dotcount.core.files import remove_scratch_files, write_bytes, writing
from dotcount.io.folders import numbered
from dotcount.workflows.batch import places
from dotcount.workflows.batch.counts_table import CountsTable, Rows
from dotcount.workflows.batch.outcome import Outcome
from dotcount.workflows.batch.places import PicturePlace, Place, VideoPlace, VideoRecord
from dotcount.workflows.batch.points_file import Origin, PointsFile, Record

SETTINGS = "counts.settings.json"
LOCK = ".counts.lock"
TABLE_SECONDS = 10.0
"""The least time between two writes of the table during a run."""
_TABLE_SHARE = 0.02
"""Of the run's time, at most, however long the table grows."""

P = TypeVar("P", PicturePlace, VideoPlace)


class _Settings(Record):
    format_version: Literal[1] = 1
    runs: list[dict[str, Any]]


class ResultsFolder:
    """Results accumulate: a later run replaces only those of the pictures that it counts.

    One thread may claim places while another lists outcomes.
    """

    def __init__(self, path: Path, inputs: Iterable[Path]) -> None:
        self.path = path
        real = (Path(os.path.realpath(image)) for image in inputs)
        self._inputs = set(filter(places.is_output, real))
        """Those that a result could overwrite."""
        self._table, self._rows = CountsTable(path), Rows()
        self._table_due = time.monotonic() + TABLE_SECONDS
        self._claimed: set[str] = set()
        self._listed: dict[str, None] = {}
        self._failed: set[tuple[str, int | None]] = set()

    @contextmanager
    def locked(self) -> Iterator[None]:
        """Keep other runs out. The system drops the lock with its process, so a kill frees it."""
        from filelock import FileLock, Timeout  # Slow to import, and of no use without --out.

        lock = FileLock(self.path / LOCK, timeout=0)
        with writing(self.path):
            self.path.mkdir(parents=True, exist_ok=True)
            try:
                lock.acquire()
            except Timeout:
                raise UsageError(
                    f"{self.path}: another dotcount is writing there; "
                    "wait for it, or choose another --out"
                ) from None
        try:
            remove_scratch_files(self.path)
            yield
        finally:
            lock.release()

    @contextmanager
    def tabulating(self) -> Iterator[None]:
        """Write the table at the end, however that comes."""
        try:
            yield
        except BaseException:
            with suppress(DotcountError):  # The first failure is the one to report.
                self._write_table()
            raise
        self._write_table()

    def record(self, run: Mapping[str, Any]) -> None:
        """Note how a run was asked for. This also shows at once that the folder is writable."""
        path, latest = self.path / SETTINGS, json.loads(json.dumps(run, default=str))
        before = _Settings.read(path) if os.path.isfile(path) else _Settings(runs=[])
        if not before:
            raise UsageError(
                f"{path}: is not as dotcount wrote it; move it, or choose another --out"
            )
        settings = _Settings(runs=[*(each for each in before.runs if each != latest), latest])
        write_bytes(path, f"{json.dumps(settings.model_dump(), indent=2)}\n".encode())

    def claim(self, kind: type[P], task: Outcome, origin: Origin) -> P:
        """Files take their picture's name, with a number if another picture has that."""
        stem = task.image.stem + ("" if task.page is None else f".page{task.page}")
        names = (n for n in numbered(stem) if (n + kind.suffix).casefold() not in self._claimed)
        place = next(filter(self._is_free, (kind(self.path, n, task, origin) for n in names)))
        self._claimed.add(place.record.name.casefold())
        return place

    def list_in_table(self, outcome: Outcome, place: Place | None) -> None:
        """Give an input of this run its row."""
        self._rows.add(outcome)
        if place:
            self._listed[place.record.name] = None
        if outcome.error and outcome.frame is None:
            self._failed.add((os.path.realpath(outcome.image), outcome.page))
        if time.monotonic() >= self._table_due:
            self._write_table()

    def results(self) -> Iterator[tuple[str, PointsFile]]:
        """Every picture's result, under the name of its files, in the table's order."""
        listed = (name for name in self._listed if name.endswith(places.POINTS_SUFFIX))
        return self._read([*self._earlier(places.POINTS_SUFFIX), *listed])

    def _write_table(self) -> None:
        """The rows of earlier runs, then those of this one."""
        start, pictures = time.monotonic(), self._read(self._earlier(places.POINTS_SUFFIX))
        earlier = Rows(stored.outcome(Path(stored.image)) for _, stored in pictures)
        self._table.write(earlier, Rows(self._earlier_frames()), self._rows)
        self._table_due = start + max(TABLE_SECONDS, (time.monotonic() - start) / _TABLE_SHARE)

    def _earlier(self, suffix: str) -> list[str]:
        listed = {name.casefold() for name in self._listed}
        with writing(self.path):
            names = os.listdir(self.path)  # noqa: PTH208 - A Path for each would be most of the cost.
        return sorted(n for n in names if n.endswith(suffix) and n.casefold() not in listed)

    def _earlier_frames(self) -> Iterator[Outcome]:
        for name in self._earlier(places.VIDEO_SUFFIX):
            record = VideoRecord.read(self.path / name)
            if record and record.frames and not self._has_failed(record.origin, None):
                path = self.path / (name.removesuffix(places.VIDEO_SUFFIX) + places.FRAMES_SUFFIX)
                yield from (outcome for _, outcome in places.stored_frames(path))

    def _read(self, names: Iterable[str]) -> Iterator[tuple[str, PointsFile]]:
        for name in names:
            stored = PointsFile.read(self.path / name)
            if stored and not self._has_failed(stored.origin, stored.page):
                yield name.removesuffix(places.POINTS_SUFFIX), stored

    def _has_failed(self, origin: Origin, page: int | None) -> bool:
        """An input that has just failed has no result, whatever an earlier run made of it."""
        return bool({(origin.path, None), (origin.path, page)} & self._failed)

    def _is_free(self, place: Place) -> bool:
        drawings = (Path(os.path.realpath(path)) for path in place.drawings if self._inputs)
        return place.is_free and self._inputs.isdisjoint(drawings)
