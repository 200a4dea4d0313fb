"""Score `crowd` beyond its benchmark: on other cameras, on spoiled photos and on things."""

import argparse
from collections.abc import Callable
from functools import partial
from io import BytesIO
from pathlib import Path

import numpy as np
from PIL import Image, ImageFilter
from trust import CheckedCount, Sets, table

import dotcount
from dotcount.evaluation.queries import query_for_everything
from dotcount.evaluation.scoring import Answer, score
from dotcount.io.datasets import read_dataset
from dotcount.io.datasets.splits import all_splits, split_samples, subset
from dotcount.io.images import read_image
from dotcount.models.folder import ModelFolder

HEAD_SETS = ("people", "hard_hats", "classroom")
NOBODY_IN_THEM = {
    "val": ("fsc147-sample",),
    "test": tuple(
        f"objects/{n}" for n in ("forest_trees", "nanoshapes", "pears", "pills", "xiangqi")
    ),
}
SPOILS: dict[str, Callable[[Image.Image], Image.Image]] = {
    "Nothing": lambda image: image,
    "On its side": partial(Image.Image.rotate, angle=90, expand=True),
    "Upside down": partial(Image.Image.rotate, angle=180),
    "Blurred by 2 pixels": lambda image: image.filter(ImageFilter.GaussianBlur(2)),
    "Blurred by 4 pixels": lambda image: image.filter(ImageFilter.GaussianBlur(4)),
    "Half the width": lambda image: image.reduce(2),
    "A quarter of the width": lambda image: image.reduce(4),
}
_SPOILED_PHOTOS = 15
_FAR_OUT = 0.25


def row(*cells: object) -> None:
    """Print a line of a Markdown table."""
    print("|", " | ".join(map(str, cells)), "|", flush=True)


def header(*names: str) -> None:
    """Begin a Markdown table."""
    print()
    row(*names)
    print("|---" * len(names) + "|")


def other_cameras(counter: dotcount.Counter, heads: Path, split: str) -> Sets:
    """Every photo shows at least one head."""
    header("Set", "Photos", "With nobody found", "Count error", "Precision", "Recall", "F1")
    sets = {}
    for name in HEAD_SETS:
        if samples := all_splits(read_dataset(heads / name)).get(split):
            pairs = [(sample, counter.count(sample.image)) for sample in samples]
            answers = [Answer(s, query_for_everything(s, 1), r.points) for s, r in pairs]
            s, empty = score(answers, "half-diagonal"), sum(not len(a.points) for a in answers)
            error = s.mae / np.mean([len(sample.objects) for sample in samples])
            located = (f"{value:.1f}" for value in (s.precision, s.recall, s.f1))
            row(f"`{name}`", s.images, empty, f"{error:.0%}", *located)
            sets[name] = [CheckedCount.of_result(r, len(sample.objects)) for sample, r in pairs]
    return sets


def spoiled(counter: dotcount.Counter, data: Path, split: str) -> Sets:
    """Each changed photo is saved as a JPEG before it is counted."""
    header("Change", "Count error", "Signed error", f"Over {_FAR_OUT:.0%} out", "Of those, warned")
    crowds = split_samples(read_dataset(data / "ShanghaiTech" / "part_A"), split)
    samples, counts = subset(crowds, _SPOILED_PHOTOS), list[CheckedCount]()
    true = np.array([len(sample.objects) for sample in samples])
    for name, spoil in SPOILS.items():
        results = [counter.count(_as_jpeg(spoil(read_image(each.image)))) for each in samples]
        errors = np.array([result.count for result in results]) - true
        far_out = abs(errors) > _FAR_OUT * true
        warned = far_out & [bool(result.warnings) for result in results]
        shares = f"{abs(errors).sum() / true.sum():.0%}", f"{errors.sum() / true.sum():+.0%}"
        row(name, *shares, far_out.sum(), warned.sum())
        counts += map(CheckedCount.of_result, results, true.tolist())
    return {"part_A": counts}


def _as_jpeg(image: Image.Image) -> bytes:
    image.save(file := BytesIO(), "JPEG", quality=90)
    return file.getvalue()


def nobody(counter: dotcount.Counter, data: Path, split: str) -> None:
    """The model learned from none of these sets."""
    header("Set", "Pictures", "With a false head", "Mean", "Most")
    for path in (data / name for name in NOBODY_IN_THEM[split]):
        samples = split_samples(read_dataset(path), "all")
        counts = np.array([counter.count(sample.image).count for sample in samples])
        found = np.count_nonzero(counts), f"{counts.mean():.2f}", counts.max()
        row(f"`{path.name}`", len(counts), *found)


def main() -> None:
    """Print Markdown tables. The last scores the expected error, if the model has one."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="holds ShanghaiTech/, objects/ and fsc147-sample/")
    parser.add_argument("heads", type=Path, help="the folder that recipes/heads.py fills")
    parser.add_argument("--model", default="crowd")
    parser.add_argument("--split", choices=("val", "test"), default="test")
    options = parser.parse_args()
    counter = dotcount.load(options.model)
    sets = {
        **other_cameras(counter, options.heads, options.split),
        **spoiled(counter, options.data, options.split),
    }
    nobody(counter, options.data, options.split)
    if model := ModelFolder.find(options.model).manifest.error_model:
        print(f"\n{table(sets, dict.fromkeys(sets, model))}")


if __name__ == "__main__":
    main()
