"""Finding the picture that a label file names. A URL is only ever a name."""

import os
import re
from collections import defaultdict
from collections.abc import Iterable
from contextlib import suppress
from itertools import takewhile
from pathlib import Path

from dotcount.core.errors import DotcountError
from dotcount.core.labels import bare_name
from dotcount.io.folders import IMAGE_SUFFIXES, list_images
from dotcount.io.images import Header, read_header

_UPLOAD_PREFIX = re.compile(r"^[0-9a-f]{8}-")  # Label Studio's.

_Index = dict[str, list[Path]]
"""Pictures by name and by stem, in lower case."""


class PictureFinder:
    """Looks in the user's folder of pictures, and then where the tools keep theirs."""

    def __init__(self, images: Path | None = None) -> None:
        if images and not os.path.isdir(images):
            raise DotcountError(f"{images}: no such folder; give --images a folder of pictures")
        self.images = images
        self.given = list_images(images) if images else []
        self._given = _index(self.given)
        self._listings: dict[Path, _Index] = {}
        self._folders: dict[Path, list[Path]] = {}

    def find(self, name: str, label_file: Path) -> Path | None:
        """The picture at `name`, or else the one with its last part for a name or a stem."""
        relative, bare = name.replace("\\", "/"), bare_name(name).casefold()
        is_local = "://" not in relative and not relative.startswith("//")
        keys = (bare, _UPLOAD_PREFIX.sub("", bare))
        if self.images:
            if is_local and os.path.isfile(self.images / relative):
                return self.images / relative
            for key in keys:
                if found := closest(self._given.get(key, []), label_file.parent / relative):
                    return found
        folders = self._near(label_file)
        exact = (folder / relative for folder in folders if is_local)
        alike = (self._listing(folder).get(key, []) for key in keys for folder in folders)
        return next(filter(os.path.isfile, exact), None) or next(
            (paths[0] for paths in alike if len(paths) == 1), None
        )

    def _near(self, label_file: Path) -> list[Path]:
        if label_file not in self._folders:
            here, split = label_file.parent, label_file.stem.removeprefix("instances_")
            above = here.resolve().parent
            folders = (
                *(here / "images", here, here / split),
                *(above / split, above / "images" / split, swapped(here.resolve())),
                *(above / "images", above / "JPEGImages"),
            )
            self._folders[label_file] = list(filter(os.path.isdir, dict.fromkeys(folders)))
        return self._folders[label_file]

    def _listing(self, folder: Path) -> _Index:
        if folder not in self._listings:
            self._listings[folder] = {}
            with suppress(OSError):
                self._listings[folder] = _index(folder.iterdir())
        return self._listings[folder]


def swapped(folder: Path) -> Path:
    """The folder of pictures that goes with a folder of labels, as YOLO lays them out."""
    parts = list(folder.parts)
    if places := [place for place, part in enumerate(parts) if part == "labels"]:
        parts[places[-1]] = "images"
    return Path(*parts)


def agreement(first: Path, second: Path) -> int:
    """How many of their last folders two paths share."""
    folders = (swapped(path.parent).parts[::-1] for path in (first, second))
    return sum(1 for _ in takewhile(lambda pair: pair[0] == pair[1], zip(*folders, strict=False)))


def closest(namesakes: list[Path], wanted: Path) -> Path | None:
    """The one whose folders agree best with `wanted`. A tie gives none."""
    best = max((agreement(path, wanted) for path in namesakes), default=0)
    paths = [path for path in namesakes if agreement(path, wanted) == best]
    return paths[0] if len(paths) == 1 else None


def header_of(path: Path | None) -> Header | None:
    """The header of a picture that is there and readable."""
    with suppress(DotcountError):
        return read_header(path) if path else None
    return None


def _index(paths: Iterable[Path]) -> _Index:
    index = defaultdict(list)
    for path in paths:
        if path.suffix.lower() in IMAGE_SUFFIXES:
            index[path.name.casefold()].append(path)
            index[path.stem.casefold()].append(path)
    return index
