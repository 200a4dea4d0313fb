"""What `count` needs of label files: a picture's entry, and results for a tool."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from dotcount.core.errors import DotcountError
from dotcount.core.labels import LabelledPicture, LabelSet, bare_name
from dotcount.io.formats.common.finder import agreement
from dotcount.io.formats.common.names import below_shared
from dotcount.io.formats.results import from_lines
from dotcount.io.formats.writing import Written, write_labels


class Entries:
    """A label file's pictures by name, since a batch asks for each of thousands."""

    def __init__(self, labels: LabelSet) -> None:
        self._named = defaultdict[str, list[LabelledPicture]](list)
        for picture in labels.pictures:
            name = picture.path.name if picture.path else bare_name(picture.title)
            self._named[name.casefold()].append(picture)
        is_for_any = len(labels.pictures) == 1 and not labels.pictures[0].name
        self._for_any = labels.pictures[0] if is_for_any else None

    def of(self, image: Path) -> LabelledPicture | None:
        """The entry for a picture, by its name or stem. Of several, the one whose folders agree.

        A lone entry that names no picture serves for any.
        """
        names = dict.fromkeys([image.name.casefold(), image.stem.casefold()])
        namesakes = [picture for name in names for picture in self._named.get(name, ())]
        if len(namesakes) < 2:
            return namesakes[0] if namesakes else self._for_any
        place = image.resolve()
        fits = [agreement(_place(picture), place) for picture in namesakes]
        if fits.count(max(fits)) > 1:
            raise DotcountError(f"{namesakes[0].source}: labels {image.name} twice; keep one entry")
        return namesakes[fits.index(max(fits))]


def _place(picture: LabelledPicture) -> Path:
    return picture.path.resolve() if picture.path else Path(picture.title.replace("\\", "/"))


def write_results(lines: Iterable[Mapping[str, Any]], format: str, folder: Path) -> Written:
    """Write `count --json` records into a folder, in place of an earlier run's files.

    Pictures are named from the deepest folder that holds them all, as the tools expect.
    """
    labels = from_lines(list(lines))
    folders = below_shared([Path(picture.name).parent.resolve() for picture in labels.pictures])
    for picture, below in zip(labels.pictures, folders, strict=True):
        picture.name = (below / Path(picture.name).name).as_posix()
    return write_labels(labels, format, folder, overwrite=True, into_folder=True)
