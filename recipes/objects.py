"""Train the shipped `objects` model from nothing, stage by stage. Run it again to resume."""

import logging
from math import ceil
from pathlib import Path
from typing import Any, NamedTuple

import gather
import typer
from verifier import add_verifier

import dotcount
from dotcount.models.manifest import MANIFEST_FILE

HELD_OUT = ("nanoshapes", "pears", "pills", "xiangqi")
"""Never trained or tuned on, so that they show how the model does on new kinds."""
INCOMPLETELY_LABELLED = ("forest_trees",)

_COARSE = {
    "network.context_depth": 0,
    "network.detail_width": 0,
    "network.verifier_width": 0,
    "loss.votes": 0,
    "data.zoom": 1,
    "data.ground_share": 0,
    "data.pasted_share": 0.55,
    "data.twin_share": 0.25,
    "data.absent_share": 0.06,
}
"""The first stages are quick: they lack the further branches, and take most examples in view."""
_POLISH = {"schedule.optimizer": "soap", "data.turn_share": 0.4}


class Stage(NamedTuple):
    """A run from the last one's weights, of at most 150 minutes on a CPU. Each has its own seed."""

    seed: int
    steps: int
    settings: dict[str, Any]
    devices: int = 1
    """Processes, each of which takes a whole batch."""


STAGES = (
    Stage(0, 2982, _COARSE),
    Stage(1, 4995, _COARSE | {"schedule.fine_tuning_rate": 0.6}),
    Stage(
        2,
        3925,
        _COARSE
        | _POLISH
        | {
            "data.views": 12000,
            "data.pasted_share": 0.5,
            "schedule.fine_tuning_rate": 0.5,
            "schedule.averaging": 0.998,
        },
        devices=2,
    ),
    Stage(
        12,
        3048,
        _POLISH
        | {"schedule.fine_tuning_rate": 0.65, "schedule.averaging": 0.997, "schedule.warmup": 0.01},
    ),
)
VERIFIER_PAIRS, _PAIRS_A_MINUTE = 1600, 45
"""Of twin views, from which the verifier's lessons are made."""


def training_sets(data: Path, extra: Path | None = None, stage: int = len(STAGES)) -> list[Path]:
    """The sets in DATA that the model may learn from, and those in EXTRA that join by STAGE."""
    sets = sorted(file.parent for file in data.glob("objects/*/annotations.json"))
    if extra:
        sets += [extra / source.name for source in gather.sources() if source.first_stage <= stage]
    return [path for path in sets if path.name not in HELD_OUT + INCOMPLETELY_LABELLED]


def main(data: Path, clones: Path, out: Path, first: int = 1, minutes: float | None = None) -> None:
    """DATA holds objects/, cutouts/ and fsc147-sample/. CLONES keeps gather.py's downloads.

    OUT gets the further sets, a model folder for each stage, and `verified`: the last with its
    verifier, which also learns from sets that are new to the head. It needs up to 15 GB meanwhile.
    FIRST is the stage to begin at. Any but 1 goes on from the shipped weights.
    MINUTES cuts each stage short, for a trial.
    """
    logging.basicConfig(format="%(message)s")
    logging.getLogger("dotcount").setLevel(logging.INFO)
    gather.main(clones, out / "sets")
    model: Path | str | None = "objects" if first > 1 else None
    for number, stage in enumerate(STAGES[first - 1 :], start=first):
        run = out / f"stage-{number}"
        if not (run / MANIFEST_FILE).exists():
            dotcount.train(
                training_sets(data, out / "sets", number),
                out=run,
                model=model,
                preset="objects",
                settings=stage.settings | {"schedule.steps": stage.steps},
                seed=stage.seed,
                minutes=minutes,
                devices=stage.devices,
                validation=data / "fsc147-sample",
                cutouts=data / "cutouts",
            )
        model = run
    if not ((verified := out / "verified") / MANIFEST_FILE).exists():
        sets = training_sets(data, out / "sets", len(STAGES) + 1)
        pairs = min(ceil(minutes * _PAIRS_A_MINUTE), VERIFIER_PAIRS) if minutes else VERIFIER_PAIRS
        add_verifier(model or "objects", sets, data / "cutouts", verified, pairs)
    print(f"The model is in {verified}.")


if __name__ == "__main__":
    typer.run(main)
