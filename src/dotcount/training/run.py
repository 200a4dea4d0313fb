"""A whole run: from folders of labelled pictures to a model folder."""

import logging
import os
import shutil
import warnings
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import torch
from lightning.pytorch import Trainer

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
from dotcount.core.progress import progress_bar
from dotcount.export.model import trace_graphs
from dotcount.inference.engines.pytorch import TorchEngine
from dotcount.inference.loading import counter_to_score
from dotcount.inference.model_folder import ModelFolder, write_model
from dotcount.io.datasets import LabelSource
from dotcount.nets.base import ExtraModule, Network
from dotcount.nets.build import new_network, pack_weights, saved_network
from dotcount.nets.caapn.network import Caapn
from dotcount.nets.sqlnet.network import Sqlnet
from dotcount.training.averaging import load_trained_state
from dotcount.training.caapn.method import CaapnMethod
from dotcount.training.callbacks import Checkpoints, Reporter
from dotcount.training.data import Validation, gather
from dotcount.training.loop import Learner
from dotcount.training.method import ExtraLoss, Method
from dotcount.training.presets import load_preset, read_config, with_settings
from dotcount.training.run_folder import RunFolder, RunRecord
from dotcount.training.sources import Sources
from dotcount.training.sqlnet.method import SqlnetMethod
from dotcount.training.sqlnet.view_store import ViewStore
from dotcount.workflows.radii import NoRadiusError
from dotcount.workflows.scoring import Scores, ask, score

log = logging.getLogger(__name__)

_FALLBACK_RADIUS = 8.0
_FINE_TUNING_VIEWS = 2000
"""Their cached features take 2.4 GB, which a laptop can spare."""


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
    extra_module: ExtraModule | None
    extra_loss: ExtraLoss | None

    def __post_init__(self) -> None:
        if sum(start is not None for start in (self.model, self.preset, self.config)) > 1:
            raise UsageError("give only one of --model to fine-tune, --preset and --config")
        if self.minutes is not None and not self.minutes > 0:
            raise UsageError(f"--minutes is {self.minutes:g}; give a time above zero")
        if not 0 <= self.seed < 2**32:
            raise UsageError(f"--seed is {self.seed}; give one from 0 to {2**32 - 1}")


def train(run: Run) -> Path:
    """Train, or resume, and write the model."""
    parent, config = _starting_point(run)
    sources, validation = gather(config, run.data, run.validation, run.backgrounds, run.cutouts)

    folder = RunFolder(run.out)
    torch.manual_seed(run.seed)
    if parent:
        network = saved_network(config, parent.read_files(), run.extra_module)
    else:
        network = new_network(config, run.extra_module)
    method = _method(network, config, sources, run)
    extras = [extra for extra in (run.extra_module, run.extra_loss) if extra is not None]
    folder.claim(
        RunRecord(
            config=config,
            seed=run.seed,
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
    learner = Learner(method, schedule, run.minutes, partial(_validate, config, validation))
    _fit(learner, folder)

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
    )
    manifest = Manifest(
        config=config,
        training=[*(parent.manifest.training if parent else []), record],
        measurements=[Measurement(data=", ".join(validation.sets), split="val", scores=scores)],
    )
    _write(network, manifest, run)
    shutil.rmtree(folder.features, ignore_errors=True)
    return run.out


def _starting_point(run: Run) -> tuple[ModelFolder | None, Config]:
    """The model to fine-tune, if any, and the run's config."""
    if run.config is not None:
        return None, with_settings(read_config(run.config), run.settings)
    if run.preset is not None:
        return None, with_settings(load_preset(run.preset), run.settings)
    parent = ModelFolder.find(run.model or "objects")
    return parent, _fine_tuning(parent.manifest.config, run.settings)


def _fine_tuning(parent: Config, settings: Mapping[str, Any]) -> Config:
    """The parent's config, less what was particular to the parent's own data."""
    fresh: dict[str, Any] = {"data.set_weights": (), "data.fraction": 1.0}
    if isinstance(parent, SqlnetConfig) and parent.data.views:
        fresh["data.views"] = min(parent.data.views, _FINE_TUNING_VIEWS)
    config = with_settings(parent, fresh | dict(settings))
    free = {"frozen_stride"}
    if config.network != parent.network or (
        config.backbone.model_dump(exclude=free) != parent.backbone.model_dump(exclude=free)
    ):
        raise UsageError(
            "fine-tuning keeps the network and its backbone; use --preset to change them"
        )
    return config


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


def _validate(config: Config, validation: Validation, network: Network) -> Scores:
    answers = list(ask(counter_to_score(config, TorchEngine(network)), validation.samples))
    try:
        return score(answers, validation.radius)
    except NoRadiusError:
        return score(answers, _FALLBACK_RADIUS)


def _fit(learner: Learner, folder: RunFolder) -> None:
    logging.getLogger("lightning.pytorch").setLevel(logging.ERROR)
    with progress_bar() as bar, warnings.catch_warnings():
        # Lightning's advice is about workers and epochs, of which this loop has neither.
        warnings.filterwarnings("ignore", module="lightning")
        trainer = Trainer(
            accelerator="cuda" if torch.cuda.is_available() else "cpu",
            devices=1,
            max_epochs=-1,
            gradient_clip_val=learner.schedule.gradient_clip,
            callbacks=[Checkpoints(learner, folder), Reporter(learner, bar)],
            logger=False,
            enable_checkpointing=False,
            enable_progress_bar=False,
            enable_model_summary=False,
        )
        trainer.fit(learner, ckpt_path=folder.checkpoint_to_resume(), weights_only=True)


def _write(network: Network, manifest: Manifest, run: Run) -> None:
    log.info("Exporting the model and checking it against PyTorch.")
    config = manifest.config
    weights = {WEIGHTS_FILE: pack_weights(network, config)}
    hub_file = HUB_BACKBONES.get(config.backbone.name)
    backbone = {BACKBONE_FILE: hub_file.read()} if hub_file else {}
    graphs = trace_graphs(config, weights | backbone, run.extra_module)
    write_model(run.out, manifest, weights | graphs)
