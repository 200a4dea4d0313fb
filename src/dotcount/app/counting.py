"""Asking a model for a picture's proposals."""

import threading
from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

import numpy as np

from dotcount.app.pictures import Pictures
from dotcount.app.state import WIDEST_SENSITIVITY
from dotcount.core.config import CaapnConfig, SqlnetConfig
from dotcount.core.errors import DotcountError
from dotcount.core.examples import Examples
from dotcount.core.geometry import Array, Size
from dotcount.core.manifest import MANIFEST_FILE, Manifest
from dotcount.core.result import Result
from dotcount.core.saved_examples import NEUTRAL_SENSITIVITY
from dotcount.inference.counter import Counter, Scene
from dotcount.inference.crowd import LEEWAY
from dotcount.inference.loading import load_counter
from dotcount.inference.merging import threshold
from dotcount.inference.model_folder import SHIPPED, ModelFolder
from dotcount.inference.scales import choose_scale

OUTPUT = "dotcount-output"
"""The folder for exports and fine-tuned models."""
_SAME_SCALE = 1.5


@dataclass(frozen=True, eq=False)
class Found:
    """A result at the widest sensitivity, and the sensitivity that each of its points needs."""

    result: Result
    needs: Array


class Models:
    """The model in use, and the encoding of the picture that is being worked on."""

    def __init__(self, pictures: Pictures) -> None:
        self._pictures, self._loading = pictures, threading.Lock()
        self._kept_scene = lru_cache(1)(self._scene)
        self.folder = lru_cache(None)(self._folder)

    def names(self) -> list[str]:
        """The shipped models, and then those that were fine-tuned on this folder."""
        folder = self._pictures.folder
        tuned = [path.parent for path in (folder / OUTPUT).glob(f"model*/{MANIFEST_FILE}")]
        tuned.sort(key=lambda path: (len(path.name), path.name))
        return [*SHIPPED, *(path.relative_to(folder).as_posix() for path in tuned)]

    def forget(self) -> None:
        """A new model may have the name of one that was deleted."""
        for cache in (self.folder, self._kept_scene, _counter):
            cache.cache_clear()

    def takes_examples(self, model: str) -> bool:
        manifest = self.manifest(model)
        return not (manifest and isinstance(manifest.config, CaapnConfig))

    def needs_examples(self, model: str) -> bool:
        manifest = self.manifest(model)
        return self.takes_examples(model) and not (manifest and manifest.examples)

    def manifest(self, model: str) -> Manifest | None:
        """None for a model that has gone, which must not stop work by hand. Counting says why."""
        with suppress(DotcountError):
            return self.folder(model).manifest
        return None

    def counter(self, model: str) -> Counter:
        with self._loading:
            return _counter(self.folder(model).path)

    def find(self, model: str, name: str, examples: Examples, keep: bool) -> Found:
        """`keep` holds the encoding for the next box. A batch would only displace it."""
        original, config = self._pictures.original(name), self.folder(model).manifest.config
        scene = (self._kept_scene if keep else self._scene)(model, name, original.fingerprint)
        if isinstance(config, CaapnConfig):
            result, usual = scene.count(sensitivity=WIDEST_SENSITIVITY), len(scene.count())
            shares = (np.arange(len(result)) + 0.5) / max(usual, 0.25)
            needs = NEUTRAL_SENSITIVITY + np.log(shares) / np.log(LEEWAY)
            return Found(result, needs.clip(0, 1))
        scale = _steady_scale(examples, original.size, config)
        result = scene.count(**examples.as_arguments(), scale=scale, sensitivity=WIDEST_SENSITIVITY)
        # The least score is a function of the sensitivity that is its own inverse.
        needs = [threshold(config.counting.threshold, score) for score in result.scores.tolist()]
        return Found(result, np.array(needs))

    def _folder(self, model: str) -> ModelFolder:
        return ModelFolder.find(model if model in SHIPPED else self._pictures.folder / model)

    def _scene(self, model: str, name: str, _fingerprint: str) -> Scene:
        return self.counter(model).encode(self._pictures.read(name))


@lru_cache(2)
def _counter(path: Path) -> Counter:
    return load_counter(ModelFolder.find(path))


def _steady_scale(examples: Examples, size: Size, config: SqlnetConfig) -> float | None:
    """The first box's scale, while it suits the rest, so that a further box needs no encoding."""
    first = examples.boxes[examples.labels != ""][:1]
    if not len(first) or set(examples.sought) - set(examples.labels.tolist()):
        return None
    scale = choose_scale(first, size, config.counting)
    wanted = (choose_scale(examples.boxes_of(n), size, config.counting) for n in examples.sought)
    return scale if all(1 / _SAME_SCALE < each / scale < _SAME_SCALE for each in wanted) else None
