"""JSON files, checked against a type."""

from pathlib import Path
from typing import TypeVar

from pydantic import TypeAdapter, ValidationError

from dotcount.core.errors import DotcountError, first_problem
from dotcount.core.files import read_bytes

T = TypeVar("T")


def read_text(path: Path) -> str:
    """The text of a UTF-8 file."""
    return decode_text(read_bytes(path), path)


def decode_text(content: bytes, path: Path) -> str:
    """The text in the bytes of the UTF-8 file at `path`."""
    try:
        return content.decode("utf-8-sig")
    except UnicodeDecodeError as error:
        raise DotcountError(f"{path}: not UTF-8 text; save it as UTF-8") from error


def parse_json(text: str, shape: type[T], where: str, expected: str) -> T:
    """Parse `text` as a `shape`. An error says `where` it is and what was `expected` there."""
    try:
        return TypeAdapter(shape).validate_json(text)
    except ValidationError as error:
        raise DotcountError(f"{where}: {first_problem(error)}; expected {expected}") from error


def read_json(path: Path, shape: type[T], expected: str) -> T:
    """Read a JSON file as a `shape`."""
    return parse_json(read_text(path), shape, str(path), expected)
