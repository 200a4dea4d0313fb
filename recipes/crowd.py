"""Train the `crowd` model from nothing, stage by stage. Run it again to resume."""

import logging
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import backgrounds
import decoys
import heads
import heaps
import numpy as np
import people
import typer
from gather import check_out
from near import train_near

import dotcount
from dotcount.io.folders import list_images
from dotcount.models.folder import NEAR, ModelFolder
from dotcount.models.loading import load_engine
from dotcount.models.manifest import MANIFEST_FILE

PART_B = ("MonsterVivy/shanghaitech", "ba0c57684796d0509eafec7994ac116f3f5edd73")
_MINED = 600
"""Before a stage, this many photos of people and as many of things are searched for decoys."""

_FIRST = {"network.residual_blocks": 0}
_FURTHER = _FIRST | {
    "data.scale": [0.65, 1.55],
    "data.background_share": 0.12,
    "loss.background": 8.0,
    "data.blur_share": 0.04,
    "backbone.frozen_stride": 2,  # The stem has little left to learn, and is slow to train.
    "schedule.fine_tuning_rate": 0.7,
    "schedule.averaging": 0.999,
    "schedule.fixed_statistics": 0.4,
}
_POLISH = _FURTHER | {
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
_PEOPLE = _POLISH | {
    "data.background_share": 0.14,
    "data.head_sides": [12, 96],
    "data.mosaic_share": 1.0,
}


class Stage(NamedTuple):
    """A run from the last one's weights, of at most 150 minutes on a CPU. Each has its own seed."""

    seed: int
    steps: int
    settings: dict[str, Any]
    sets: dict[str, float]
    """The sets of heads by name, and how often each is drawn."""
    devices: int = 1
    """Processes, each of which takes a whole batch."""


STAGES = (
    Stage(0, 6913, _FIRST, {"part_A": 4, "part_B": 1}),
    Stage(1, 2838, _FURTHER, {"part_A": 3, "part_B": 2}, devices=2),
    Stage(2, 8793, _FURTHER, {"part_A": 3, "part_B": 2}, devices=2),
    Stage(3, 2523, _POLISH, {"part_A": 3, "part_B": 2}, devices=2),
    Stage(4, 2140, _POLISH, {"part_A": 3, "part_B": 2}, devices=2),
    Stage(5, 3966, _PEOPLE, {"part_A": 2.6, "part_B": 2.5, "people": 0.9}, devices=2),
)


def made(folder: Path, fill: Callable[[Path], None]) -> Path:
    """A folder that is filled once, and appears only when it is whole."""
    if not folder.exists():
        (unfinished := folder.with_suffix(".partial")).mkdir(parents=True, exist_ok=True)
        fill(unfinished)
        unfinished.rename(folder)
    return folder


def quick_counter(model: Path | str) -> dotcount.Counter:
    """A model without its near network, which would hide what fools the quick one."""
    source = ModelFolder.find(model)
    return dotcount.Counter(source.manifest.config, load_engine(source))


def mine_decoys(
    model: Path | str, data: Path, clones: Path, things: list[Path], seed: int, folder: Path
) -> None:
    """Fill `folder` with sheets of what fools the model."""
    rng, counter = np.random.default_rng(seed), quick_counter(model)
    photos, _ = people.split_people(data, clones)
    files = [file for each in things for file in list_images(each)]
    pictures = decoys.pictures_of_nobody(photos, files, _MINED, rng)
    windows = [window for picture in pictures for window in decoys.decoys(counter, picture)]
    decoys.write_sheets(windows, folder, rng)
    print(f"{model}: {len(windows)} decoys", flush=True)


def real_backgrounds(data: Path, clones: Path, out: Path, scenes: int = 1) -> list[Path]:
    """The folders of real pictures of nobody, with that of everyday `scenes` so many times."""
    copy = partial(backgrounds.copy_empty_scenes, data / "objects" / "coco_polygons")
    folders = [data / "objects" / name for name in backgrounds.NOBODY_IN_THEM]
    folders += backgrounds.gather_things(clones, out / "things")
    return folders + [made(out / "scenes", copy)] * scenes


def stage_backgrounds(
    stage: Stage, model: Path | str | None, data: Path, clones: Path, out: Path
) -> list[Path]:
    """A model that learns lone people also gets pasted heaps, and what fools it."""
    folders = real_backgrounds(data, clones, out)
    if not model or "people" not in stage.sets:
        return folders
    folders.append(made(out / "heaps", partial(heaps.write_heaps, data)))
    mine = partial(mine_decoys, model, data, clones, folders, stage.seed)
    sheets = made(out / "decoys" / f"seed-{stage.seed}", mine)
    return folders + [sheets] * (6 if any(sheets.iterdir()) else 0)  # Few, and the hardest.


def main(
    data: Path,
    clones: Path,
    out: Path,
    first: int = 1,
    last: int = len(STAGES),
    minutes: float | None = None,
) -> None:
    """DATA holds ShanghaiTech/part_A, objects/ and cutouts/. CLONES keeps the downloads.

    OUT gets the further sets, a model folder for each stage from FIRST to LAST, and `near`.
    Any FIRST but 1 goes on from the shipped weights. MINUTES cuts each stage short.
    """
    if not 1 <= first <= last <= len(STAGES):
        raise typer.BadParameter(f"--first and --last must rise, from 1 to {len(STAGES)}")
    logging.basicConfig(format="%(message)s")
    logging.getLogger("dotcount").setLevel(logging.INFO)
    heads.main(data, clones, out / "heads")
    parts = data / "ShanghaiTech" / "part_A", check_out(*PART_B, clones) / "part_B"
    sets = {path.name: path for path in (*parts, *(out / "heads").iterdir())}
    model: Path | str | None = "crowd" if first > 1 else None
    for number, stage in enumerate(STAGES[first - 1 : last], start=first):
        run = out / f"stage-{number}"
        if not (run / MANIFEST_FILE).exists():
            own = {"schedule.steps": stage.steps, "data.set_weights": [*stage.sets.values()]}
            dotcount.train(
                [sets[name] for name in stage.sets],
                out=run,
                model=model,
                preset="crowd",
                settings=stage.settings | own,
                seed=stage.seed,
                minutes=minutes,
                devices=stage.devices,
                validation=sets["part_A"],
                backgrounds=stage_backgrounds(stage, model, data, clones, out),
            )
        model = run
    if not (out / NEAR / MANIFEST_FILE).exists():
        # The everyday scenes are few, and the most like photos of people.
        train_near(sets, real_backgrounds(data, clones, out, scenes=4), out / NEAR)
    print(f"The networks are in {model} and {out / NEAR}.")


if __name__ == "__main__":
    typer.run(main)
