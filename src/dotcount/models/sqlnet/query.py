"""One label's question to one picture at one scale."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from scipy.special import expit

from dotcount.core.geometry import (
    Array,
    boxes_around,
    cell_corners,
    clip_boxes,
    contains,
    even_ranks,
    sizes,
    weighted_ranks,
)
from dotcount.core.objects import Objects
from dotcount.models.engines import Engine
from dotcount.models.nms import merge
from dotcount.models.sqlnet.encoding import EncodedExample, Section, head_inputs
from dotcount.models.sqlnet.lineup import Lineup
from dotcount.models.tiling import Maps

WORTH_VERIFYING = 0.02
_MOST_VERIFIED, _MOST_OF_A_SIGN = 6000, 32
"""The verifier's memory grows with its candidates times its examples."""
_NEGLIGIBLE_SCORE = 0.01
_LEAST_EXAMPLE_SCORE = 0.3
_HEAD_SHARE = 0.2
"""Of a verified score, so that a high sensitivity or a correction can bring a look-alike back."""


@dataclass(frozen=True, eq=False)
class LabelQuery:
    """What the network is shown. Whatever is not `wanted` is a counter-example."""

    engine: Engine
    shown: list[EncodedExample]
    wanted: Array

    def run(self, section: Section) -> Maps:
        """The head's outputs."""
        return self.engine.run(
            "head",
            **head_inputs(section.maps),
            examples=np.stack([example.pooled for example in self.shown]),
            sizes=self._sizes,
            signs=self._signs,
        )

    def answer(self, section: Section) -> Objects:
        """The `candidates`, with the verifier's say in their scores if the model has one."""
        found, counting = self.candidates(section), section.config.counting
        rows = found.scores > WORTH_VERIFYING
        rows[np.argsort(-found.scores)[_MOST_VERIFIED:]] = False
        # It goes by what is usual among them, so of false ones alone it would pass the best.
        if not (counting.verify and (found.scores[rows] > counting.threshold).any()):
            return found
        lineup, scores = self.lineup(found[rows], section), found.scores.copy()
        verified = expit(self.engine.run("verifier", **lineup._asdict())["logits"])
        scores[rows] = _HEAD_SHARE * scores[rows] + (1 - _HEAD_SHARE) * verified
        return replace(found, scores=scores)

    def candidates(self, section: Section) -> Objects:
        """Doubtful ones too, and those in the margins, in the picture's own pixels."""
        picture, maps = section.picture, self.run(section)
        scores = expit(maps["logits"])
        corners = cell_corners(len(scores), scores.shape[1], picture.stride)
        points, some = maps["offsets"] + corners[:, :, None], scores > _NEGLIGIBLE_SCORE
        found = Objects.around(points[some], np.maximum(maps["extents"][some], 1), scores[some])
        found = merge(found.with_data(peak=found.scores), section.config.counting.merge_radius)
        points = picture.to_original(found.points + picture.origin(section.cells))
        boxes = boxes_around(points, found.extents / picture.factors)
        return replace(found, points=points, boxes=boxes)

    def with_found_examples(self, found: Objects, drawn: Array, section: Section) -> Self:
        """Add candidates that show whole and are not among the boxes that were `drawn`.

        The surest only repeat what was shown, and a false one would find more of its own kind. So
        they are spread over the ranks, thinly among the doubtful, and an answer of zero stands.
        """
        counting, size = section.config.counting, section.picture.image.size
        number = counting.found_examples if (found.scores > counting.threshold).any() else 0
        found = found.surest_first()
        whole = (np.abs(clip_boxes(found.boxes, size) - found.boxes) <= 1).all(axis=1)
        is_new = ~contains(drawn, found.points).any(axis=0)
        found = found[whole & is_new & (found.scores > _LEAST_EXAMPLE_SCORE)]
        boxes = found.boxes[weighted_ranks(found.scores**2, number)]
        if not (added := [section.example(box) for box in boxes]):
            return self
        wanted = np.append(self.wanted, [True] * len(added))
        return replace(self, shown=self.shown + added, wanted=wanted)

    def lineup(self, found: Objects, section: Section) -> Lineup:
        """The verifier's inputs, for one or more `candidates`."""
        factors = section.picture.factors
        showing = sizes(clip_boxes(found.boxes, section.picture.image.size)) / found.extents
        places = [found.points * factors, found.extents * factors, showing.prod(axis=1)]
        by_sign = (np.flatnonzero(self.wanted == sign) for sign in (True, False))
        rows = np.concatenate([each[even_ranks(len(each), _MOST_OF_A_SIGN)] for each in by_sign])
        descriptors = np.stack([self.shown[row].descriptor for row in rows])
        return Lineup.of(
            (descriptors, self._sizes[rows], self._signs[rows]),
            section.descriptors(found.boxes),
            np.column_stack(places),
            np.column_stack([found.scores, found.data["peak"]]),
        )

    @property
    def _sizes(self) -> Array:
        return np.stack([example.size for example in self.shown]).astype(np.float32)

    @property
    def _signs(self) -> Array:
        return np.where(self.wanted, 1, -1).astype(np.float32)
