"""CSV files that a spreadsheet opens rightly."""

import csv
from collections.abc import Iterable, Sequence
from pathlib import Path

from dotcount.core.files import atomically

_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")


def write_csv(path: Path, rows: Iterable[Sequence[object]]) -> None:
    """Write rows. Excel needs the byte-order mark, and would run text that looks like a formula."""
    with (
        atomically(path) as scratch,
        scratch.open("w", newline="", encoding="utf-8-sig", errors="backslashreplace") as file,
    ):
        csv.writer(file).writerows(map(_as_text, row) for row in rows)


def _as_text(cell: object) -> object:
    return f"'{cell}" if isinstance(cell, str) and cell.startswith(_FORMULA_STARTS) else cell
