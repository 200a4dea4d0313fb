"""Count against time."""

import warnings
from collections.abc import Mapping, Sequence
from pathlib import Path

from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from dotcount.core.files import atomically

_MOST_DOTS = 100


def write_plot(
    path: Path, title: str, times: Sequence[float], counts: Mapping[str, Sequence[float]]
) -> None:
    """A line for each name, with a gap where its count is NaN."""
    figure = Figure(figsize=(10, 4), layout="constrained")
    axes, marker = figure.subplots(), "." if len(times) <= _MOST_DOTS else ""
    lines = [axes.plot(times, each, marker=marker, clip_on=False)[0] for each in counts.values()]
    axes.set(xlabel="Time, in seconds", ylabel="Count", ylim=(0, max(1, axes.get_ylim()[1])))
    axes.yaxis.set_major_locator(MaxNLocator(integer=True))
    axes.set_title(title.encode(errors="backslashreplace").decode(), parse_math=False)
    if len(lines) > 1:
        for text in figure.legend(lines, list(counts), loc="outside right upper").get_texts():
            text.set_parse_math(False)
    with atomically(path) as scratch, warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")
        figure.savefig(scratch, dpi=120)
