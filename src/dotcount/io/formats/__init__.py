"""Other tools' label files. Each format has one module, and `catalogue` lists them."""

from dotcount.io.formats.catalogue import FORMATS, format_named
from dotcount.io.formats.counting import entry_for, write_results
from dotcount.io.formats.reading import read_labels
from dotcount.io.formats.writing import Written, write_labels

__all__ = [
    "FORMATS",
    "Written",
    "entry_for",
    "format_named",
    "read_labels",
    "write_labels",
    "write_results",
]
