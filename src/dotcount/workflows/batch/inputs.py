"""From the paths that were typed to the files to count."""

import logging
import os
from collections.abc import Iterable
from pathlib import Path

from dotcount.io.folders import IMAGE_SUFFIXES, VIDEO_SUFFIXES, list_files
from dotcount.workflows.batch.places import is_output

log = logging.getLogger(__name__)

_STILLS = (".heic", ".jpeg", ".jpg")


def expand(inputs: Iterable[Path]) -> list[Path]:
    """Replace each folder by its pictures and videos. An empty one stays, to fail in its turn."""
    images = []
    for path in inputs:
        found = list_files(path, IMAGE_SUFFIXES | VIDEO_SUFFIXES) if os.path.isdir(path) else []
        images += _without_live_photos([p for p in found if not is_output(p)], path) or [path]
    return images


def _without_live_photos(paths: list[Path], folder: Path) -> list[Path]:
    """An iPhone saves a few seconds of video beside each photo, under the same name."""
    movies = {path.with_suffix(""): path for path in paths if path.suffix.lower() == ".mov"}
    stills = (path.with_suffix("") for path in paths if path.suffix.lower() in _STILLS)
    if live := {movies[still] for still in stills if still in movies}:
        log.info(
            "%s: MOV files beside a photo of their name are taken for Live Photos, and left out "
            "(%d). Name one to count it.",
            folder,
            len(live),
        )
    return [path for path in paths if path not in live]
