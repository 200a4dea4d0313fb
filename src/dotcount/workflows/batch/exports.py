"""`count --format`: a folder's results for another tool, each format in a folder of its own."""

import hashlib
import logging
import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from dotcount.core.errors import DotcountError
from dotcount.core.files import read_bytes, write_bytes, writing
from dotcount.io.folders import EXPORT_STAMP, numbered
from dotcount.io.formats import format_named, write_results
from dotcount.io.formats.common.names import some
from dotcount.io.geojson import write_geojson
from dotcount.workflows.batch.results_folder import ResultsFolder

log = logging.getLogger(__name__)

GEOJSON = "geojson"


def export_named(name: str) -> str:
    """The usual spelling of a format's name."""
    return GEOJSON if name.lower() == GEOJSON else format_named(name).name


def export(results: ResultsFolder, format: str) -> None:
    """An earlier export is brought up to date, unless somebody has worked on it since."""
    folder = next(filter(_is_untouched, (results.path / name for name in numbered(format))))
    if folder.name != format:
        log.warning("%s holds other work, and is left as it is.", results.path / format)
    unplaced = []
    with _replacing(folder) as new:
        write_bytes(new / EXPORT_STAMP, b"")
        if format == GEOJSON:
            unplaced = _write_maps(results, new)
        else:
            lines = (
                each.model_dump() | {"image": each.origin.path} for _, each in results.results()
            )
            for note in write_results(lines, format, new).notes:
                log.warning("%s", note)
        write_bytes(new / EXPORT_STAMP, _state(new))
    if unplaced:
        raise DotcountError(
            f"{some(unplaced)}: no GeoTIFF, so not on a map; for pixels, use --format qupath"
        )
    log.info("The %s files are in %s.", format, folder)


@contextmanager
def _replacing(folder: Path) -> Iterator[Path]:
    """An export is swapped in whole, since half of one would look like somebody's work."""
    new, old = (folder.with_name(f".{folder.name}.dotcount-{age}") for age in ("new", "old"))

    def clear() -> None:
        for path in (new, old):
            shutil.rmtree(path, ignore_errors=True)

    clear()
    try:
        yield new
        with writing(folder):
            if folder.exists():
                folder.rename(old)
            new.rename(folder)
    finally:
        clear()


def _write_maps(results: ResultsFolder, folder: Path) -> list[str]:
    """Return the pictures that have no place on a map."""
    unplaced = []
    for name, stored in results.results():
        if stored.map_points is None:
            unplaced.append(stored.image)
            continue
        write_geojson(folder / f"{name}.geojson", stored.model_dump())
        if stored.epsg is None:
            log.warning("%s: its coordinate system has no EPSG code; set it by hand.", stored.image)
    return unplaced


def _is_untouched(folder: Path) -> bool:
    stamp = folder / EXPORT_STAMP
    return read_bytes(stamp) == _state(folder) if stamp.is_file() else not os.path.lexists(folder)


def _state(folder: Path) -> bytes:
    """It changes when any file is saved, added or removed."""
    files = sorted(p for p in folder.rglob("[!.]*") if p.is_file())
    saved = [(p.relative_to(folder).as_posix(), p.stat().st_mtime_ns) for p in files]
    return hashlib.sha256(ascii(saved).encode()).hexdigest().encode()
