"""Train the shipped `crowd` model. Run it again to resume."""

import logging
from pathlib import Path

import typer

import dotcount

NOBODY_IN_THEM = (
    "apples",
    "aquarium",
    "blood_cells",
    "books",
    "cartons",
    "cherries",
    "go_stones",
    "grapes",
    "nuclei",
    "screws",
    "tomatoes",
    "urban_trees",
)


def main(data: Path, part_b: Path, out: Path, minutes: float = 50) -> None:
    """DATA holds ShanghaiTech/part_A and objects/. PART_B is ShanghaiTech's other part."""
    logging.basicConfig(format="%(message)s")
    logging.getLogger("dotcount").setLevel(logging.INFO)
    dotcount.train(
        [data / "ShanghaiTech" / "part_A", part_b],
        out=out,
        preset="crowd",
        settings={"data.set_weights": [4, 1]},
        minutes=minutes,
        validation=data / "ShanghaiTech" / "part_A",
        backgrounds=[data / "objects" / name for name in NOBODY_IN_THEM],
    )


if __name__ == "__main__":
    typer.run(main)
