"""Numbered views with their backbone features, kept on disk so that each is encoded once."""

import hashlib
import zipfile
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import torch
from PIL import Image
from torch import Tensor

from dotcount.core.datasets import Sample
from dotcount.core.errors import DotcountError
from dotcount.core.objects import Objects
from dotcount.io.files import atomically, fingerprint
from dotcount.models.sqlnet.config import SqlnetConfig
from dotcount.nets.backbones.base import FeatureExtractor
from dotcount.review.examples import boxed_objects, usable_labels
from dotcount.training.augment import log_uniform, vary_light, vary_look
from dotcount.training.precision import mixed_precision
from dotcount.training.scenes.compose import pasted_view, random_cast
from dotcount.training.scenes.tissue import Tissue
from dotcount.training.sources import Sources
from dotcount.training.sqlnet.tinting import Tint
from dotcount.training.sqlnet.views import Framing, View, photo_view

_TRIES = 50
_TISSUE_SHARE = 0.12
"""Of the made-up scenes."""
_ONE_PICTURE_SHARE = 0.4
"""Of twins. They stand for two tiles of one picture, and the others for two of a folder."""
_MOST_STRETCH = 3.3
_QUERY_SETTINGS = {
    "views",
    "examples",
    "box_jitter",
    "counter_example_share",
    "twin_share",
    "absent_share",
    "lumped_share",
    "careless_share",
}


@dataclass(frozen=True, eq=False)
class EncodedView:
    """A view, and the backbone's maps [rows, columns, C] if they are cached."""

    view: View
    maps: list[Tensor]


class ViewStore:
    """A run's views by number. Twins, 2k and 2k + 1, show the same kinds in different pictures."""

    def __init__(
        self,
        config: SqlnetConfig,
        sources: Sources,
        backbone: FeatureExtractor,
        seed: int,
        cache: Path,
    ) -> None:
        self._config, self._sources, self._backbone, self._seed = config, sources, backbone, seed
        self._labels = {s: usable_labels(boxed_objects(s), s.countable) for s in sources.samples}
        if not any(self._labels.values()):
            raise DotcountError(
                f"{', '.join(sources.sets)}: has no boxes to take examples from; "
                "use a set with boxes, or train a crowd model on dots"
            )
        recipe = (
            config.backbone,
            config.data.model_dump(exclude=_QUERY_SETTINGS),
            [_identity(sample) for sample in sources.samples],
            [fingerprint(path) for path in sources.cutouts],
            seed,
        )
        self._folder = cache / hashlib.sha256(repr(recipe).encode()).hexdigest()[:16]

    def __getitem__(self, index: int) -> EncodedView:
        if not self._config.data.views:
            return EncodedView(self.draw(index), [])
        path = self._folder / f"{index}.npz"
        if not zipfile.is_zipfile(path):  # Missing, or emptied by a power cut.
            self._save(self.draw(index), path)
        with np.load(path) as file:
            objects = Objects.of(file["points"], file["boxes"], file["labels"])
            view = View(Image.fromarray(file["pixels"]), objects, tuple(file["countable"].tolist()))
            maps = [torch.from_numpy(file[name]) for name in file.files if name.startswith("arr_")]
        return EncodedView(view, maps)

    def draw(self, index: int) -> View:
        """Make view number `index`. The first of two twins has at least one label to ask for."""
        pair, twin = divmod(index, 2)
        for attempt in range(_TRIES):
            shared = np.random.default_rng([self._seed, pair, attempt])
            own = np.random.default_rng([self._seed, pair, attempt, twin + 1])
            if view := self._try_view(bool(twin), shared, own):
                return view
        raise DotcountError("too few training pictures have boxes; leave out those that have none")

    def _try_view(
        self, second: bool, shared: np.random.Generator, own: np.random.Generator
    ) -> View | None:
        data, sources = self._config.data, self._sources
        side, apart = log_uniform(shared, *data.object_side), shared.random() > _ONE_PICTURE_SHARE
        zoom = data.zoom ** own.triangular(-1, 0, 1) if apart and second else 1.0
        anywhere = second and own.random() < data.ground_share
        if not (data.crop and sources.cutouts and shared.random() < data.pasted_share):
            framing = self._framing(side * zoom, anywhere, shared, own if apart else shared)
            is_tinted = data.tint_share and shared.random() < data.tint_share
            tint = Tint.random(shared) if is_tinted else None
            view = self._photo_view(framing, apart, shared, own)
            view = tint.split(view, own) if view and tint else view
        elif shared.random() < _TISSUE_SHARE:
            view = Tissue.random(shared).view(side * zoom, data.crop, own)
        else:
            cast = random_cast(sources, side, shared.random() < data.look_alike_share, shared)
            cast = [replace(kind, side=kind.side * zoom) for kind in cast]
            view = pasted_view(cast, sources, data.crop, own, own if apart else shared.spawn(1)[0])
        if not (view and (view.countable or anywhere)):
            return None
        image = vary_look(view.image, data, shared)
        return replace(view, image=vary_light(image, data.colour_jitter, own) if apart else image)

    def _framing(
        self, side: float, anywhere: bool, shared: np.random.Generator, pose: np.random.Generator
    ) -> Framing:
        """Twins are stretched alike, so that they show one kind."""
        data, stretch = self._config.data, 1.0
        degrees = 90.0 * int(pose.integers(1, 4)) * (pose.random() < data.turn_share)
        if data.slant_share and shared.random() < data.slant_share:
            stretch = _MOST_STRETCH ** shared.uniform(-1, 1)
            degrees = pose.uniform(0, 360)
        return Framing(side, degrees, data.flip and pose.random() < 0.5, stretch, anywhere)

    def _photo_view(
        self, framing: Framing, apart: bool, shared: np.random.Generator, own: np.random.Generator
    ) -> View | None:
        samples = self._sources.draw_set(shared)
        sample = samples[shared.integers(len(samples))]
        if not (labels := self._labels[sample]):
            return None
        label = labels[shared.integers(len(labels))]
        showing = [each for each in samples if label in self._labels[each]] if apart else [sample]
        return photo_view(showing[own.integers(len(showing))], label, framing, self._config, own)

    @torch.no_grad()
    def _save(self, view: View, path: Path) -> None:
        pixels = np.array(view.image)
        device = next(self._backbone.parameters()).device
        with mixed_precision(self._config.schedule, device):
            maps = self._backbone.eval()(torch.from_numpy(pixels[None]).to(device))
        with atomically(path) as scratch:
            np.savez(
                scratch,
                *(level[0].permute(1, 2, 0).half().numpy(force=True) for level in maps),
                pixels=pixels,
                countable=np.array(view.countable, dtype=str),
                points=view.objects.points,
                boxes=view.objects.boxes,
                labels=view.objects.labels,
            )


def _identity(sample: Sample) -> tuple[object, ...]:
    """Everything about a picture that its views depend on."""
    objects = boxed_objects(sample)
    arrays = objects.points, objects.boxes, objects.labels
    picture = fingerprint(sample.image), sample.page
    return picture, sample.countable, *(array.tobytes() for array in arrays)
