"""`evaluate`: a model's, or a file's, scores on one split of a labelled set."""

import itertools
import logging
import math
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import cast

from dotcount.core.datasets import Dataset, RadiusRule, Sample
from dotcount.core.errors import DotcountError, UsageError
from dotcount.core.examples import Examples
from dotcount.core.measuring import Measuring
from dotcount.core.prompt import Prompt
from dotcount.core.runtime import Runtime
from dotcount.counting.counter import counter_of
from dotcount.counting.selection import check_sensitivity
from dotcount.evaluation.predictions import Prediction, read_predictions
from dotcount.evaluation.queries import (
    every_query,
    fixed_examples,
    queries_by_label,
    query_for_everything,
    with_absent_labels,
)
from dotcount.evaluation.radii import DESCRIPTIONS
from dotcount.evaluation.rows import check_target, write_rows
from dotcount.evaluation.scoring import DEFAULT_EXAMPLES, Answer, Scores, ask, score
from dotcount.io.datasets import LabelSource, read_dataset
from dotcount.io.datasets.splits import listed_samples, split_samples
from dotcount.io.examples_file import read_examples
from dotcount.io.files import fingerprint
from dotcount.io.progress import progress_bar
from dotcount.models.folder import ModelFolder
from dotcount.models.loading import check_prompt

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Evaluation:
    """What `dotcount.evaluate` was asked for. Its docstring describes the fields."""

    data: LabelSource
    split: str | None
    only: Path | None
    sigma: float | None
    radius_rule: str | None
    shots: int | None
    examples: Path | None
    sensitivity: float | None = None
    out: Path | None = None
    measuring: Measuring = field(default_factory=Measuring)

    def __post_init__(self) -> None:
        check_sensitivity(self.sensitivity)
        if self.out:
            check_target(self.out)
        if self.sigma is not None and not 0 < self.sigma < math.inf:
            raise UsageError(f"--sigma is {self.sigma:g}; give a radius in pixels, above zero")
        if self.radius_rule not in (None, *DESCRIPTIONS):
            raise UsageError(
                f"{self.radius_rule}: no such radius rule; choose from {', '.join(DESCRIPTIONS)}"
            )
        if self.sigma and self.radius_rule:
            raise UsageError("give --sigma or --radius-rule, not both")
        if self.shots is not None and self.examples:
            raise UsageError("give --shots or --examples, not both")
        if self.shots is not None and self.shots < 0:
            raise UsageError(f"--shots is {self.shots}; give zero or more")

    def of_model(self, model: ModelFolder, runtime: Runtime, progress: bool) -> Scores:
        """Count every picture of the split, and score the counts."""
        dataset = read_dataset(*self.data)
        seen = {picture for each in model.manifests() for picture in each.pictures_seen}
        samples = self._samples(dataset, seen)
        counter = counter_of(model, runtime)
        if saved := self._saved(dataset, model):
            samples = with_absent_labels(samples, saved, split_samples(dataset, "all"))
        with progress_bar(progress) as bar:
            tracked = bar.track(samples, description="Evaluating")
            answers = list(
                ask(counter, tracked, self._shots, saved, self.sensitivity, self.measuring)
            )
        return self._scored(answers, dataset)

    def of_predictions(self, file: Path) -> Scores:
        """Score a file's points, which must cover every picture of the split."""
        if self.sensitivity or self.measuring.as_arguments():
            option = "--sensitivity" if self.sensitivity else "--edges"
            raise UsageError(f"{option} is for a model; predictions are scored as they are")
        dataset = read_dataset(*self.data)
        by_name = defaultdict(list)
        for prediction in read_predictions(file):
            by_name[prediction.image.name.casefold()].append(prediction)
        answers: list[Answer] = []
        known = {label for s in split_samples(dataset, "all") for label in s.objects.labels}
        for sample in self._samples(dataset, seen=set()):
            prediction = _line_for(sample, by_name[sample.image.name.casefold()], file)
            answers.extend(_answers(sample, prediction, known, self._shots))
        return self._scored(answers, dataset)

    @property
    def _shots(self) -> int:
        return self.shots or DEFAULT_EXAMPLES

    def _saved(self, dataset: Dataset, model: ModelFolder) -> Examples | None:
        """The examples that serve every query, if any do."""
        if self.examples:
            saved = read_examples(self.examples)
            check_prompt(model.manifest.config, Prompt.of(saved=saved))
            return saved
        if self.shots == 0:
            if model.manifest.examples is None:
                raise UsageError("--shots is 0, and the model has no default examples; give more")
            return model.manifest.examples
        if dataset.fixed_examples and model.manifest.config.takes_examples and self.shots is None:
            log.info("Every query has the same %d examples.", dataset.fixed_examples)
            return fixed_examples(split_samples(dataset, "train"), dataset.fixed_examples)
        return None

    def _scored(self, answers: list[Answer], dataset: Dataset) -> Scores:
        radius = self.sigma or cast(RadiusRule | None, self.radius_rule) or dataset.radius
        scores = score(answers, radius)
        if self.out:
            write_rows(self.out, answers, radius)
        return scores

    def _samples(self, dataset: Dataset, seen: set[str]) -> list[Sample]:
        """`seen` holds the fingerprints of the model's training pictures."""
        own = next((name for name in ("test", "val") if dataset.splits.get(name)), None)
        split = self.split or own or "all"
        samples = split_samples(dataset, split)
        if self.only:
            samples = listed_samples(samples, self.only)
        unseen = [sample for sample in samples if fingerprint(sample.image) not in seen]
        if trained_on := len(samples) - len(unseen):
            if unseen and not (self.split or own or self.only):
                log.info("Leaving out the %d pictures that the model was trained on.", trained_on)
                samples = unseen
            else:
                log.warning("The model was trained on %d of these pictures.", trained_on)
        log.info("Scoring %d pictures of %s, split '%s'.", len(samples), dataset.name, split)
        return samples


def _line_for(sample: Sample, namesakes: list[Prediction], file: Path) -> Prediction:
    """Of the lines with the picture's name, the one whose folders agree with its path best."""

    def agreement(prediction: Prediction) -> int:
        pairs = zip(prediction.image.parts[::-1], sample.image.resolve().parts[::-1], strict=False)
        return sum(1 for _ in itertools.takewhile(lambda pair: pair[0] == pair[1], pairs))

    namesakes = [each for each in namesakes if (each.page or 0) == (sample.page or 0)]
    best = max(map(agreement, namesakes), default=0)
    lines = [prediction for prediction in namesakes if agreement(prediction) == best]
    if len(lines) != 1:
        raise DotcountError(
            f"{file}: has {len(lines)} lines for {sample.image.name}; "
            "give one for each picture of the split, or choose another with --split"
        )
    return lines[0]


def _answers(
    sample: Sample, prediction: Prediction, known: set[str], shots: int
) -> Iterator[Answer]:
    """Points with the set's labels go to the query of each. Any others are all one kind."""
    queries, labels = queries_by_label(sample, shots), prediction.labels
    points, scores = prediction.points, prediction.scores
    if queries and labels is not None and set(labels) <= known:
        absent = sorted({*map(str, labels)} - {*sample.objects.labels})
        queries += every_query(replace(sample, countable=(*absent,), examples=None), shots)
        for query in queries:
            own = labels == query.label
            yield Answer(sample, query, points[own], None if scores is None else scores[own])
    else:
        query = queries[0] if len(queries) == 1 else query_for_everything(sample, shots)
        yield Answer(sample, query, points, scores)
