"""`counts.csv`: a row for each picture. It has no total, since photos may overlap."""

import csv
import io
import logging
import os
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from dotcount.core.errors import DotcountError, UsageError
from dotcount.core.files import read_bytes
from dotcount.io.tables import FOR_EXCEL, write_csv
from dotcount.workflows.batch.outcome import Outcome

log = logging.getLogger(__name__)

Row = dict[str, object]

_COLUMNS = (
    *("image", "page", "count", "count_", "region_", "warnings"),
    *("taken", "latitude", "longitude", "error"),
)
_ALWAYS = ("image", "count", "warnings", "error")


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


class CountsTable:
    """While Excel holds the table open, a stand-in beside it takes the rows."""

    def __init__(self, folder: Path) -> None:
        self._path, self._stand_in = folder / "counts.csv", folder / "counts.new.csv"
        for path in (self._path, self._stand_in):
            if os.path.isfile(path) and not _is_ours(path):
                raise UsageError(
                    f"{path}: is not as dotcount wrote it; move it, or choose another --out"
                )

    def write(self, rows: Sequence[Row]) -> None:
        names = dict.fromkeys([*_ALWAYS, *(name for row in rows for name in row)])
        header = sorted(names, key=lambda name: _COLUMNS.index(_kind(name)))
        lines: list[Sequence[object]] = [
            header,
            *([row.get(name) for name in header] for row in rows),
        ]
        try:
            write_csv(self._path, lines)
        except DotcountError:
            write_csv(self._stand_in, lines)
            log.warning(
                "%s cannot be replaced, perhaps because it is open. The new table is %s.",
                self._path,
                self._stand_in,
            )
        else:
            with suppress(OSError):
                self._stand_in.unlink()


def _kind(column: str) -> str:
    """`count_` for the column of any label, and `region_` for that of any region."""
    return "".join(column.partition("_")[:2])


def _is_ours(path: Path) -> bool:
    text = read_bytes(path).decode(FOR_EXCEL, errors="replace")
    with suppress(csv.Error):
        header = next(csv.reader(io.StringIO(text, newline="")), [])
        return {"image", "count", "error"} <= set(map(_kind, header)) <= set(_COLUMNS)
    return False
