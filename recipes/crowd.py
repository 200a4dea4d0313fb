"""Train the shipped `crowd` model. Run it again to resume."""

import logging
import shutil
from pathlib import Path
from tempfile import TemporaryDirectory

import typer

import dotcount
from dotcount.io.datasets import read_dataset
from dotcount.io.datasets.splits import split_samples

NOBODY_IN_THEM = (
    "apples",
    "aquarium",
    "blood_cells",
    "books",
    "cartons",
    "checkers",
    "cherries",
    "chess",
    "go_stones",
    "grapes",
    "nuclei",
    "screws",
    "tomatoes",
    "urban_trees",
)
FROM_SCRATCH = {"network.residual_blocks": 0, "data.set_weights": [4, 1]}
FURTHER = FROM_SCRATCH | {
    "data.set_weights": [3, 2],
    "data.scale": [0.65, 1.55],
    "data.background_share": 0.12,
    "loss.background": 8.0,
    "data.blur_share": 0.04,
    "backbone.frozen_stride": 2,  # The stem has little left to learn, and is slow to train.
    "schedule.fine_tuning_rate": 0.7,
    "schedule.averaging": 0.999,
    "schedule.fixed_statistics": 0.4,
}
POLISH = FURTHER | {
    "network.residual_blocks": 3,
    "data.scale": [0.62, 1.8],
    "loss.balance": 0.5,
    "loss.classification": 9.0,
    "loss.match_distance": 1.8,  # It rises with the classification, so the matching stays.
    "loss.background": 6.0,
    "schedule.optimizer": "soap",
    "schedule.fine_tuning_rate": 0.5,
    "schedule.fixed_statistics": 1.0,
}
WITH_PEOPLE = {"data.set_weights": [2.6, 2.5, 0.9]}
WITH_HEAPS = {"data.background_share": 0.14}


def copy_empty_scenes(coco: Path, folder: Path) -> Path:
    """Fill `folder` with the everyday photos in which COCO labels no person."""
    for sample in split_samples(read_dataset(coco), "all"):
        if "person" not in sample.objects.labels:
            shutil.copy(sample.image, folder)
    return folder


def main(
    data: Path,
    part_b: Path,
    out: Path,
    minutes: float = 50,
    start: str | None = None,
    seed: int = 0,
    devices: int = 1,
    polish: bool = False,
    people: Path | None = None,
    heaps: Path | None = None,
    decoys: Path | None = None,
) -> None:
    """DATA holds ShanghaiTech/part_A and objects/. PART_B is ShanghaiTech's other part.

    START is a model to train further. A new SEED gives it new crops.
    DEVICES is the number of processes, each of which takes a whole batch.
    POLISH is for the last stages, and only it can start from the shipped `crowd`.
    PEOPLE, HEAPS and DECOYS are the folders that the recipes of those names make.
    """
    logging.basicConfig(format="%(message)s")
    logging.getLogger("dotcount").setLevel(logging.INFO)
    sets = [data / "ShanghaiTech" / "part_A", part_b]
    settings = (POLISH if polish else FURTHER) if start else FROM_SCRATCH
    backgrounds = [data / "objects" / name for name in NOBODY_IN_THEM]
    if heaps:
        backgrounds, settings = [*backgrounds, heaps], settings | WITH_HEAPS
    if decoys:
        backgrounds += [decoys] * 2  # They are few, and the hardest.
    if people:
        sets, settings = [*sets, people], settings | WITH_PEOPLE
    with TemporaryDirectory() as folder:
        scenes = copy_empty_scenes(data / "objects" / "coco_polygons", Path(folder))
        dotcount.train(
            sets,
            out=out,
            model=start,
            preset="crowd",
            settings=settings,
            seed=seed,
            minutes=minutes,
            devices=devices,
            validation=data / "ShanghaiTech" / "part_A",
            backgrounds=[*backgrounds, scenes],
        )


if __name__ == "__main__":
    typer.run(main)
