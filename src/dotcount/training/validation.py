"""Scoring a network that is in training, exactly as `evaluate` would."""

from dataclasses import dataclass, replace
from itertools import chain
from typing import Self

import torch.distributed

from dotcount.core.datasets import Radius, Sample
from dotcount.core.examples import Examples
from dotcount.counting.counter import Counter
from dotcount.evaluation.queries import queries_by_label, with_absent_labels
from dotcount.evaluation.radii import NoRadiusError
from dotcount.evaluation.scoring import Answer, Scores, ask, score
from dotcount.models.caapn.cascade import NearLoader
from dotcount.models.registry import Config
from dotcount.models.rescorer import Rescorer
from dotcount.nets.base import Network
from dotcount.nets.engine import TorchEngine

_FALLBACK_RADIUS = 8.0


@dataclass(frozen=True)
class Validation:
    """The pictures that a run is judged on."""

    sets: dict[str, list[Sample]]
    radius: Radius
    examples: Examples | None = None
    """What every query is shown, in place of boxes from its own picture."""

    @property
    def samples(self) -> list[Sample]:
        return [sample for samples in self.sets.values() for sample in samples]

    def overlaps(self, training: list[Sample]) -> bool:
        """Whether it judges by pictures that are trained on."""
        return not set(training).isdisjoint(self.samples)

    def by_examples(self, examples: Examples, training: dict[str, list[Sample]]) -> Self:
        """Judge by examples from `training`, on the labels that they show, if any are here."""
        shown = examples.labels
        sets = {
            name: [replace(s, countable=tuple(k for k in s.countable if k in shown)) for s in each]
            for name, each in self.sets.items()
        }
        if not any(queries_by_label(sample, 1) for each in sets.values() for sample in each):
            return self
        sets = {n: with_absent_labels(each, examples, training[n]) for n, each in sets.items()}
        return replace(self, sets=sets, examples=examples)

    def scores(
        self,
        config: Config,
        network: Network,
        defaults: Examples | None = None,
        rescorer: Rescorer | None = None,
        near: NearLoader | None = None,
    ) -> Scores:
        """Processes that train together share out the pictures, and each gets the whole score."""
        counter = Counter(config, TorchEngine(network), defaults, rescorer, near=near)
        samples = self.samples
        if torch.distributed.is_initialized():
            rank, processes = torch.distributed.get_rank(), torch.distributed.get_world_size()
            start, stop = (len(samples) * r // processes for r in (rank, rank + 1))
            shares: list[list[Answer]] = [[] for _ in range(processes)]
            own = list(ask(counter, samples[start:stop], saved=self.examples))
            torch.distributed.all_gather_object(shares, own)
            answers = list(chain.from_iterable(shares))
        else:
            answers = list(ask(counter, samples, saved=self.examples))
        try:
            return score(answers, self.radius)
        except NoRadiusError:
            return score(answers, _FALLBACK_RADIUS)
