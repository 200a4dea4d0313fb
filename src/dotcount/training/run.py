"""A whole run: from folders of labelled pictures to a model folder."""

import logging
import shutil
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import torch

from dotcount.core.datasets import Dataset, Sample
from dotcount.core.errors import UsageError
from dotcount.export.int8.calibration import int8_graphs
from dotcount.export.model import trace_graphs
from dotcount.io.files import fingerprint
from dotcount.models.folder import ModelFolder, with_backbone, write_model
from dotcount.models.manifest import WEIGHTS_FILE, Manifest, Measurement, TrainingRecord
from dotcount.models.registry import Config
from dotcount.nets.base import Network
from dotcount.nets.build import new_network, pack_weights, saved_network
from dotcount.review.examples import default_examples
from dotcount.training.averaging import moving_average
from dotcount.training.baseline import Baseline, report_gain
from dotcount.training.caapn.task import CaapnTask
from dotcount.training.data import content_hash, gather
from dotcount.training.fine_tuning import fine_tuning_config, require_same_network, with_warm_start
from dotcount.training.fitting import fit
from dotcount.training.holdout import with_a_part_left_out
from dotcount.training.loop import Learner
from dotcount.training.presets import with_settings
from dotcount.training.request import Run
from dotcount.training.run_folder import RunFolder, RunRecord
from dotcount.training.sources import Sources, load_picture
from dotcount.training.sqlnet.task import SqlnetTask
from dotcount.training.task import TrainingTask
from dotcount.training.validation import Validation

__all__ = ["Run", "train"]

log = logging.getLogger(__name__)

_TASKS: dict[str, Callable[..., TrainingTask]] = {"caapn": CaapnTask, "sqlnet": SqlnetTask}


def train(run: Run, data: Sequence[Dataset]) -> Path:
    """Train, or resume, and write the model."""
    with TemporaryDirectory() as scratch:
        _train(run, data, Path(scratch))
    return run.out


def _train(run: Run, data: Sequence[Dataset], scratch: Path) -> None:
    parent, config = _starting_point(run)
    load_picture.cache_clear()  # A picture may have changed since this program's last run.
    if run.object_size and not config.takes_examples:
        raise UsageError("a crowd model learns no sizes; leave out --object-size")
    given, validation = gather(
        config, data, run.validation, run.backgrounds, run.cutouts, run.object_size
    )
    sources, content = given, content_hash(given, validation)
    if parent and config.schedule.keep == "best" and validation.overlaps(given.samples):
        sources, validation = with_a_part_left_out(given, validation, scratch)
    if validation.overlaps(sources.samples):
        log.warning("No picture can be spared for validation, so the training pictures serve.")

    folder = RunFolder(run.out)
    torch.manual_seed(run.seed)
    if parent:
        network = saved_network(config, parent.read_files(), run.extra_module, grow=True)
    else:
        network = new_network(config, run.extra_module)
    network.to(memory_format=torch.channels_last)
    cache = run.cache or folder.features
    task = _TASKS[config.architecture](network, config, sources, run.seed, run.extra_loss, cache)
    examples = default_examples(given.samples) if run.fine_tunes and config.takes_examples else None
    if examples and not run.validation:
        validation = validation.by_examples(examples, sources.sets)
    extras = [extra for extra in (run.extra_module, run.extra_loss) if extra is not None]
    record = RunRecord(
        config=config,
        seed=run.seed,
        object_size=run.object_size,
        devices=run.devices,
        started_from=parent.manifest.sha256[WEIGHTS_FILE] if parent else None,
        extras=[getattr(extra, "__name__", type(extra).__name__) for extra in extras],
        training_images=_names(given.sets),
        validation_images=_names(validation.sets),
        content=content,
    )
    baseline = Baseline.of(parent, examples, run.settings) if parent else None
    with folder.claimed(record):
        learner = _learner(task, config, validation, run, baseline)
        fit(learner, folder, run.accelerator, run.devices)
        trained, measured = _outcome(learner, given, validation, run.seed)
        if trained.before:
            after = learner.kept_scores or learner.history.validations[-1]
            report_gain(trained.before, after, is_kept=trained.kept_step > 0)
        lineage = [*(parent.manifest.training if parent else []), trained]
        manifest = Manifest(
            config=config,
            examples=examples,
            error_model=parent.manifest.error_model if parent and run.fine_tunes else None,
            training=lineage,
            measurements=[measured],
        )
        if baseline and not trained.kept_step:
            baseline.write(run.out, manifest)
        else:
            _write(network, manifest, sources.samples, run, parent)
        shutil.rmtree(folder.features, ignore_errors=True)


def _learner(
    task: TrainingTask,
    config: Config,
    validation: Validation,
    run: Run,
    baseline: Baseline | None,
) -> Learner:
    is_new = not RunFolder(run.out).checkpoint.exists()
    if is_new and not baseline:
        task.fit_priors()
    rate = config.schedule.learning_rate * (config.schedule.fine_tuning_rate if baseline else 1)
    schedule = config.schedule.model_copy(update={"learning_rate": rate})
    averaging = moving_average(schedule.averaging, run.accelerator)
    learner = Learner(task, schedule, run.minutes, partial(validation.scores, config), averaging)
    if is_new and baseline:
        learner.history.before = baseline.scores(validation, config, task.network)
    return learner


def _outcome(
    learner: Learner, sources: Sources, validation: Validation, seed: int
) -> tuple[TrainingRecord, Measurement]:
    scores = dict(learner.kept_scores or learner.history.before or {})
    scores.pop("progress", None)
    record = TrainingRecord(
        data={name: len(samples) for name, samples in sources.sets.items()},
        pictures=" ".join(fingerprint(sample.image) for sample in sources.samples),
        seed=seed,
        steps=len(learner.history.losses),
        minutes=round(learner.history.seconds / 60, 1),
        kept_step=scores.pop("step", 0),
        before=learner.history.before,
    )
    return record, Measurement(data=", ".join(validation.sets), split="val", scores=scores)


def _starting_point(run: Run) -> tuple[ModelFolder | None, Config]:
    """The model whose weights the run starts from, if any, and the run's config."""
    if run.recipe and not run.model:
        return None, with_settings(run.recipe, run.settings)
    parent = ModelFolder.find(run.model or "objects")
    recipe = run.recipe or fine_tuning_config(parent.manifest.config)
    config = with_settings(with_warm_start(recipe), run.settings)
    require_same_network(parent.manifest.config, config)
    return parent, config


def _names(sets: Mapping[str, list[Sample]]) -> dict[str, list[str]]:
    return {name: [sample.image.name for sample in samples] for name, samples in sets.items()}


def _write(
    network: Network,
    manifest: Manifest,
    samples: list[Sample],
    run: Run,
    parent: ModelFolder | None,
) -> None:
    log.info("Exporting the model and checking it against PyTorch.")
    if parent and parent.near():
        log.warning("The new model has no near network, so it suits only pictures like these.")
    config = manifest.config
    kept = {WEIGHTS_FILE: pack_weights(network, config)}
    kept |= parent.stored_backbone() if parent else {}
    tensors = with_backbone(config, kept)
    graphs = trace_graphs(config, tensors, run.extra_module)
    graphs |= int8_graphs(config, tensors | graphs, samples)
    write_model(run.out, manifest, kept | graphs)
