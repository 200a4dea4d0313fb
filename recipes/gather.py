"""Download the sets in extra_sets.toml, and cut each down to the pictures worth training on."""

import random
import shutil
import subprocess
import tomllib
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from pathlib import Path

import typer

from dotcount.core.labels import LabelledPicture, LabelSet
from dotcount.io.formats import read_labels
from dotcount.io.formats.writing import write_labels

_LEAST_OF_A_KIND = 5
_MOST_PICTURES = 80
"""A large set must not crowd out the others: it is kinds that the model is short of."""


@dataclass(frozen=True)
class Source:
    """One entry of extra_sets.toml, whose first lines describe the fields."""

    name: str
    repository: str
    commit: str
    folder: str
    licence: str
    credit: str
    kind: str = ""
    drop: list[str] = field(default_factory=list)


def sources() -> list[Source]:
    """Every entry, in the file's order."""
    entries = tomllib.loads(Path(__file__).with_name("extra_sets.toml").read_text("utf-8"))
    return [Source(name, **entry) for name, entry in entries.items()]


def check_out(repository: str, commit: str, clones: Path) -> Path:
    """A repository on GitHub at a commit, downloaded unless it is in `clones` already."""
    clone = clones / repository
    if not clone.exists():
        partial = clone.with_name(f"{clone.name}.partial")
        partial.mkdir(parents=True, exist_ok=True)
        fetch = ["fetch", "--depth=1", f"https://github.com/{repository}", commit]
        for command in (["init", "-q"], fetch, ["checkout", "-q", commit]):
            subprocess.run(["git", *command], cwd=partial, check=True)
        partial.rename(clone)
    return clone


def worth_keeping(pictures: Iterable[LabelledPicture], source: Source) -> Iterator[LabelledPicture]:
    """One copy of each photo that has enough to count, with its labels tidied."""
    seen = set()
    for picture in pictures:
        kept = (mark for mark in picture.marks if mark.label not in source.drop)
        marks = [replace(mark, label=source.kind or mark.label) for mark in kept]
        most = max(Counter(mark.label for mark in marks).values(), default=0)
        if picture.path and most >= _LEAST_OF_A_KIND:
            original = picture.path.name.partition(".rf.")[0]  # Roboflow adds augmented copies.
            if original not in seen:
                seen.add(original)
                yield replace(picture, marks=marks)


def write_set(source: Source, clone: Path, folder: Path) -> None:
    """Make `folder` a COCO set. Its labels come last, and mark it as finished."""
    labels = read_labels(clone / source.folder)
    for failure in labels.failures:
        print(f"{source.name}: left out: {failure}")
    pictures = list(worth_keeping(labels.pictures, source))
    chosen = random.Random(0).sample(pictures, min(len(pictures), _MOST_PICTURES))
    (folder / "images").mkdir(parents=True, exist_ok=True)
    for number, picture in enumerate(chosen):
        assert picture.path
        picture.name = f"{number:02}{picture.path.suffix}"
        shutil.copy(picture.path, folder / "images" / picture.name)
    written = write_labels(LabelSet(chosen), "coco", folder / "annotations.json")
    print(f"{source.name}: {written.pictures} pictures, {written.objects} objects", flush=True)


def main(clones: Path, extra: Path) -> None:
    """Fill EXTRA with a folder for each set. CLONES keeps the downloads. Run it again to resume."""
    for source in sources():
        if not (extra / source.name / "annotations.json").exists():
            clone = check_out(source.repository, source.commit, clones)
            write_set(source, clone, extra / source.name)


if __name__ == "__main__":
    typer.run(main)
