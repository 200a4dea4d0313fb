"""Writes that either finish or leave nothing behind."""

import errno
import hashlib
import shutil
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from dotcount.core.errors import DotcountError

_SCRATCH = f".{'[0-9a-f]' * 32}.*"


class DiskFullError(DotcountError):
    """No later write will fare better, so a batch stops."""


@contextmanager
def writing(target: Path) -> Iterator[None]:
    """Turn a failure to write into one line that names `target`."""
    try:
        yield
    except OSError as error:
        failure = f"{target}: cannot be written ({error.strerror or error})"
        if error.errno in (errno.ENOSPC, errno.EDQUOT):
            raise DiskFullError(f"{failure}; free some space, and run this again") from error
        raise DotcountError(
            f"{failure}; close it if it is open, or choose a place with space and write access"
        ) from error


@contextmanager
def atomically(target: Path) -> Iterator[Path]:
    """Yield a scratch path for a file or folder, which takes `target`'s place on success."""
    scratch = target.parent / f".{uuid.uuid4().hex}{target.suffix}"
    try:
        with writing(target):
            target.parent.mkdir(parents=True, exist_ok=True)
            yield scratch
            scratch.replace(target)
    finally:
        shutil.rmtree(scratch, ignore_errors=True)
        with suppress(OSError):
            scratch.unlink()


def remove_scratch_files(folder: Path) -> None:
    """Those that `atomically` left when its process was killed."""
    for path in folder.glob(_SCRATCH):
        with suppress(OSError):
            path.unlink()


def write_bytes(target: Path, content: bytes) -> None:
    """Write a file atomically."""
    with atomically(target) as scratch:
        scratch.write_bytes(content)


def read_bytes(path: Path, most: int | None = None) -> bytes:
    """Read a file that the user named, or its first `most` bytes."""
    try:
        with path.open("rb") as file:
            return file.read(most)
    except OSError as error:
        raise DotcountError(
            f"{path}: cannot be read ({error.strerror}); check the path and its permissions"
        ) from error


def fingerprint(path: Path) -> str:
    """A short hash of a file's content."""
    return hashlib.sha256(read_bytes(path)).hexdigest()[:12]
