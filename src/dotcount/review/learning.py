"""`learn`: from checked pictures to a model folder that counts more like them."""

import logging
import os
from pathlib import Path

from dotcount.core.datasets import Dataset, Sample
from dotcount.core.errors import DotcountError, UsageError
from dotcount.core.examples import Examples
from dotcount.core.runtime import Runtime
from dotcount.counting.counter import Counter
from dotcount.io.datasets.splits import split_samples, subset
from dotcount.io.progress import progress_bar
from dotcount.models.folder import ModelFolder, write_new_model
from dotcount.models.loading import load_engine, near_loader, require_points
from dotcount.models.manifest import LearningRecord
from dotcount.review.chance import labels_belong
from dotcount.review.checked import checked_files, kept_samples, origin
from dotcount.review.fitting import LEAST_OBJECTS, MOST_CANDIDATES, Fit, fit_and_check
from dotcount.review.object_size import with_sizes
from dotcount.review.study import Study

log = logging.getLogger(__name__)

MOST_PICTURES = 100


def learn(
    dataset: Dataset, out: Path, base: ModelFolder, object_size: float | None, runtime: Runtime
) -> Path:
    """Write the base model with examples of the labels and, if it helps, a rescorer."""
    if os.path.lexists(out) and (not out.is_dir() or any(out.iterdir())):
        raise UsageError(f"{out}: already holds something; name a new or empty folder")
    require_points(base)
    if near := base.near():
        near.read_files()  # What is learned without its backbone would not fit the model with it.
    config = base.manifest.config
    samples = _samples(dataset, base, object_size)
    study = Study(Counter(config, load_engine(base, runtime), near=near_loader(base, runtime)))
    with progress_bar() as bar:
        task = bar.add_task("Counting", total=len(samples))
        examples = study.examples(samples) if config.takes_examples else None
        share, tracked = MOST_CANDIDATES // len(samples), bar.track(samples, task_id=task)
        lessons = [study.lesson(sample, examples).cut_to(share) for sample in tracked]
    marked = {label for lesson in lessons for label in lesson.true.labels.tolist()}
    fit = fit_and_check(lessons, examples.labels if examples else tuple(marked))
    if not labels_belong(lessons, max(fit.before.f1, fit.after.f1), config.takes_examples):
        raise DotcountError(
            f"{dataset.name}: the model's dots meet these labels only by chance; check that "
            "they belong to these pictures, or use train for things that are so new to it"
        )
    _report(fit)
    write_learned(out, base, examples, fit, samples)
    return out


def write_learned(
    out: Path, base: ModelFolder, examples: Examples | None, fit: Fit, samples: list[Sample]
) -> None:
    """The base model's files, with what was learned and a few of the pictures that it came from."""
    record = LearningRecord(
        pictures=" ".join(origin(sample).partition("-")[0] for sample in samples),
        before={"error": fit.before.error, "f1": fit.before.f1},
        after={"error": fit.after.error, "f1": fit.after.f1},
    )
    changes = {
        "examples": examples,
        "rescorer": fit.rescorer,
        "refined_error_model": fit.refined(base.manifest.error_model),
        "learning": record,
    }
    manifest = base.manifest.model_copy(
        update=changes | {"format_version": 2, "description": "", "measurements": []}
    )
    write_new_model(out, manifest, base.as_stored() | checked_files(samples, examples))


def _samples(dataset: Dataset, base: ModelFolder, object_size: float | None) -> list[Sample]:
    """Every picture in which all the objects are labelled, and those that taught the base."""
    takes_examples = base.manifest.config.takes_examples
    if object_size and not takes_examples:
        raise UsageError("a crowd model learns no sizes; leave out --object-size")
    samples = split_samples(with_sizes(dataset, object_size) if takes_examples else dataset, "all")
    samples = [s for s in samples if set(s.objects.labels.tolist()) <= set(s.countable)]
    if earlier := kept_samples(base, samples):
        log.info("Learning also from the %d picture(s) that %s keeps.", len(earlier), base.path)
        samples += earlier
    if (objects := sum(len(sample.objects) for sample in samples)) < LEAST_OBJECTS:
        raise DotcountError(
            f"{dataset.name}: has {objects} objects in wholly labelled pictures; "
            f"label {LEAST_OBJECTS} or more"
        )
    if len(samples) > MOST_PICTURES:
        log.info("Learning from %d of the %d pictures.", MOST_PICTURES, len(samples))
    return subset(samples, MOST_PICTURES)


def _report(fit: Fit) -> None:
    log.info(
        "On labels that were left out, the count's error went from %.1f%% to %.1f%%, "
        "and F1 from %.1f to %.1f.",
        *(fit.before.error, fit.after.error, fit.before.f1, fit.after.f1),
    )
    if not fit.rescorer:
        log.info("That is no gain, so the model keeps its own scores.")
