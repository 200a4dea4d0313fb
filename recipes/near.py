"""Train the near network of `crowd`, a CAAPN on a frozen DINOv2. The last step of crowd.py."""

import hashlib
import time
from collections.abc import Mapping, Sequence
from math import ceil
from pathlib import Path

import numpy as np
import torch
from descent import descend
from near_views import CROPS, NearViews
from torch import Tensor
from torch.nn.functional import dropout2d

from dotcount.core.geometry import Array
from dotcount.core.objects import Objects
from dotcount.core.runtime import Runtime
from dotcount.export.int8.calibration import int8_graphs
from dotcount.export.model import trace_graphs
from dotcount.io.datasets import read_dataset
from dotcount.io.files import fingerprint
from dotcount.models.caapn.config import CELL, CaapnConfig
from dotcount.models.folder import ModelFolder, with_backbone, write_model
from dotcount.models.hub import DINOV2_SMALL
from dotcount.models.loading import load_engine
from dotcount.models.manifest import WEIGHTS_FILE, Manifest, TrainingRecord
from dotcount.nets.build import new_network, pack_weights
from dotcount.nets.caapn.network import Caapn
from dotcount.training.caapn.locating_loss import head_slack
from dotcount.training.caapn.task import CaapnTask, CrowdBatch
from dotcount.training.data import content_hash, gather
from dotcount.training.presets import load_preset, with_settings

SETS = {"part_A": 1.2, "part_B": 1.8, "people": 3.6, "hard_hats": 1.8}
"""How often each is drawn."""
SETTINGS = {
    "backbone.name": DINOV2_SMALL,
    "backbone.blocks": [4, 8, 12],
    "backbone.frozen_stride": 14,
    "network.width": 96,
    "network.residual_blocks": 1,
    "network.anchors": [1, 4],
    "network.strides": [16, 16],
    "network.count_stride": 16,
    "network.count_detail": 2,
    "network.anchor_positions": "even",
    "counting.tile_cells": 48,
    "counting.margin_cells": 4,
    "counting.min_score": 0.25,
    "counting.merge_radius": 0.3,
    "counting.support": 0.0,
    "counting.sure_score": 0.0,
    "counting.widest_spacing": 48.0,
    "data.set_weights": [*SETS.values()],
    "data.scale": [0.45, 1.7],
    "data.head_sides": [10, 200],
    "data.background_share": 0.18,
    "data.camera_share": 0.35,
    "data.turn_share": 0.08,
    "data.grey_share": 0.08,
    "loss.balance": 0.8,
    "loss.least_density": 0.008,
    "loss.background": 6.0,
    "loss.cascade": 0.0,
    "loss.rounding": 0.0,
    "loss.poisson_sigma": 3.0,
    "loss.classification": 9.0,
    "loss.distance": 4.0,
    "loss.match_distance": 3.0,
    "loss.focal_alpha": 0.5,
    "loss.head_side": 20,
    "schedule.optimizer": "soap",
    "schedule.learning_rate": 3e-3,
}
"""Changes to the `crowd` preset."""
VIEWS, EPOCHS, _SETTLING_EPOCHS = 6000, 4, 0.5
_SEED = 0
_DROPOUT = 0.1


def fit(task: CaapnTask, views: NearViews, number: int, epochs: float, rate: float) -> int:
    """Train on the first `number` of the views. Returns the number of steps."""
    rng, network, config = np.random.default_rng(_SEED), task.network, task.config
    size = config.schedule.batch_size
    batches = [batch.tolist() for _ in range(ceil(epochs)) for batch in _batches(number, size, rng)]
    batches = batches[: round(len(batches) * epochs / ceil(epochs))]

    def loss(numbers: Sequence[int]) -> Tensor:
        batch = [views[each] for each in numbers]
        features = torch.stack([view.features for view in batch])
        features = features.to(torch.float32, memory_format=torch.channels_last)
        heads = [Objects.of(view.points, view.boxes) for view in batch]
        truth = CrowdBatch(
            features,
            [each.points for each in heads],
            [index for index, view in enumerate(batch) if view.is_background],
            [head_slack(each, config.loss.head_side) for each in heads],
        )
        output = network.locate({CELL: dropout2d(features, _DROPOUT, network.training)})
        return torch.stack([*task.losses_of(output, truth).terms.values()]).sum()

    descend(network, batches, loss, rate)
    return len(batches)


def _batches(views: int, size: int, rng: np.random.Generator) -> list[Array]:
    """In a random order. The views of a batch have one side."""
    alike = (rng.permutation(range(first, views, len(CROPS))) for first in range(len(CROPS)))
    batches = [part for each in alike for part in np.array_split(each, max(1, len(each) // size))]
    return [batches[index] for index in rng.permutation(len(batches))]


def train_near(
    sets: Mapping[str, Path], backgrounds: Sequence[Path], out: Path, views: int = VIEWS
) -> None:
    """Write a model folder. The views are kept beside it, and take about a megabyte each."""
    config = with_settings(load_preset("crowd"), SETTINGS)
    assert isinstance(config, CaapnConfig)
    datasets = [read_dataset(sets[name]) for name in SETS]
    sources, validation = gather(config, datasets, None, backgrounds, None)
    origin = hashlib.sha256(repr((content_hash(sources, validation), config.data)).encode())
    encoder = load_engine(ModelFolder.find("objects"), Runtime("cpu"))
    store = NearViews(config, sources, encoder, out.with_suffix(".views") / origin.hexdigest()[:16])

    torch.manual_seed(_SEED)
    torch.set_flush_denormal(True)
    network, start = new_network(config), time.monotonic()
    assert isinstance(network, Caapn)
    task, rate = CaapnTask(network.train(), config, sources, _SEED), config.schedule.learning_rate
    steps = fit(task, store, views, EPOCHS, rate)
    network.eval()  # It ends as it will count, with stored statistics and no dropout.
    steps += fit(task, store, views, _SETTLING_EPOCHS, rate / 10)
    record = TrainingRecord(
        data={name: len(samples) for name, samples in sources.sets.items()},
        pictures=" ".join(fingerprint(sample.image) for sample in sources.samples),
        seed=_SEED,
        steps=steps,
        minutes=round((time.monotonic() - start) / 60, 1),
        kept_step=steps,
    )
    own = {WEIGHTS_FILE: pack_weights(network, config)}
    tensors = with_backbone(config, own)
    own = own | trace_graphs(config, tensors)
    own |= int8_graphs(config, tensors | own, sources.samples)
    write_model(out, Manifest(config=config, training=[record]), own)
