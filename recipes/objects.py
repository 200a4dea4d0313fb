"""Train the shipped `objects` model. Run it again to resume."""

import logging
from pathlib import Path

import typer

import dotcount

HELD_OUT = ("nanoshapes", "pears", "pills", "xiangqi")
"""Never trained or tuned on, so that they show how the model does on new kinds."""
INCOMPLETELY_LABELLED = ("forest_trees",)


def training_sets(data: Path) -> list[Path]:
    """The sets in DATA that the model may learn from."""
    sets = sorted(file.parent for file in data.glob("objects/*/annotations.json"))
    return [path for path in sets if path.name not in HELD_OUT + INCOMPLETELY_LABELLED]


def main(
    data: Path,
    out: Path,
    minutes: float = 30,
    start: str | None = None,
    seed: int = 0,
    cache: Path | None = None,
) -> None:
    """DATA holds objects/, cutouts/ and fsc147-sample/. CACHE keeps features between runs.

    START is a model to train further, such as `objects`. A new SEED gives it new views.
    """
    logging.basicConfig(format="%(message)s")
    logging.getLogger("dotcount").setLevel(logging.INFO)
    dotcount.train(
        training_sets(data),
        out=out,
        model=start,
        preset="objects",
        settings={"schedule.fine_tuning_rate": 0.6} if start else {},
        seed=seed,
        minutes=minutes,
        validation=data / "fsc147-sample",
        cutouts=data / "cutouts",
        cache=cache,
    )


if __name__ == "__main__":
    typer.run(main)
