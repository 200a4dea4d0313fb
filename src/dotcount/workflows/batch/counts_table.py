"""`counts.csv`: a row for each picture or frame. It has no total, since photos may overlap."""

import csv
import io
import json
import logging
import os
import zlib
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from pathlib import Path

from dotcount.core.errors import DotcountError, UsageError
from dotcount.core.files import DiskFullError, read_bytes
from dotcount.io.tables import FOR_EXCEL, write_csv
from dotcount.workflows.batch.outcome import Outcome

log = logging.getLogger(__name__)

Row = dict[str, object]

_COLUMNS = (
    *("image", "page", "frame", "time", "count", "count_", "region_", "warnings"),
    *("taken", "latitude", "longitude", "error"),
)
_ALWAYS = ("image", "count", "warnings", "error")
_ROWS_A_PACK = 500
_LONGEST_HEADER = 1 << 20


def row_of(outcome: Outcome) -> Row:
    """The cells that an outcome has."""
    line = outcome.to_dict()
    row: Row = {name: line[name] for name in _COLUMNS if name in line}
    row |= {f"count_{label}": count for label, count in line.get("counts", {}).items()}
    for name, region in line.get("regions", {}).items():
        row[f"region_{name}"] = region["count"]
        if len(region["counts"]) > 1:
            row |= {f"region_{name}: {label}": n for label, n in region["counts"].items()}
    return row | {"warnings": ". ".join(line.get("warnings", ()))}


class Rows:
    """Compressed to a few bytes each: a day of video has millions, and the disk may be full."""

    def __init__(self, outcomes: Iterable[Outcome] = ()) -> None:
        self.columns = dict.fromkeys(_ALWAYS)
        self._packed: list[bytes] = []
        self._latest: list[Row] = []
        for outcome in outcomes:
            self.add(outcome)

    def add(self, outcome: Outcome) -> None:
        row = row_of(outcome)
        self.columns |= dict.fromkeys(row)
        self._latest.append(row)
        if len(self._latest) == _ROWS_A_PACK:
            self._packed.append(zlib.compress(json.dumps(self._latest).encode()))
            self._latest = []

    def __iter__(self) -> Iterator[Row]:
        for pack in self._packed:
            yield from json.loads(zlib.decompress(pack))
        yield from self._latest


class CountsTable:
    """While Excel holds the table open, a stand-in beside it takes the rows."""

    def __init__(self, folder: Path) -> None:
        self._path, self._stand_in = folder / "counts.csv", folder / "counts.new.csv"
        self._has_warned = False
        for path in (self._path, self._stand_in):
            if os.path.isfile(path) and not _is_ours(path):
                raise UsageError(
                    f"{path}: is not as dotcount wrote it; move it, or choose another --out"
                )

    def write(self, *groups: Rows) -> None:
        try:
            write_csv(self._path, _lines(groups))
        except DiskFullError:
            raise
        except DotcountError:
            write_csv(self._stand_in, _lines(groups))
            if not self._has_warned:
                log.warning(
                    "%s cannot be replaced, perhaps because it is open. The new table is %s.",
                    self._path,
                    self._stand_in,
                )
            self._has_warned = True
        else:
            with suppress(OSError):
                self._stand_in.unlink()


def _lines(groups: Sequence[Rows]) -> Iterator[Sequence[object]]:
    names = dict.fromkeys(name for rows in groups for name in rows.columns)
    header = sorted(names, key=lambda name: _COLUMNS.index(_kind(name)))
    yield header
    yield from ([row.get(name) for name in header] for rows in groups for row in rows)


def _kind(column: str) -> str:
    """`count_` for the column of any label, and `region_` for that of any region."""
    return "".join(column.partition("_")[:2])


def _is_ours(path: Path) -> bool:
    text = read_bytes(path, _LONGEST_HEADER).decode(FOR_EXCEL, errors="replace")
    with suppress(csv.Error):
        header = next(csv.reader(io.StringIO(text, newline="")), [])
        return {"image", "count", "error"} <= set(map(_kind, header)) <= set(_COLUMNS)
    return False
