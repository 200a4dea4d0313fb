"""Gathering a run's pictures from the folders that it was given."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass
from math import ceil
from pathlib import Path

from dotcount.core.annotations import Radius, Sample
from dotcount.core.config import CaapnConfig, Config
from dotcount.core.errors import UsageError
from dotcount.io.datasets import LabelSource, read_dataset
from dotcount.io.datasets.splits import all_splits, split_samples, subset
from dotcount.io.folders import list_images
from dotcount.training.sources import Sources
from dotcount.workflows.queries import queries_by_label

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Validation:
    """The pictures that a run is judged on."""

    sets: dict[str, list[Sample]]
    radius: Radius

    @property
    def samples(self) -> list[Sample]:
        return [sample for samples in self.sets.values() for sample in samples]


def gather(
    config: Config,
    data: Sequence[LabelSource],
    validation: Path | None,
    backgrounds: Sequence[Path],
    cutouts: Path | None,
) -> tuple[Sources, Validation]:
    """Train on each set's `train` split, and validate on its `val`, or on another set's."""
    datasets = [read_dataset(*source) for source in data]
    if not datasets or len({dataset.name for dataset in datasets}) < len(datasets):
        raise UsageError("give one or more labelled sets, in folders with different names")
    training = {}
    for dataset in datasets:
        samples = split_samples(dataset, "train")
        training[dataset.name] = subset(samples, ceil(config.data.fraction * len(samples)))

    judges = [read_dataset(validation)] if validation else datasets
    held_out = {dataset.name: all_splits(dataset).get("val", []) for dataset in judges}
    held_out = _answerable(held_out, config)
    if not any(held_out.values()):
        log.warning("No picture can be spared for validation, so the training pictures serve.")
        held_out = _answerable(training, config)
    if limit := config.schedule.validation_images:
        held_out = {
            n: subset(samples, ceil(limit / len(held_out))) for n, samples in held_out.items()
        }

    sources = Sources(
        training,
        config.data.set_weights,
        backgrounds=[image for folder in backgrounds for image in _pictures_in(folder)],
        cutouts=_pictures_in(cutouts) if cutouts else [],
    )
    return sources, Validation(held_out, judges[0].radius)


def _answerable(sets: dict[str, list[Sample]], config: Config) -> dict[str, list[Sample]]:
    """A few-shot model can be asked only about a picture that has an example."""
    if isinstance(config, CaapnConfig):
        return sets
    return {name: [s for s in samples if queries_by_label(s, 1)] for name, samples in sets.items()}


def _pictures_in(folder: Path) -> list[Path]:
    if not (images := list_images(folder)):
        raise UsageError(f"{folder}: is not a folder with pictures in it; check the path")
    return images
