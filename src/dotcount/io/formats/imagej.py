"""ImageJ's Results table: a row for each measured point or particle. `Label` names the picture."""

from dataclasses import replace
from itertools import accumulate
from pathlib import Path

from dotcount.core.labels import LabelledPicture, LabelSet, Mark
from dotcount.io.formats.common.encoding import shorts
from dotcount.io.formats.common.format import Files, Format, Keeps
from dotcount.io.formats.common.label_file import LabelFile
from dotcount.io.formats.common.names import is_picture, picture_name, unless_alike
from dotcount.io.formats.common.table import Row, Table
from dotcount.io.formats.sheet import IMAGE_COLUMNS
from dotcount.io.tables import csv_bytes

_POINTS = (("x", "y"), ("xm", "ym"))
_BOUNDS = ("bx", "by", "width", "height")
_SUMMARY = ["Mean", "SD", "Min", "Max"]


def _is_header(columns: set[str]) -> bool:
    return any(set(keys) <= columns for keys in (*_POINTS, _BOUNDS))


def _measured(table: Table) -> list[Row]:
    """The rows, without those that Results > Summarize adds."""
    is_summarised = [row.text("label") for row in table.rows[-4:]] == _SUMMARY
    return table.rows[:-4] if is_summarised else table.rows


def _picture_in(label: str) -> str:
    """A selection's or a slice's name may follow a colon, and the picture's may hold one."""
    starts = list(accumulate(label.split(":", 8), lambda start, part: f"{start}:{part}"))
    return next(filter(is_picture, starts), starts[0])


def _recognises(file: LabelFile) -> bool:
    """By ImageJ's own measurements, or by the space that heads its row numbers."""
    if not (table := file.table(_is_header)) or set(IMAGE_COLUMNS) & set(table.keys):
        return False
    is_measured = any(keys <= set(table.keys) for keys in ({"bx"}, {"xm"}, {"area", "mean"}))
    is_numbered = not table.keys[0] and all(row.cells[""].isdigit() for row in _measured(table))
    labels = (_picture_in(row.text("label")) for row in _measured(table))
    return is_measured or (is_numbered and all(not name or is_picture(name) for name in labels))


def _read(file: LabelFile) -> list[LabelledPicture]:
    if not (table := file.table(_is_header)):
        raise file.error("has no X and Y columns; tick Centroid in Set Measurements, and measure")
    point, bounds = table.columns(*_POINTS), table.columns(_BOUNDS)
    title, position = table.column("label"), table.column("slice")
    pictures: dict[str, LabelledPicture] = {}
    for row in _measured(table):
        corners = []
        if row.has(*bounds) or not point:
            x, y, width, height = row.numbers(bounds)
            corners = [(x, y), (x + width, y + height)]
        if point:
            x, y = row.numbers(point)
            mark = replace(Mark.around(None, corners or [(x, y)]), point=(x, y))
        else:
            mark = Mark.around(None, corners)
        page = max(0, round(row.optional_number(position) or 1) - 1)
        name = _picture_in(row.text(title))
        pictures.setdefault(name, LabelledPicture(name)).marks.append(replace(mark, page=page))
    file.unread |= table.unused
    if len(_measured(table)) < len(table.rows):
        file.note(f"not counted: the rows {', '.join(_SUMMARY)}")
    file.note("X and Y are taken for pixels; if the picture had a scale, remove it and measure")
    return list(pictures.values())


def _write(labels: LabelSet, path: Path) -> Files:
    rows: list[list[object]] = [[" ", "Label", "X", "Y", "BX", "BY", "Width", "Height", "Slice"]]
    names = unless_alike(list(map(picture_name, labels.pictures)), labels.pictures)
    for picture, name in zip(labels.pictures, names, strict=True):
        for mark in picture.marks:
            x1, y1, x2, y2 = mark.bounds
            measured = shorts((*mark.point, x1, y1, x2 - x1, y2 - y1, mark.page + 1))
            rows.append([len(rows), name, *measured])
    return {path: csv_bytes(rows)}


FORMAT = Format(
    name="imagej",
    title="ImageJ results",
    endings=(".csv",),
    layout="file",
    file_name="Results.csv",
    keeps=(Keeps.FRACTIONS | Keeps.OUTSIDE | Keeps.PAGES | Keeps.TWINS)
    | (Keeps.POINTS | Keeps.BOXES | Keeps.OFF_CENTRE),
    recognises=_recognises,
    read=_read,
    write=_write,
)
