"""Fit a model's expected error on validation pictures, which it never saw."""

import argparse
import sys
from pathlib import Path

import numpy as np
from scipy.optimize import nnls

import dotcount
from dotcount.core.error_model import ErrorModel
from dotcount.io.files import write_bytes
from dotcount.models.folder import ModelFolder
from dotcount.models.manifest import MANIFEST_FILE

sys.path.append(str(Path(__file__).parents[1] / "benchmarks"))
from folders import open_counts
from outside_crowds import other_cameras, spoiled
from trust import Sets, count_group, table

FALSE_ALARMS, CROWD_FALSE_ALARMS = 0.125, 0.07
"""The share of right counts that get a warning. New kinds may get more, and a fifth is too many."""
_THRESHOLDS = np.arange(1, 101) / 100


def fit(sets: Sets, false_alarms: float = FALSE_ALARMS) -> ErrorModel:
    """Least squares with no weight below zero, so that no sign of trouble lowers the error.

    Errors are taken as shares of their counts, and each set weighs the same.
    """
    counts = [count for each in sets.values() for count in each]
    shares = np.array([1 / len(each) for each in sets.values() for _ in each])
    rows = np.sqrt(shares) / [max(count.signals.dots, count.true, 1) for count in counts]
    signals, errors = np.array([c.signals for c in counts]), np.array([c.error for c in counts])
    weights = tuple(nnls(signals * rows[:, None], errors * rows)[0].round(3).tolist())
    right = [count for count in counts if count.is_right]
    allowed = max(false_alarms * len(right), sum(count.is_warned for count in right))
    for large in _THRESHOLDS.tolist():
        model = ErrorModel(weights=weights, large=large)
        if sum(count.is_flagged(model) for count in right) <= allowed:
            break
    return model


def fit_into(model: str, sets: Sets, false_alarms: float = FALSE_ALARMS) -> None:
    """Write the fit into a model's manifest, and print how it does on each set when left out."""
    others = {name: fit({n: sets[n] for n in sets if n != name}, false_alarms) for name in sets}
    print(table(sets, others), fitted := fit(sets, false_alarms), sep="\n")
    folder = ModelFolder.find(model)
    manifest = folder.manifest.model_copy(update={"error_model": fitted})
    write_bytes(folder.path / MANIFEST_FILE, f"{manifest.model_dump_json(indent=2)}\n".encode())


def fit_crowd(model: str, data: Path, heads: Path) -> None:
    """On the validation photos of benchmarks/outside_crowds.py, which takes the same folders."""
    counter = dotcount.load(model)
    sets = {**other_cameras(counter, heads, "val"), **spoiled(counter, data, "val")}
    fit_into(model, sets, CROWD_FALSE_ALARMS)


def main(arguments: list[str] | None = None) -> None:
    """For a few-shot model. It changes only `model.json`."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("group", type=Path, help="the validation group, from gather.py --benchmark")
    parser.add_argument("out", type=Path, help="keeps the counts, as for benchmarks/folders.py")
    parser.add_argument("--model", default="objects")
    options = parser.parse_args(arguments)
    counter = open_counts(options.out, options.model, parser)
    if len(sets := count_group(counter, options.group, options.out)) < 2:
        parser.error(f"{options.group} holds fewer than two sets")
    fit_into(options.model, sets)


if __name__ == "__main__":
    main()
