"""Counting with SQLNet: scale the picture to the examples, encode it once, query it by label."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from dotcount.core.examples import Examples
from dotcount.core.geometry import boxes_around, clip_boxes, sides
from dotcount.core.result import Result
from dotcount.inference.doubts import blank_examples, blur, small_objects
from dotcount.inference.encoding import EncodedPicture, FewShotModel, head_inputs
from dotcount.inference.merging import Detections, candidates, find_leaders, threshold
from dotcount.inference.scales import choose_scale, crop_scale, scales_to_retry
from dotcount.inference.sharpness import is_blank
from dotcount.inference.tiling import Maps, Tile, TiledPicture
from dotcount.io.images import Raster

_SAME_OBJECT = 0.3
"""Detections of two labels coincide within this share of their size."""


class FewShotFinder:
    """Finds whatever it is shown in one picture, and keeps its encoded tiles."""

    def __init__(self, image: Raster, model: FewShotModel) -> None:
        self._size, self._model, self._counting = image.size, model, model.config.counting
        self._image = image
        self._encoded = EncodedPicture(image, model.config, model.engine)

    def find(self, examples: Examples, scale: float | None, sensitivity: float) -> Result:
        examples = examples.within(self._size)
        # A box on bare ground would match all the ground. As a counter-example it does no harm.
        blank = np.array([is_blank(self._image, box) for box in examples.boxes], dtype=bool)
        blank &= np.isin(examples.labels, examples.sought)
        usable = examples[~blank]
        least = threshold(self._counting.threshold, sensitivity)
        each = [self._candidates(usable, label, scale) for label in usable.sought]
        each = [found[found.scores > least] for found in each]
        found = Detections.concatenate(each)
        labels = np.repeat(np.array(usable.sought, dtype=str), [len(d.scores) for d in each])
        order = np.argsort(-found.scores, kind="stable")
        if len(each) > 1 and len(order):
            order = order[labels[find_leaders(found, _SAME_OBJECT)[order]] == labels[order]]
        found = found[order]
        boxes = clip_boxes(boxes_around(found.points, found.extents), self._size)
        side = np.median(sides(boxes if len(boxes) else examples.boxes_of(examples.sought[0])))
        warnings = (
            *blank_examples(examples.labels[blank]),
            *small_objects(usable, self._counting),
            *blur(self._image, found.points, side),
        )
        return Result(
            found.points, found.scores, boxes, labels[order], *self._size, examples.sought, warnings
        )

    def maps(
        self, examples: Examples, label: str, scale: float | None
    ) -> tuple[TiledPicture, Maps]:
        """The picture as the network sees it, and the head's stitched outputs for one label."""
        picture, run = self._query(examples, label, scale)
        return picture, picture.stitch(run)

    def _query(
        self, examples: Examples, label: str, scale: float | None
    ) -> tuple[TiledPicture, Callable[[Tile], Maps]]:
        """Every example of another label serves as a counter-example."""
        examples = examples.within(self._size)
        usual = self._usual_scale(examples, label)
        picture = self._encoded.at_scale(scale or usual, full_tiles=True)
        shown = [self._encoded.example(picture, box) for box in examples.boxes]
        for crop in examples.saved.crops:
            shown.append(self._model.example(crop, crop_scale(crop, usual, self._counting)))
        pooled, sizes = zip(*shown, strict=True)
        query = {
            "examples": np.stack(pooled),
            "sizes": np.stack(sizes).astype(np.float32),
            "signs": np.where(examples.all_labels == label, 1, -1).astype(np.float32),
        }
        return picture, lambda tile: self._model.engine.run(
            "head", **head_inputs(self._encoded.features(picture, tile)), **query
        )

    def _usual_scale(self, examples: Examples, label: str) -> float:
        return choose_scale(examples.boxes_of(label), self._size, self._counting)

    def _candidates(self, examples: Examples, label: str, scale: float | None) -> Detections:
        first = self._at_scale(examples, label, scale)
        if scale or self._counting.height or label in examples.labels:
            return first
        seen = np.sqrt(first.extents[first.scores > self._counting.threshold].prod(axis=1))
        saved = sides(examples.boxes_of(label))
        others = scales_to_retry(self._usual_scale(examples, label), seen, saved)
        return max([first, *(self._at_scale(examples, label, s) for s in others)], key=_sureness)

    def _at_scale(self, examples: Examples, label: str, scale: float | None) -> Detections:
        picture, run = self._query(examples, label, scale)
        parts = []
        for section, maps in picture.sections(run):
            found = candidates(maps, picture.stride, self._counting.merge_radius)
            found = replace(found, points=found.points + picture.origin(section))
            parts.append(found[picture.owns(section, found.points)])
        found = Detections.concatenate(parts)
        return Detections(
            picture.to_original(found.points), found.extents / picture.factors, found.scores
        )


def _sureness(found: Detections) -> float:
    """Near 1 where the scores are all near 0 or 1."""
    return float(np.square(found.scores).sum() / (found.scores.sum() + 1))
