"""Train a shipped preset briefly, whole and with each main part off, and print the table.

Run it again to resume. Every run of a table has the same number of steps and the same data.
"""

import logging
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import typer
from objects import training_sets

import dotcount
from dotcount.models.folder import ModelFolder

Settings = dict[str, Any]

SQLNET: dict[str, Settings] = {
    "No hierarchy, enhancement or size prompt": {
        "network.hierarchical": False,
        "network.exemplar_layers": 0,
        "network.size_prompt": "none",
    },
    "No spatial or channel correlation": {
        "network.correlation_layers": 0,
        "network.channel_correlation": False,
    },
    "No size supervision": {"loss.size": 0, "loss.votes": 0},
}
CAAPN: dict[str, Settings] = {
    "Four fixed anchors": {
        "network.anchors": [4],
        "network.strides": [8],
        "network.anchor_positions": "even",
    },
    "A density loss": {"loss.cascade": 0, "loss.rounding": 0, "loss.poisson": 0, "loss.density": 1},
    "P2PNet's matching": {"loss.rearrangement": False, "loss.match_cost": "score"},
}
# The tables are about the networks, so nothing after them may make up for a missing part.
PLAIN_SQLNET = {"counting.threshold": 0.5}
PLAIN_CAAPN = {"counting.sure_score": 0, "counting.support": 0, "network.residual_blocks": 0}

app = typer.Typer()


@app.command()
def sqlnet(data: Path, out: Path, steps: int = 400) -> None:
    """DATA is that of recipes/objects.py."""
    train = partial(
        dotcount.train,
        training_sets(data),
        preset="objects",
        validation=data / "fsc147-sample",
        cutouts=data / "cutouts",
        cache=out / "features",
    )
    budget = {"schedule.steps": steps, "schedule.validation_images": 60}
    _compare(train, SQLNET, budget | PLAIN_SQLNET, out)


@app.command()
def caapn(data: Path, out: Path, steps: int = 600) -> None:
    """DATA holds ShanghaiTech/part_A."""
    train = partial(dotcount.train, data / "ShanghaiTech" / "part_A", preset="crowd")
    _compare(train, CAAPN, {"schedule.steps": steps} | PLAIN_CAAPN, out)


def _compare(
    train: Callable[..., Path], variants: dict[str, Settings], budget: Settings, out: Path
) -> None:
    logging.basicConfig(format="%(message)s")
    runs = [("Whole, seed 0", {}, 0), ("Whole, seed 1", {}, 1)]
    runs += [(name, changes, 0) for name, changes in variants.items()]
    print("| Model | Minutes | MAE | Signed error | F1 | nAP |\n|---|---|---|---|---|---|")
    for number, (name, changes, seed) in enumerate(runs):
        settings = budget | {"schedule.validations": 1} | changes
        folder = train(out=out / str(number), settings=settings, seed=seed)
        manifest = ModelFolder.find(folder).manifest
        scores = manifest.measurements[0].scores
        figures = [manifest.training[0].minutes, *map(scores.get, ("mae", "bias", "f1", "nap"))]
        print("|", " | ".join([name, *(f"{figure:.1f}" for figure in figures)]), "|", flush=True)


if __name__ == "__main__":
    app()
