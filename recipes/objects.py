"""Train the shipped `objects` model. Run it again to resume."""

import logging
from pathlib import Path

import typer
from gather import sources

import dotcount

HELD_OUT = ("nanoshapes", "pears", "pills", "xiangqi")
"""Never trained or tuned on, so that they show how the model does on new kinds."""
INCOMPLETELY_LABELLED = ("forest_trees",)
FURTHER = {"schedule.fine_tuning_rate": 0.6}
POLISH = {
    "data.views": 12000,
    "data.pasted_share": 0.5,
    "data.turn_share": 0.4,
    "schedule.optimizer": "soap",
    "schedule.fine_tuning_rate": 0.5,
    "schedule.averaging": 0.998,
}


def training_sets(data: Path, extra: Path | None = None) -> list[Path]:
    """The sets in DATA that the model may learn from, and all those in EXTRA."""
    sets = sorted(file.parent for file in data.glob("objects/*/annotations.json"))
    sets += [extra / source.name for source in sources()] if extra else []
    return [path for path in sets if path.name not in HELD_OUT + INCOMPLETELY_LABELLED]


def main(
    data: Path,
    out: Path,
    minutes: float = 30,
    start: str | None = None,
    seed: int = 0,
    cache: Path | None = None,
    extra: Path | None = None,
    devices: int = 1,
    polish: bool = False,
) -> None:
    """DATA holds objects/, cutouts/ and fsc147-sample/. CACHE keeps features between runs.

    START is a model to train further, such as `objects`. A new SEED gives it new views.
    EXTRA is the folder that gather.py fills.
    DEVICES is the number of processes, each of which takes a whole batch.
    POLISH is the last stage. Its cached features take 15 GB of disk.
    """
    logging.basicConfig(format="%(message)s")
    logging.getLogger("dotcount").setLevel(logging.INFO)
    dotcount.train(
        training_sets(data, extra),
        out=out,
        model=start,
        preset="objects",
        settings=(POLISH if polish else FURTHER) if start else {},
        seed=seed,
        minutes=minutes,
        devices=devices,
        validation=data / "fsc147-sample",
        cutouts=data / "cutouts",
        cache=cache,
    )


if __name__ == "__main__":
    typer.run(main)
