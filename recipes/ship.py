"""Calibrate a finished run, measure it on its benchmarks, and make it the package's model."""

from collections.abc import Iterable, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

import errors
import typer
from crowd import PART_B, STAGES
from gather import check_out
from objects import HELD_OUT, training_sets

import dotcount
from dotcount.export.int8.calibration import int8_graphs
from dotcount.export.model import trace_graphs
from dotcount.io.datasets import read_dataset
from dotcount.io.datasets.splits import split_samples
from dotcount.models.folder import NEAR, SHIPPED, ModelFolder, write_model
from dotcount.models.manifest import Measurement
from dotcount.training.presets import load_preset, with_settings

app = typer.Typer()

_FULLY_TRAINED = {"objects": {"counting.verify": True}}
"""Settings that trust a model's scores, and so would not suit a short run of its preset."""


class Benchmark(NamedTuple):
    """A set to score on."""

    name: str
    path: Path
    split: str
    note: str = ""


@app.command()
def crowd(runs: Path, data: Path, clones: Path, stage: int = len(STAGES)) -> None:
    """RUNS, DATA and CLONES are the folders of recipes/crowd.py. STAGE is the quick network's."""
    part_b = check_out(*PART_B, clones) / "part_B"
    parts = {"ShanghaiTech A": data / "ShanghaiTech" / "part_A", "ShanghaiTech B": part_b}
    benchmarks = [Benchmark(name, path, "test") for name, path in parts.items()]
    description = "marks every head in a crowd; takes no examples (CAAPN)."
    quick, near = (ModelFolder.find(runs / name) for name in (f"stage-{stage}", NEAR))
    files = calibrated_files(quick, parts.values()) | near.as_near(near.own_files())
    _ship(quick, files, "crowd", description, benchmarks)
    errors.fit_crowd("crowd", data, runs / "heads")


@app.command()
def objects(run: Path, data: Path, validation: Path | None = None) -> None:
    """RUN is the `verified` model of recipes/objects.py, and DATA is as there.

    VALIDATION is the folder benchmark's group of that name, on which the expected error is fitted.
    Without it the model has none, until errors.py is run.
    """
    if "verifier" not in (source := ModelFolder.find(run)).manifest.config.graphs:
        raise typer.BadParameter(f"{run} has no trained verifier")
    note = "Reduced photos: not comparable with published FSC-147 scores."
    benchmarks = [
        Benchmark("fsc147-sample", data / "fsc147-sample", "val", note),
        *(Benchmark(n, data / "objects" / n, "all", "Never trained on.") for n in HELD_OUT),
    ]
    description = "counts anything from a few boxed examples (SQLNet)."
    _ship(source, calibrated_files(source, training_sets(data)), "objects", description, benchmarks)
    if validation:
        with TemporaryDirectory() as counts:
            errors.main([str(validation), counts])


def calibrated_files(source: ModelFolder, trained_on: Iterable[Path]) -> dict[str, bytes]:
    """A model's own files, with its graphs traced by today's code and calibrated afresh."""
    config, files = source.manifest.config, source.read_files()
    samples = [s for path in trained_on for s in split_samples(read_dataset(path), "train")]
    graphs = trace_graphs(config, files)
    if not (twin := int8_graphs(config, files | graphs, samples)):
        raise SystemExit(f"{source.path}: does not count in int8 as it does in fp32")
    return source.own_files() | graphs | twin


def _ship(
    source: ModelFolder,
    files: dict[str, bytes],
    name: str,
    description: str,
    benchmarks: Sequence[Benchmark],
) -> None:
    # How a model counts needs no training, so it follows the preset even after the run.
    counting = with_settings(load_preset(name), _FULLY_TRAINED.get(name, {})).counting
    config = source.manifest.config.model_copy(update={"counting": counting})
    manifest = source.manifest.model_copy(update={"config": config})
    with TemporaryDirectory() as candidate:
        write_model(Path(candidate), manifest, files)
        measured = [_measure(candidate, benchmark) for benchmark in benchmarks]
    changes = {"description": description, "measurements": measured, "error_model": None}
    write_model(SHIPPED[name], manifest.model_copy(update=changes), files)


def _measure(model: str, benchmark: Benchmark) -> Measurement:
    name, path, split, note = benchmark
    scores = dotcount.evaluate(path, model, split=split, device="cpu", progress=True).to_dict()
    print(name, scores, flush=True)
    return Measurement(data=name, split=split, scores=scores, note=note)


if __name__ == "__main__":
    app()
