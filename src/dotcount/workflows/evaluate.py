"""`evaluate`: a model's, or a file's, scores on one split of a labelled set."""

import itertools
import logging
import math
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

from dotcount.core.annotations import Dataset, Sample
from dotcount.core.errors import DotcountError, UsageError
from dotcount.core.progress import progress_bar
from dotcount.inference.loading import load_counter
from dotcount.inference.model_folder import ModelFolder
from dotcount.io.datasets import read_dataset
from dotcount.io.datasets.splits import all_splits, split_samples
from dotcount.io.predictions import Prediction, read_predictions
from dotcount.workflows.queries import queries_by_label, query_for_everything
from dotcount.workflows.scoring import Answer, Scores, ask, score

log = logging.getLogger(__name__)


def evaluate_model(
    data: Path,
    model: ModelFolder,
    split: str | None,
    sigma: float | None,
    shots: int,
    progress: bool,
) -> Scores:
    """Count every picture of the split, and score the counts."""
    _check(sigma, shots)
    dataset = read_dataset(data)
    trained_on = any(dataset.name in run.data for run in model.manifest.training)
    samples = _samples(dataset, split, trained_on)
    counter = load_counter(model)
    with progress_bar(progress) as bar:
        answers = ask(counter, bar.track(samples, description="Evaluating"), shots)
        return score(answers, sigma or dataset.radius)


def evaluate_predictions(
    data: Path, file: Path, split: str | None, sigma: float | None, shots: int
) -> Scores:
    """Score a file's points, which must cover every picture of the split."""
    _check(sigma, shots)
    dataset = read_dataset(data)
    by_name = defaultdict(list)
    for prediction in read_predictions(file):
        by_name[prediction.image.name.casefold()].append(prediction)
    answers = []
    for sample in _samples(dataset, split, trained_on=False):
        prediction = _line_for(sample, by_name[sample.image.name.casefold()], file)
        answers.extend(_answers(sample, prediction, shots))
    return score(answers, sigma or dataset.radius)


def _check(sigma: float | None, shots: int) -> None:
    if sigma is not None and not 0 < sigma < math.inf:
        raise UsageError(f"--sigma is {sigma:g}; give a radius in pixels, above zero")
    if shots < 1:
        raise UsageError(f"--shots is {shots}; give one or more")


def _samples(dataset: Dataset, split: str | None, trained_on: bool) -> list[Sample]:
    if split is None:
        splits = all_splits(dataset) if trained_on else dataset.splits
        split = next((name for name in ("test", "val") if splits.get(name)), "all")
    samples = split_samples(dataset, split)
    log.info("Scoring %d pictures of %s, split '%s'.", len(samples), dataset.name, split)
    return samples


def _line_for(sample: Sample, namesakes: list[Prediction], file: Path) -> Prediction:
    """Of the lines with the picture's name, the one whose folders agree with its path best."""

    def agreement(prediction: Prediction) -> int:
        pairs = zip(prediction.image.parts[::-1], sample.image.resolve().parts[::-1], strict=False)
        return sum(1 for _ in itertools.takewhile(lambda pair: pair[0] == pair[1], pairs))

    best = max(map(agreement, namesakes), default=0)
    lines = [prediction for prediction in namesakes if agreement(prediction) == best]
    if len(lines) != 1:
        raise DotcountError(
            f"{file}: has {len(lines)} lines for {sample.image.name}; "
            "give one for each picture of the split, or choose another with --split"
        )
    return lines[0]


def _answers(sample: Sample, prediction: Prediction, shots: int) -> Iterator[Answer]:
    """Points with the set's labels go to the query of each. Any others are all one kind."""
    queries, labels = queries_by_label(sample, shots), prediction.labels
    if queries and labels is not None and set(labels) <= set(sample.objects.labels):
        for query in queries:
            yield Answer(sample, query, prediction.points[labels == query.label])
    else:
        query = queries[0] if len(queries) == 1 else query_for_everything(sample, shots)
        yield Answer(sample, query, prediction.points)
