"""Writing a video's results frame by frame, so that a run can stop and resume."""

import glob
import hashlib
import json
import math
import shutil
from array import array
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

from PIL import Image

from dotcount.core.errors import DotcountError
from dotcount.core.record import Origin, Record
from dotcount.io.documents import json_line
from dotcount.io.files import atomically, move, writing
from dotcount.results.damage import is_whole, make_way
from dotcount.results.video_files import StoredVideo, stored_frames


class VideoWriter:
    """The writer of one video's files. Until its end, the records gather in a hidden journal.

    An earlier run's files stay until `finish`. An MP4 cannot be continued, so it starts anew.
    """

    def __init__(self, files: StoredVideo, video: Path, origin: Origin) -> None:
        self._files, self._video, self._origin = files, video, origin
        _, self._frames, self._marked, self._plot = files.paths
        key = hashlib.sha256(json.dumps(origin.model_dump()).encode()).hexdigest()[:12]
        self._journal = files.folder / f".{files.name}.{key}.journal"
        self._before = files.read_header()
        is_current = self._before and self._before.origin == origin and self._frames.exists()
        self.source = self._frames if is_current and not self._journal.exists() else self._journal
        """The file that holds the frames counted so far."""
        if any(record.lacked_backbone for _, record in stored_frames(self.source)):
            with writing(self._journal):
                self._journal.unlink(missing_ok=True)
            self.source = self._journal
        self._open, self._times = ExitStack(), array("d")
        self._counts: dict[str, array[float]] = {}
        self._add_frame: Callable[[Image.Image, float], None] | None = None
        self._failure: str | None = None

    def is_finished(self) -> bool:
        """Whether an earlier run has left nothing to count or to draw."""
        return (
            self._before is not None
            and self.source == self._frames
            and self._before.is_drawn
            and all(map(is_whole, (self._marked, self._plot)))
            and self._before.frames == sum(1 for _ in stored_frames(self._frames))
        )

    def recall(self, start: int) -> Record:
        """The frame whose line starts at this byte of `source`."""
        with self.source.open("rb") as file:
            file.seek(start)
            return Record.model_validate(json.loads(file.readline()) | {"image": str(self._video)})

    def add(self, record: Record, marked: Image.Image | None, is_new: bool) -> None:
        """Add the next frame. One that is not new is in `source` already."""
        if not self._times:
            self._start()
        if is_new:
            with writing(self._frames), self._journal.open("ab") as file:
                file.write(json_line(record.line()))
        if self._add_frame and marked:
            with self._drawing():
                self._add_frame(marked, record.time or 0)
        counts = _plotted(record)
        for name in [name for name in counts if name not in self._counts]:
            self._counts[name] = array("d", [math.nan] * len(self._times))
        for name, series in self._counts.items():
            series.append(counts.get(name, math.nan))
        self._times.append(record.time or 0)

    def finish(self, is_damaged: bool) -> None:
        """Put the files in place. The header never claims more than is there."""
        from dotcount.io.video.plot import write_plot  # Matplotlib is slow to import.

        with writing(self._frames):
            for path in self._files.paths[bool(self._before) :]:
                make_way(path)
            self._frames.unlink(missing_ok=True)
            self._files.write_header(self._origin, frames=None)
            with self._drawing():
                self._open.close()
            with self._drawing():
                write_plot(self._plot, self._video.name, self._times, self._counts)
            move(self._journal, self._frames)
        frames = None if is_damaged else len(self._times)
        self._files.write_header(self._origin, frames, is_drawn=not self._failure)
        if self._failure and not is_damaged:
            raise DotcountError(f"{self._failure}. The counts of {self._video} are kept")

    def abandon(self) -> None:
        """Drop the marked video if it is unfinished, and keep the journal."""
        self._add_frame = None
        self._open.__exit__(GeneratorExit, GeneratorExit(), None)

    def _start(self) -> None:
        """Leave only this run's journal, with the whole lines so far, and open the marked video."""
        from dotcount.io.video.writing import write_video  # It needs the `video` extra.

        journals = f".{glob.escape(self._files.name)}.{'[0-9a-f]' * 12}.journal"
        with writing(self._journal):
            for path in set(self._files.folder.glob(journals)) - {self._journal}:
                path.unlink()
            if self.source != self._journal:
                with atomically(self._journal) as scratch:
                    shutil.copyfile(self.source, scratch)
            whole = max((span.stop for span, _ in stored_frames(self._journal)), default=0)
            with self._journal.open("ab") as file:
                file.truncate(whole)
        with self._drawing():
            self._add_frame = self._open.enter_context(write_video(self._marked))

    @contextmanager
    def _drawing(self) -> Iterator[None]:
        """Counting goes on without the drawings, even on a full disk, which the video fills."""
        try:
            yield
        except DotcountError as error:
            self._failure = self._failure or str(error)
            self.abandon()


def _plotted(record: Record) -> dict[str, int]:
    """The count, and its labels' and regions' where there are several."""
    if record.count is None:
        return {}
    labels = {f"{label} ": count for label, count in record.counts.items()}  # One may be "All".
    regions = {f"in {name}": region.count for name, region in record.regions.items()}
    parts = (each.items() for each in (labels, regions) if len(each) > 1)
    return {"All": record.count} | {name: count for each in parts for name, count in each}
