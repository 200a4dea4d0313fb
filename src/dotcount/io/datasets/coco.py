"""COCO detection files: one for the whole set, or one for each split."""

import re
from collections import defaultdict
from pathlib import Path

import numpy as np
from pydantic import BaseModel, FiniteFloat

from dotcount.core.annotations import Annotations, Dataset, Sample
from dotcount.core.errors import DotcountError
from dotcount.io.documents import read_json

EXPECTED = "COCO (annotations.json, annotations/instances_*.json or */_annotations.coco.json)"
_PATTERNS = (
    "annotations.json",
    "_annotations.coco.json",
    "annotations/instances*.json",
    "*/_annotations.coco.json",
    "*/annotations.json",
    "annotations/*.json",
    "*.json",
)
_SPLIT_NAME = re.compile(r"(?<![a-z])(train|val|test)(?:ing|id|idation)?(?![a-z])")


class _Image(BaseModel):
    id: int | str
    file_name: str
    countable: list[str] | None = None


class _Category(BaseModel):
    id: int | str
    name: str


class _Annotation(BaseModel):
    image_id: int | str
    category_id: int | str
    bbox: tuple[FiniteFloat, FiniteFloat, FiniteFloat, FiniteFloat]
    iscrowd: bool = False


class _Document(BaseModel):
    images: list[_Image]
    categories: list[_Category]
    annotations: list[_Annotation]


def recognises(path: Path) -> bool:
    """Whether `path` is a JSON file, or a folder with one for the set or for each split."""
    return bool(_label_files(path))


def read(path: Path) -> Dataset:
    """Read the boxes. A crowd region is no object, and makes its class uncountable there."""
    name = (path if path.is_dir() else path.parent).resolve().name
    return Dataset(name, {split: _read_file(file) for split, file in _label_files(path).items()})


def _label_files(path: Path) -> dict[str, Path]:
    if path.is_file():
        return {"all": path} if path.suffix.lower() == ".json" else {}
    for pattern in _PATTERNS:
        files = sorted(file for file in path.glob(pattern) if not file.name.startswith("."))
        named = [
            (match[1], file)
            for file in files
            if (match := _SPLIT_NAME.search(file.relative_to(path).as_posix().lower()))
        ]
        if len(dict(named)) < len(named):
            raise DotcountError(f"{path}: has several label files for one split; name the file")
        if named or len(files) == 1:
            return dict(named) or {"all": files[0]}
    return {}


def _read_file(path: Path) -> list[Sample]:
    document = read_json(path, _Document, "COCO boxes: images, categories and annotations")
    names = {category.id: category.name for category in document.categories}
    image_ids = {image.id for image in document.images}
    by_image = defaultdict(list)
    for annotation in document.annotations:
        if annotation.category_id not in names or annotation.image_id not in image_ids:
            raise DotcountError(
                f"{path}: a box has image {annotation.image_id} and category "
                f"{annotation.category_id}, which are not both listed; list them or remove the box"
            )
        by_image[annotation.image_id].append(annotation)

    samples = []
    for image in document.images:
        single = [a for a in by_image[image.id] if not a.iscrowd]
        crowded = {names[a.category_id] for a in by_image[image.id] if a.iscrowd}
        xywh = np.array([a.bbox for a in single]).reshape(-1, 4)
        labels = [names[a.category_id] for a in single]
        objects = Annotations.from_boxes(
            np.hstack([xywh[:, :2], xywh[:, :2] + xywh[:, 2:]]), np.array(labels)
        )
        countable = set(labels) - crowded if image.countable is None else image.countable
        samples.append(
            Sample(_find_image(path, image.file_name), objects, tuple(sorted(countable)))
        )
    return samples


def _find_image(label_file: Path, file_name: str) -> Path:
    """Look beside the labels, then where COCO itself and CVAT keep pictures."""
    here, split = label_file.parent, label_file.stem.removeprefix("instances_")
    above = here.resolve().parent
    folders = (
        here / "images",
        here,
        here / split,
        above / split,
        above / "images" / split,
        above / "images",
    )
    paths = [folder / file_name.replace("\\", "/") for folder in folders]
    return next((path for path in paths if path.is_file()), paths[0])
