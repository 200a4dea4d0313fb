"""Finding the pictures, or other files, in a folder."""

import itertools
import os
import re
from collections.abc import Collection, Iterator
from pathlib import Path

IMAGE_SUFFIXES = frozenset(
    {".bmp", ".gif", ".heic", ".heif", ".jfif", ".jp2", ".jpeg", ".jpg", ".pgm", ".png", ".ppm"}
    | {".btf", ".tif", ".tiff", ".webp"}
)
VIDEO_SUFFIXES = frozenset(
    {".3gp", ".asf", ".avi", ".flv", ".m2ts", ".m4v", ".mkv", ".mov", ".mp4", ".mpeg", ".mpg"}
    | {".mts", ".mxf", ".ogv", ".ts", ".webm", ".wmv"}
)

_SYSTEM_FOLDERS = frozenset({"$RECYCLE.BIN", "@eaDir", "__MACOSX"})
"""Where Windows, a Synology drive and a Mac's zip files keep copies and thumbnails."""

EXPORT_STAMP = ".dotcount"
"""The file that marks a folder which `count --format` wrote."""


def list_images(folder: Path) -> list[Path]:
    """The pictures in a folder and below it."""
    return list_files(folder, IMAGE_SUFFIXES)


def list_files(folder: Path, suffixes: Collection[str]) -> list[Path]:
    """In natural order, past hidden files, Excel's locks and the folders of `count --format`."""
    found = []
    for parent, folders, files in os.walk(folder):
        folders[:] = [n for n in folders if not (_is_hidden(n) or is_export(Path(parent, n)))]
        found += [Path(parent, name) for name in files if not _is_hidden(name)]
    return sorted((p for p in found if p.suffix.lower() in suffixes), key=_natural_key)


def is_video(path: Path) -> bool:
    """By its name, since telling by content would need the `video` extra."""
    return path.suffix.lower() in VIDEO_SUFFIXES


def is_export(folder: Path) -> bool:
    """Whether `count --format` wrote it."""
    return os.path.isfile(folder / EXPORT_STAMP)


def numbered(name: str) -> Iterator[str]:
    """The names to try until one is free: `name`, `name-2`, `name-3` and so on."""
    return itertools.chain([name], (f"{name}-{number}" for number in itertools.count(2)))


def _is_hidden(name: str) -> bool:
    return name.startswith((".", "~$")) or name in _SYSTEM_FOLDERS


def _natural_key(path: Path) -> tuple[list[str | int], str]:
    """Sort `img2` before `img10`."""
    pieces = re.split(r"(\d+)", path.as_posix().casefold())
    return [int(piece) if i % 2 else piece for i, piece in enumerate(pieces)], path.as_posix()
