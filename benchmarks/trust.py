"""Score a model's warnings and expected errors on a group of the folder benchmark."""

import argparse
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from statistics import fmean
from typing import Self

from folders import Trial, count_folder, open_counts, read_group

import dotcount
from dotcount.core.error_model import ErrorModel, Signals
from dotcount.models.folder import ModelFolder

WRONG, RIGHT = 0.2, 0.1
"""A count is wrong beyond the first share of the true one, and right within the second."""


@dataclass(frozen=True)
class CheckedCount:
    """A count beside the truth. It holds nothing that depends on an error model."""

    signals: Signals
    true: int
    is_warned: bool = False
    """For another reason than its expected error."""

    @classmethod
    def of(cls, trial: Trial) -> Self:
        is_warned = bool(set(trial.warning_codes) - {"large_error"})
        return cls(Signals(*trial.signals), len(trial.boxes), is_warned)

    @classmethod
    def of_result(cls, result: dotcount.Result, true: int) -> Self:
        assert result.signals
        return cls(result.signals, true, bool(set(result.warning_codes) - {"large_error"}))

    @property
    def error(self) -> float:
        return abs(self.signals.dots - self.true)

    @property
    def is_wrong(self) -> bool:
        return self.error > WRONG * self.true

    @property
    def is_right(self) -> bool:
        return self.error <= RIGHT * self.true

    def is_flagged(self, model: ErrorModel) -> bool:
        large = model.warnings(model.expected(self.signals), self.signals.dots)
        return self.is_warned or bool(large)


Sets = Mapping[str, Sequence[CheckedCount]]


def count_group(counter: dotcount.Counter, group: Path, out: Path) -> Sets:
    """Each picture from its own boxes, and from saved examples. `out` keeps the counts."""
    return {
        name: [*map(CheckedCount.of, count_folder(counter, samples, [], out / name))]
        for name, samples in read_group(group).items()
    }


def table(sets: Sets, models: Mapping[str, ErrorModel]) -> str:
    """Markdown, with a row a set, each judged by its own model."""
    rows = {f"`{name}`": [(count, models[name]) for count in sets[name]] for name in sets}
    rows["**All**"] = [pair for pairs in rows.values() for pair in pairs]
    header = "| Set | Over 20% off: flagged | Within 10%: flagged | Expected error | True error |"
    return "\n".join([header, "|---" * 5 + "|", *map(_row, rows, rows.values())])


def _row(name: str, pairs: list[tuple[CheckedCount, ErrorModel]]) -> str:
    """The errors are means, in per cent of the greater of the count and the truth."""
    wrong = [count.is_flagged(model) for count, model in pairs if count.is_wrong]
    right = [count.is_flagged(model) for count, model in pairs if count.is_right]
    expected = fmean(m.expected(c.signals) / max(c.signals.dots, c.true, 1) for c, m in pairs)
    true = fmean(c.error / max(c.signals.dots, c.true, 1) for c, _ in pairs)
    shares = " | ".join(f"{sum(flags)} of {len(flags)}" for flags in (wrong, right))
    return f"| {name} | {shares} | {100 * expected:.0f} | {100 * true:.0f} |"


def main() -> None:
    """Print a Markdown table."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("group", type=Path, help="a group that recipes/gather.py --benchmark made")
    parser.add_argument("out", type=Path, help="keeps the counts, and shares them with folders.py")
    parser.add_argument("--model", default="objects")
    options = parser.parse_args()
    if not (model := ModelFolder.find(options.model).manifest.error_model):
        parser.error(f"{options.model} has no error model; fit one with recipes/errors.py")
    counter = open_counts(options.out, options.model, parser)
    if not (sets := count_group(counter, options.group, options.out)):
        parser.error(f"{options.group} holds no sets")
    print(table(sets, dict.fromkeys(sets, model)))


if __name__ == "__main__":
    main()
