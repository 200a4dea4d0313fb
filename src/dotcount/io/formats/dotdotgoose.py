"""DotDotGoose: one `.pnt` file for a folder. Its points ignore a photo's EXIF orientation."""

from collections import defaultdict
from pathlib import Path
from typing import Any

import numpy as np
from pydantic import BaseModel

from dotcount.core.errors import DotcountError
from dotcount.core.geometry import Array
from dotcount.core.labels import LabelledPicture, LabelSet, Mark, Point
from dotcount.io.formats.common.encoding import colours, json_bytes, short
from dotcount.io.formats.common.finder import header_of
from dotcount.io.formats.common.format import Files, Format, Keeps
from dotcount.io.formats.common.label_file import LabelFile
from dotcount.io.formats.common.limits import Number
from dotcount.io.formats.common.names import picture_name, some
from dotcount.io.images import Header
from dotcount.io.images.orientation import to_stored, upright_size

# The fields under which a picture carries DotDotGoose's own.
_SURVEY, _MAP_X, _MAP_Y = "survey id", "map x", "map y"


class _Point(BaseModel):
    x: Number
    y: Number


class _Place(BaseModel, coerce_numbers_to_str=True):
    x: str = ""
    y: str = ""


class _Metadata(BaseModel, coerce_numbers_to_str=True):
    survey_id: str = ""
    coordinates: dict[str, _Place] = {}


class _Fields(BaseModel, coerce_numbers_to_str=True):
    data: dict[str, dict[str, str]] = {}


class _Document(BaseModel):
    classes: list[str]
    points: dict[str, dict[str, list[_Point]]]
    metadata: _Metadata = _Metadata()
    custom_fields: _Fields = _Fields()


def _recognises(file: LabelFile) -> bool:
    return {"classes", "points"} <= file.keys


def _read(file: LabelFile) -> list[LabelledPicture]:
    document = _Document.model_validate(file.json)
    file.declared += filter(None, map(str.strip, document.classes))
    pictures, unseen = [], []
    for name, classes in document.points.items():
        picture = LabelledPicture(name, labelled=bool(classes), fields=_fields(document, name))
        header = header_of(file.finder.find(name, file.path))
        to_shown = np.linalg.inv(_to_stored(header))
        for label, points in classes.items():
            picture.marks += [Mark.at(label, *_moved((p.x, p.y), to_shown)) for p in points]
        if picture.marks and header is None:
            unseen.append(name)
        pictures.append(picture)
    if unseen:
        file.note(
            f"without {some(unseen)}, the points cannot be turned for EXIF orientation; "
            "give --images if any photo was taken sideways"
        )
    return pictures


def _fields(document: _Document, name: str) -> dict[str, str]:
    place = document.metadata.coordinates.get(name, _Place())
    own = {_SURVEY: document.metadata.survey_id, _MAP_X: place.x, _MAP_Y: place.y}
    custom = {key: values.get(name, "") for key, values in document.custom_fields.data.items()}
    return {key: value for key, value in own.items() if value} | custom


def _to_stored(header: Header | None) -> Array:
    """A picture that is not at hand is taken to be upright."""
    if header is None:
        return np.eye(3)
    return to_stored(upright_size(header.size, header.orientation), header.orientation)


def _moved(point: Point, matrix: Array) -> Point:
    x, y, _ = (matrix @ (*point, 1)).tolist()
    return x, y


def _write(labels: LabelSet, path: Path) -> Files:
    classes = labels.classes
    surveys = {picture.fields.get(_SURVEY, "") for picture in labels.pictures}
    survey = surveys.pop() if len(surveys) == 1 else ""
    points: dict[str, Any] = {}
    places, data = {}, defaultdict[str, dict[str, str]](dict)
    for picture in labels.pictures:
        if (name := picture_name(picture)) in points:
            raise DotcountError(
                f"{name}: two pictures have this name, and DotDotGoose could not tell them apart; "
                "rename one, or convert each folder on its own"
            )
        points[name] = _points(picture, classes[0])
        fields = {key: text for key, text in picture.fields.items() if key != _SURVEY or not survey}
        if {_MAP_X, _MAP_Y} & set(fields):
            places[name] = {"x": fields.pop(_MAP_X, ""), "y": fields.pop(_MAP_Y, "")}
        for key, text in fields.items():
            data[key][name] = text
    kinds = [[key, "box" if "\n" in "".join(data[key].values()) else "line"] for key in data]
    document = {
        "classes": classes,
        "points": points,
        "colors": colours(classes),
        "metadata": {"survey_id": survey, "coordinates": places},
        "custom_fields": {"fields": kinds, "data": data},
    }
    return {path: json_bytes(document)}


def _points(picture: LabelledPicture, any_class: str) -> dict[str, list[dict[str, float]]]:
    """An empty class shows that a picture was worked on, where `{}` would not."""
    matrix, classes = _to_stored(header_of(picture.path)), defaultdict(list)
    for mark in picture.marks:
        x, y = _moved(mark.point, matrix)
        classes[mark.label].append({"x": short(x), "y": short(y)})
    return classes or ({any_class: []} if picture.labelled else {})


FORMAT = Format(
    name="dotdotgoose",
    title="DotDotGoose",
    endings=(".pnt",),
    layout="file",
    file_name="points.pnt",
    keeps=Keeps.USUAL | Keeps.POINTS | Keeps.FIELDS | Keeps.UNLABELLED,
    recognises=_recognises,
    read=_read,
    write=_write,
    without_picture="the points of a photo that was taken sideways will be misplaced",
    advice="DotDotGoose opens it from the folder of the pictures.",
)
