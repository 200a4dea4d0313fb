"""Measure a finished run on its benchmarks, and make it the package's model."""

from pathlib import Path

import typer

import dotcount
from dotcount.core.manifest import BACKBONE_FILE, Measurement
from dotcount.inference.model_folder import SHIPPED, ModelFolder, write_model

app = typer.Typer()


@app.command()
def crowd(run: Path, data: Path, part_b: Path) -> None:
    """The arguments are those of recipes/crowd.py."""
    parts = {"ShanghaiTech A": data / "ShanghaiTech" / "part_A", "ShanghaiTech B": part_b}
    measured = [_measure(run, name, path, "test") for name, path in parts.items()]
    _ship(run, "crowd", "marks every head in a crowd; takes no examples (CAAPN).", measured)


@app.command()
def objects(run: Path, data: Path) -> None:
    """The arguments are those of recipes/objects.py."""
    note = "Reduced photos: not comparable with published FSC-147 scores."
    measured = [_measure(run, "fsc147-sample", data / "fsc147-sample", "val", note)]
    for name in ("nanoshapes", "pears", "pills", "xiangqi"):
        measured.append(_measure(run, name, data / "objects" / name, "all", "Never trained on."))
    _ship(run, "objects", "counts anything from a few boxed examples (SQLNet).", measured)


def _measure(run: Path, name: str, path: Path, split: str, note: str = "") -> Measurement:
    scores = dotcount.evaluate(path, run, split=split, progress=True).to_dict()
    print(name, scores, flush=True)
    return Measurement(data=name, split=split, scores=scores, note=note)


def _ship(run: Path, name: str, description: str, measured: list[Measurement]) -> None:
    source = ModelFolder.find(run)
    files = source.read_files()
    files.pop(BACKBONE_FILE, None)
    changes = {"description": description, "measurements": measured}
    write_model(SHIPPED[name], source.manifest.model_copy(update=changes), files)


if __name__ == "__main__":
    app()
