"""Scoring a counter, or anything else that gives points, against labelled pictures."""

from collections.abc import Iterable, Iterator
from dataclasses import asdict, dataclass
from typing import Any

from dotcount.core.annotations import Sample
from dotcount.core.errors import DotcountError, UsageError
from dotcount.core.geometry import Array
from dotcount.inference.counter import Counter
from dotcount.metrics.counting import count_errors
from dotcount.metrics.localization import Localization, true_positives
from dotcount.workflows.queries import Query, queries_by_label, query_for_everything

DEFAULT_EXAMPLES = 3
EXAMPLES_RADIUS = "half the examples' mean diagonal"


@dataclass(frozen=True, eq=False)
class Answer:
    """The points that were predicted for a query."""

    sample: Sample
    query: Query
    points: Array


@dataclass(frozen=True)
class Scores:
    """How well a set was counted. Precision, recall and F1 are in percent, pooled over queries."""

    images: int
    queries: int
    mae: float
    rmse: float
    bias: float
    """The mean signed error. Below zero is an undercount."""
    precision: float
    recall: float
    f1: float
    radius: float
    """In pixels. Where each query has its own, their mean."""
    radius_rule: str

    def to_dict(self) -> dict[str, Any]:
        """The fields of `evaluate --json`."""
        return {k: round(v, 4) if isinstance(v, float) else v for k, v in asdict(self).items()}


def ask(
    counter: Counter, samples: Iterable[Sample], examples: int = DEFAULT_EXAMPLES
) -> Iterator[Answer]:
    """Put each picture's queries to a counter, exactly as `count` would."""
    for sample in samples:
        scene = counter.encode(sample.image)
        if not counter.takes_examples:
            yield Answer(sample, query_for_everything(sample, examples), scene.count().points)
            continue
        for query in queries_by_label(sample, examples):
            try:
                yield Answer(sample, query, scene.count(query.examples).points)
            except DotcountError as error:
                raise DotcountError(f"{sample.image}: {error}") from error


def score(answers: Iterable[Answer], radius: float | None) -> Scores:
    """Pool the answers. Without a `radius`, each query's examples give one."""
    answers = list(answers)
    if not answers:
        raise UsageError(
            "these pictures have no boxes to take examples from; "
            "use a set with boxes, or --model crowd for a set of heads"
        )
    radii = [radius or answer.query.radius for answer in answers]
    known = [value for value in radii if value]
    if not known:
        raise UsageError("these pictures have no boxes to give a matching radius; set --sigma")
    mean_radius = sum(known) / len(known)
    matched = sum(
        true_positives(answer.points, answer.query.points, own or mean_radius)
        for answer, own in zip(answers, radii, strict=True)
    )
    predicted = [len(answer.points) for answer in answers]
    true = [len(answer.query.points) for answer in answers]
    return Scores(
        images=len({answer.sample for answer in answers}),
        queries=len(answers),
        **asdict(count_errors(predicted, true)),
        **asdict(Localization.from_totals(matched, sum(predicted), sum(true))),
        radius=mean_radius,
        radius_rule="fixed" if radius else EXAMPLES_RADIUS,
    )
