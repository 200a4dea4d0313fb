"""What `count` needs of label files: a picture's entry, and results for a tool."""

from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from dotcount.core.errors import DotcountError
from dotcount.core.labels import LabelledPicture, LabelSet, bare_name
from dotcount.io.formats.common.finder import agreement
from dotcount.io.formats.common.names import below_shared
from dotcount.io.formats.results import from_lines
from dotcount.io.formats.writing import Written, write_labels


def entry_for(labels: LabelSet, image: Path) -> LabelledPicture | None:
    """The entry for a picture, by its name or stem. Of several, the one whose folders agree.

    A lone entry that names no picture serves for any.
    """
    names, place = (image.name.casefold(), image.stem.casefold()), image.resolve()
    namesakes = [
        picture
        for picture in labels.pictures
        if (picture.path.name if picture.path else bare_name(picture.title)).casefold() in names
    ]
    if not namesakes:
        is_for_any = len(labels.pictures) == 1 and not labels.pictures[0].name
        return labels.pictures[0] if is_for_any else None
    places = (p.path.resolve() if p.path else Path(p.title.replace("\\", "/")) for p in namesakes)
    fits = [agreement(each, place) for each in places]
    if fits.count(max(fits)) > 1:
        raise DotcountError(f"{namesakes[0].source}: labels {image.name} twice; keep one entry")
    return namesakes[fits.index(max(fits))]


def write_results(lines: Iterable[Mapping[str, Any]], format: str, folder: Path) -> Written:
    """Write `count --json` records into a folder, in place of an earlier run's files.

    Pictures are named from the deepest folder that holds them all, as the tools expect.
    """
    labels = from_lines(list(lines))
    folders = below_shared([Path(picture.name).parent.resolve() for picture in labels.pictures])
    for picture, below in zip(labels.pictures, folders, strict=True):
        picture.name = (below / Path(picture.name).name).as_posix()
    return write_labels(labels, format, folder, overwrite=True, into_folder=True)
