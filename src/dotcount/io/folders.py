"""Finding the pictures in a folder."""

import re
from pathlib import Path

IMAGE_SUFFIXES = frozenset({".bmp", ".gif", ".jpeg", ".jpg", ".png", ".tif", ".tiff", ".webp"})


def list_images(folder: Path) -> list[Path]:
    """The pictures in a folder and below it, in natural order, without hidden ones."""
    found = [
        path
        for path in folder.rglob("*")
        if path.suffix.lower() in IMAGE_SUFFIXES
        and not path.is_dir()
        and not any(part.startswith(".") for part in path.relative_to(folder).parts)
    ]
    return sorted(found, key=_natural_key)


def _natural_key(path: Path) -> tuple[list[str | int], str]:
    """Sort `img2` before `img10`."""
    pieces = re.split(r"(\d+)", path.as_posix().casefold())
    return [int(piece) if i % 2 else piece for i, piece in enumerate(pieces)], path.as_posix()
