"""A whole run: from folders of labelled pictures to a model folder."""

import logging
import math
import os
import shutil
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import torch

from dotcount.core.annotations import Sample
from dotcount.core.config import Config, SqlnetConfig
from dotcount.core.errors import UsageError
from dotcount.core.files import fingerprint
from dotcount.core.hub import HUB_BACKBONES
from dotcount.core.manifest import (
    BACKBONE_FILE,
    WEIGHTS_FILE,
    Manifest,
    Measurement,
    TrainingRecord,
)
from dotcount.core.saved_examples import MIN_SIDE
from dotcount.export.int8.calibration import int8_graphs
from dotcount.export.model import trace_graphs
from dotcount.inference.model_folder import ModelFolder, write_model
from dotcount.io.datasets import LabelSource
from dotcount.nets.base import ExtraModule, Network
from dotcount.nets.build import new_network, pack_weights, saved_network
from dotcount.nets.caapn.network import Caapn
from dotcount.nets.sqlnet.network import Sqlnet
from dotcount.training.averaging import load_trained_state
from dotcount.training.caapn.method import CaapnMethod
from dotcount.training.data import gather
from dotcount.training.fine_tuning import (
    default_examples,
    fine_tuning_config,
    report_gain,
    require_same_network,
    with_warm_start,
)
from dotcount.training.fitting import choose_accelerator, fit
from dotcount.training.loop import Learner
from dotcount.training.method import ExtraLoss, Method
from dotcount.training.presets import load_preset, read_config, with_settings
from dotcount.training.run_folder import RunFolder, RunRecord
from dotcount.training.sources import Sources
from dotcount.training.sqlnet.method import SqlnetMethod
from dotcount.training.sqlnet.view_store import ViewStore

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Run:
    """What `dotcount.train` was asked for. Its docstring describes the fields."""

    data: Sequence[LabelSource]
    out: Path
    model: str | os.PathLike[str] | None
    preset: str | None
    config: Path | None
    settings: Mapping[str, Any]
    object_size: float | None
    minutes: float | None
    seed: int
    validation: Path | None
    backgrounds: Sequence[Path]
    cutouts: Path | None
    cache: Path | None
    device: str
    devices: int
    extra_module: ExtraModule | None
    extra_loss: ExtraLoss | None

    @property
    def fine_tunes(self) -> bool:
        """Whether it teaches a model a user's own kinds, as against following a recipe."""
        return self.preset is None and self.config is None

    def __post_init__(self) -> None:
        if self.preset is not None and self.config is not None:
            raise UsageError("give only one of --preset and --config")
        if self.minutes is not None and not self.minutes > 0:
            raise UsageError(f"--minutes is {self.minutes:g}; give a time above zero")
        if self.object_size is not None and not MIN_SIDE <= self.object_size < math.inf:
            raise UsageError(
                f"--object-size is {self.object_size:g}; give a width in pixels, from {MIN_SIDE}"
            )
        if not 0 <= self.seed < 2**32:
            raise UsageError(f"--seed is {self.seed}; give one from 0 to {2**32 - 1}")


def train(run: Run) -> Path:
    """Train, or resume, and write the model."""
    parent, config = _starting_point(run)
    if run.object_size and not isinstance(config, SqlnetConfig):
        raise UsageError("a crowd model learns no sizes; leave out --object-size")
    accelerator = choose_accelerator(run.device, run.devices)
    sources, validation = gather(
        config, run.data, run.validation, run.backgrounds, run.cutouts, run.object_size
    )

    folder = RunFolder(run.out)
    torch.manual_seed(run.seed)
    if parent:
        network = saved_network(config, parent.read_files(), run.extra_module, grow=True)
    else:
        network = new_network(config, run.extra_module)
    method = _method(network, config, sources, run)
    examples = None
    if run.fine_tunes and isinstance(config, SqlnetConfig):
        examples = default_examples(sources.samples)
    if examples and not run.validation:
        validation = validation.by_examples(examples, sources.sets)
    extras = [extra for extra in (run.extra_module, run.extra_loss) if extra is not None]
    folder.claim(
        RunRecord(
            config=config,
            seed=run.seed,
            object_size=run.object_size,
            devices=run.devices,
            started_from=parent.manifest.sha256[WEIGHTS_FILE] if parent else None,
            extras=[getattr(extra, "__name__", type(extra).__name__) for extra in extras],
            training_images=_names(sources.sets),
            validation_images=_names(validation.sets),
        )
    )
    if not parent and not folder.checkpoint.exists():
        method.fit_priors()
    rate = config.schedule.learning_rate * (config.schedule.fine_tuning_rate if parent else 1)
    schedule = config.schedule.model_copy(update={"learning_rate": rate})
    learner = Learner(method, schedule, run.minutes, partial(validation.scores, config))
    if parent and not folder.checkpoint.exists():
        learner.history.before = validation.scores(config, network).to_dict()
    fit(learner, folder, accelerator, run.devices)

    load_trained_state(network, learner.kept)
    scores = dict(learner.kept_scores)
    del scores["progress"]
    record = TrainingRecord(
        data={name: len(samples) for name, samples in sources.sets.items()},
        pictures=" ".join(fingerprint(sample.image) for sample in sources.samples),
        seed=run.seed,
        steps=len(learner.history.losses),
        minutes=round(learner.history.seconds / 60, 1),
        kept_step=scores.pop("step"),
        before=learner.history.before,
    )
    if record.before:
        report_gain(record.before, scores)
    manifest = Manifest(
        config=config,
        examples=examples,
        training=[*(parent.manifest.training if parent else []), record],
        measurements=[Measurement(data=", ".join(validation.sets), split="val", scores=scores)],
    )
    _write(network, manifest, sources.samples, run)
    shutil.rmtree(folder.features, ignore_errors=True)
    return run.out


def _starting_point(run: Run) -> tuple[ModelFolder | None, Config]:
    """The model whose weights the run starts from, if any, and the run's config."""
    parent = ModelFolder.find(run.model or "objects") if run.model or run.fine_tunes else None
    if parent and run.fine_tunes:
        config = fine_tuning_config(parent.manifest.config)
    else:
        config = read_config(run.config) if run.config else load_preset(run.preset or "")
    config = with_settings(with_warm_start(config) if parent else config, run.settings)
    if parent:
        require_same_network(parent.manifest.config, config)
    return parent, config


def _method(network: Network, config: Config, sources: Sources, run: Run) -> Method:
    network.to(memory_format=torch.channels_last)
    if isinstance(config, SqlnetConfig):
        assert isinstance(network, Sqlnet)
        cache = run.cache or RunFolder(run.out).features
        views = ViewStore(config, sources, network.backbone, run.seed, cache)
        return SqlnetMethod(network, config, views, run.seed, run.extra_loss)
    assert isinstance(network, Caapn)
    return CaapnMethod(network, config, sources, run.seed, run.extra_loss)


def _names(sets: Mapping[str, list[Sample]]) -> dict[str, list[str]]:
    return {name: [sample.image.name for sample in samples] for name, samples in sets.items()}


def _write(network: Network, manifest: Manifest, samples: list[Sample], run: Run) -> None:
    log.info("Exporting the model and checking it against PyTorch.")
    config = manifest.config
    weights = {WEIGHTS_FILE: pack_weights(network, config)}
    hub_file = HUB_BACKBONES.get(config.backbone.name)
    backbone = {BACKBONE_FILE: hub_file.read()} if hub_file else {}
    graphs = trace_graphs(config, weights | backbone, run.extra_module)
    graphs |= int8_graphs(config, weights | backbone | graphs, samples)
    write_model(run.out, manifest, weights | graphs)
