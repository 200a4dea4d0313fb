"""Teach the verifier of a trained `objects` model. It is the last step of objects.py."""

import hashlib
import time
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np
import torch
from descent import descend
from lineups import NOBODY, VIEWS, Lesson, gather_lessons
from torch import Tensor
from torch.nn.functional import binary_cross_entropy_with_logits

from dotcount.core.runtime import Runtime
from dotcount.export.int8.calibration import int8_graphs
from dotcount.export.model import trace_graphs
from dotcount.io.datasets import read_dataset
from dotcount.io.files import fingerprint
from dotcount.models.folder import ModelFolder, write_model
from dotcount.models.loading import load_engine
from dotcount.models.manifest import WEIGHTS_FILE, Manifest, TrainingRecord
from dotcount.models.sqlnet.config import SqlnetConfig
from dotcount.models.sqlnet.lineup import PEERS
from dotcount.nets.build import pack_weights, saved_network
from dotcount.nets.sqlnet.comparison import Comparison, Widths
from dotcount.nets.sqlnet.network import Sqlnet
from dotcount.nets.sqlnet.verifier import Judge, Verifier
from dotcount.training.data import gather
from dotcount.training.presets import load_preset, with_settings

EPOCHS = 2
"""More fit the training kinds better, and the validation sets worse."""
_SEED = 2
"""The better of two on the validation sets."""
_RATE = 3e-3
_BATCH_ROWS = 700
_LOGIT_NOISE = 1.5
"""Shifts all of a lineup's logits, since the head is surer of these kinds than of new ones."""
_LEAN = 0.6
"""Added to every logit at the end. Without it, the validation sets are undercounted."""


def joined(lessons: Sequence[Lesson]) -> tuple[Comparison, Tensor]:
    """Several lessons as one comparison, and its owners. No candidate sees another lesson's."""
    rows = [len(lesson.owners) for lesson in lessons]
    starts, firsts = np.cumsum([0, *rows]), np.cumsum([0, *(each.objects for each in lessons)])
    facts, *relations = zip(*(lesson.seen for lesson in lessons), strict=True)
    parts = [torch.cat(facts).float()]
    for tensors in relations:
        most, holds_rows = max(t.shape[1] for t in tensors), not tensors[0].is_floating_point()
        if holds_rows:
            parts.append(torch.arange(starts[-1])[:, None].repeat(1, most))
        else:
            parts.append(torch.zeros(starts[-1], most, tensors[0].shape[2]))
        for start, tensor in zip(starts, tensors, strict=False):
            values = tensor.long() + start if holds_rows else tensor
            parts[-1][start : start + len(tensor), : tensor.shape[1]] = values
    owners = (
        torch.where(lesson.owners == NOBODY, NOBODY, lesson.owners + first)
        for lesson, first in zip(lessons, firsts, strict=False)
    )
    return Comparison(*parts), torch.cat([*owners])


def targets(logits: Tensor, owners: Tensor) -> Tensor:
    """An object's candidates share one unit by their odds, so that one of them comes to win."""
    odds = logits.detach().clamp(-20, 20).exp()
    totals = torch.bincount(owners - NOBODY, odds)
    return torch.where(owners == NOBODY, 0, odds / totals[owners - NOBODY])


def fit(judge: Judge, lessons: Sequence[Lesson], epochs: int) -> int:
    """Returns the number of steps."""
    rng = np.random.default_rng(_SEED)
    batches = [batch for _ in range(epochs) for batch in _batches(lessons, rng)]

    def loss(batch: list[Lesson]) -> Tensor:
        seen, owners = joined(batch)
        rows = torch.tensor([len(lesson.owners) for lesson in batch])
        seen.facts[:, :2] += _LOGIT_NOISE * torch.randn(len(batch), 1).repeat_interleave(rows, 0)
        # A mistake matters more among few objects, though not quite in proportion.
        weights = torch.tensor([(lesson.objects + 8) ** -0.75 / 40 for lesson in batch])
        logits = judge(seen)
        return binary_cross_entropy_with_logits(
            logits, targets(logits, owners), weights.repeat_interleave(rows), reduction="sum"
        )

    descend(judge.requires_grad_(), batches, loss, _RATE)
    judge.correction.bias.data += _LEAN
    return len(batches)


def _batches(lessons: Sequence[Lesson], rng: np.random.Generator) -> Iterator[list[Lesson]]:
    """In a random order. Lessons with as many peers go together, which spares padding."""
    batches: list[list[Lesson]] = []
    for part in np.array_split(rng.permutation(len(lessons)), max(1, len(lessons) // 100)):
        rows = _BATCH_ROWS
        for index in sorted(part, key=lambda index: min(len(lessons[index].owners), PEERS)):
            if rows >= _BATCH_ROWS:
                batches.append([])
                rows = 0
            batches[-1].append(lessons[index])
            rows += len(lessons[index].owners) + 8
    return (batches[index] for index in rng.permutation(len(batches)))


def add_verifier(
    model: Path | str, sets: Sequence[Path], cutouts: Path, out: Path, pairs: int
) -> None:
    """Write a copy of `model` with a verifier that learns from so many pairs of views.

    Its lessons are kept beside `out`.
    """
    source, preset = ModelFolder.find(model), load_preset("objects")
    assert isinstance(preset, SqlnetConfig)
    settings = {"network.verifier_width": preset.network.verifier_width, "counting.verify": True}
    config, files = with_settings(source.manifest.config, settings), source.read_files()
    network = saved_network(config, files, grow=True)
    assert isinstance(config, SqlnetConfig)
    assert isinstance(network, Sqlnet)
    sources, _ = gather(config, [*map(read_dataset, sets)], None, [], cutouts)
    engine = load_engine(source, Runtime("cpu"))
    pictures = " ".join(fingerprint(sample.image) for sample in sources.samples)
    origin = hashlib.sha256(repr((source.manifest.sha256, pictures, VIEWS)).encode()).hexdigest()
    folder = out.with_suffix(".lessons") / origin[:16]
    narrow, wide = gather_lessons(config, network, engine, sources, folder, pairs)

    torch.set_flush_denormal(True)
    channels, width = network.encoder.channels, config.network.verifier_width
    network.verifier, start, steps = Verifier(channels, width), time.monotonic(), 0
    for name, lessons in {"strict": narrow, "lenient": narrow + wide}.items():
        torch.manual_seed(_SEED)
        setattr(network.verifier, name, judge := Judge(Widths.of(len(channels)), width))
        steps += fit(judge, lessons, EPOCHS)
    record = TrainingRecord(
        data={name: len(samples) for name, samples in sources.sets.items()},
        pictures=pictures,
        seed=_SEED,
        steps=steps,
        minutes=round((time.monotonic() - start) / 60, 1),
        kept_step=steps,
    )
    own = {WEIGHTS_FILE: pack_weights(network, config)}
    own |= trace_graphs(config, files | own)
    own |= int8_graphs(config, files | own, sources.samples)
    write_model(out, Manifest(config=config, training=[*source.manifest.training, record]), own)
