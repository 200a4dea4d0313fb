"""One label's question to one picture at one scale, and the ways to improve its answer."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from dotcount.core.geometry import Array, boxes_around, clip_boxes, contains
from dotcount.inference.encoding import (
    CACHED_TILES,
    EncodedPicture,
    Example,
    FewShotModel,
    head_inputs,
)
from dotcount.inference.look_alikes import look_alikes
from dotcount.inference.merging import Detections, candidates
from dotcount.inference.tiling import Maps, Tile, TiledPicture
from dotcount.inference.traits import Traits

_LOOK_ALIKE_SHARE = 0.25
"""Of its score, which a look-alike keeps so that a high sensitivity can bring it back."""
_LEAST_EXAMPLE_SCORE = 0.3


@dataclass(frozen=True, eq=False)
class LabelQuery:
    """What the head is shown. Whatever is not `wanted` is a counter-example."""

    model: FewShotModel
    encoded: EncodedPicture
    picture: TiledPicture
    shown: list[Example]
    wanted: Array

    @property
    def is_kept(self) -> bool:
        """Whether the picture's features stay in memory, so that a second look is cheap."""
        return len(self.picture.tiles) <= CACHED_TILES

    def run(self, tile: Tile) -> Maps:
        """The head's outputs."""
        return self.model.engine.run(
            "head",
            **head_inputs(self.encoded.features(self.picture, tile)),
            examples=np.stack([example.pooled for example in self.shown]),
            sizes=np.stack([example.size for example in self.shown]).astype(np.float32),
            signs=np.where(self.wanted, 1, -1).astype(np.float32),
        )

    def answer(self) -> Detections:
        """Doubtful detections too, in the picture's own pixels."""
        picture, parts = self.picture, []
        for section, maps in picture.sections(self.run):
            found = candidates(maps, picture.stride, self.model.config.counting.merge_radius)
            found = replace(found, points=found.points + picture.origin(section))
            parts.append(found[picture.owns(section, found.points)])
        found = Detections.concatenate(parts)
        return Detections(
            picture.to_original(found.points), found.extents / picture.factors, found.scores
        )

    def doubting_look_alikes(self, found: Detections) -> Detections:
        """Lower the scores of the detections that form a kind of their own."""
        counting = self.model.config.counting
        sure = found.scores > counting.threshold
        if not (counting.kind_channels and self.is_kept and sure.any()):
            return found
        traits = self.encoded.traits(self.picture, boxes_around(found.points, found.extents))
        examples = Traits.concatenate([shown.traits for shown in self.shown]).take(self.wanted)
        others = look_alikes(traits, found.scores, sure, examples)
        return replace(found, scores=found.scores * np.where(others, _LOOK_ALIKE_SHARE, 1))

    def with_found_examples(self, found: Detections, drawn: Array) -> Self:
        """Add detections that show whole and are not among the boxes that were `drawn`.

        They are spread over the ranks, because the surest only repeat what was shown.
        """
        counting = self.model.config.counting
        # A false detection would find more of its own kind, so an answer of zero stands.
        has_any = (found.scores > counting.threshold).any()
        number = counting.found_examples if has_any and self.is_kept else 0
        found = found[np.argsort(-found.scores, kind="stable")]
        boxes = boxes_around(found.points, found.extents)
        whole = (np.abs(clip_boxes(boxes, self.picture.image.size) - boxes) <= 1).all(axis=1)
        is_new = ~contains(drawn, found.points).any(axis=0)
        boxes = boxes[whole & is_new & (found.scores > _LEAST_EXAMPLE_SCORE)]
        if not (number := min(number, len(boxes))):
            return self
        ranks = ((np.arange(number) + 0.5) * len(boxes) / number).astype(int)
        added = [self.encoded.example(self.picture, box) for box in boxes[ranks]]
        return replace(
            self, shown=self.shown + added, wanted=np.append(self.wanted, [True] * number)
        )
