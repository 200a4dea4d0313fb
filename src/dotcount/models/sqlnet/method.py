"""Counting with SQLNet: scale the picture to the examples, encode it once, query it by label."""

from dataclasses import replace
from functools import lru_cache, partial

import numpy as np
from scipy.special import expit, logit

from dotcount.core.examples import MOST_CROPS
from dotcount.core.geometry import Array, clip_boxes, sides
from dotcount.core.objects import Objects
from dotcount.core.prompt import Prompt
from dotcount.core.proposals import Proposals
from dotcount.core.warnings import CountWarning, Warnings
from dotcount.io.crops import open_crop
from dotcount.io.images import Raster
from dotcount.models.engines import Engine
from dotcount.models.method import TileCache
from dotcount.models.nms import nms
from dotcount.models.sharpness import blur, is_blank
from dotcount.models.sqlnet.config import SqlnetConfig
from dotcount.models.sqlnet.encoding import EncodedPicture, encode_crop
from dotcount.models.sqlnet.query import LabelQuery
from dotcount.models.sqlnet.scales import MAX_ENLARGEMENT, choose_scale, crop_scale, scales_to_retry
from dotcount.models.tiling import Maps, TiledPicture, join

_SAME_OBJECT = 0.3
"""Candidates of two labels coincide within this share of their size."""
_ENOUGH_BOXES = 2
_LEAST_RETRY_SCORE = 0.6
"""Another scale needs a candidate this sure, or each would be a new chance of a false one."""
_CLOSER_FAVOUR = 1.1
"""What is too small goes unseen, and leaves the rest of an answer as sure as ever."""


class SqlnetMethod:
    """A `Method` that finds whatever it is shown. It keeps the features of the crops it meets."""

    def __init__(self, config: SqlnetConfig, engine: Engine) -> None:
        self._config, self._engine, self._counting = config, engine, config.counting
        self._encode_crop = lru_cache(MOST_CROPS)(partial(encode_crop, config, engine))
        self._is_blank_crop = lru_cache(MOST_CROPS)(lambda crop: is_blank(*open_crop(crop)))

    def propose(self, image: Raster, prompt: Prompt, cache: TileCache) -> Proposals:
        if not self._config.marks_points:
            estimate = float(self.maps(image, prompt, prompt.sought[0])[1]["counts"].sum())
            nothing = Objects.concatenate([]).with_data(needs=np.empty(0))
            return Proposals(nothing, image.size, prompt.sought, False, estimate=estimate)
        usable, warnings = self._without_blanks(image, prompt)
        found = Objects.concatenate(
            [self._find(image, usable, name, cache) for name in usable.sought]
        )
        if len(usable.sought) > 1 and len(found):
            found = found[found.labels[nms(found, _SAME_OBJECT)] == found.labels]
        found = replace(found, boxes=clip_boxes(found.boxes, image.size)).surest_first()
        sure = found[found.scores > self._counting.threshold]
        side = np.median(sides(sure.boxes if len(sure) else prompt.boxes_of(prompt.sought[0])))
        warnings += self._too_small(usable) + blur(image, sure.points, side)
        # The sensitivity multiplies each candidate's odds by its own.
        needs = expit(logit(self._counting.threshold) - logit(found.scores))
        return Proposals(found.with_data(needs=needs), image.size, prompt.sought, True, warnings)

    def describe(self, image: Raster, candidates: Objects, cache: TileCache) -> list[Array]:
        scales, rows, traits = candidates.data["scale"], [], []
        for scale in np.unique(scales).tolist():
            for section in self._encoded(image, scale, cache).sections():
                rows.append(np.flatnonzero((scales == scale) & section.owns(candidates.points)))
                traits.append(section.traits(candidates.boxes[rows[-1]]))
        order = np.argsort(np.concatenate(rows))
        return [np.concatenate(parts)[order] for parts in zip(*traits, strict=True)]

    def maps(self, image: Raster, prompt: Prompt, label: str) -> tuple[TiledPicture, Maps]:
        """The picture as the network sees it, and the head's outputs on all of it for one label."""
        usual = choose_scale(prompt.boxes_of(label), image.size, self._counting)
        encoded = self._encoded(image, prompt.scale or usual, {})
        query = self._query(encoded, prompt, label)
        parts = ((section.cells, query.run(section)) for section in encoded.sections())
        return encoded.picture, join(
            parts, range(encoded.picture.rows), range(encoded.picture.columns)
        )

    def _encoded(self, image: Raster, scale: float, cache: TileCache) -> EncodedPicture:
        return EncodedPicture(image, scale, self._config, self._engine, cache)

    def _find(self, image: Raster, prompt: Prompt, label: str, cache: TileCache) -> Objects:
        """Only saved examples leave the scale in doubt."""
        boxes = prompt.boxes_of(label)
        usual = choose_scale(boxes, image.size, self._counting)
        scale = prompt.scale or usual
        best = self._search(self._encoded(image, scale, cache), prompt, label)
        if prompt.scale or self._counting.height or label in prompt.labels:
            return best
        while True:
            seen = sides(best.boxes[best.scores > self._counting.threshold])
            answers = [(_sureness(best), scale, best)]
            for other in scales_to_retry(scale, usual, seen, sides(boxes)):
                answer = self._search(self._encoded(image, other, cache), prompt, label)
                if (answer.scores > _LEAST_RETRY_SCORE).any():
                    favour = _CLOSER_FAVOUR if len(seen) and other > scale else 1
                    answers.append((favour * _sureness(answer), other, answer))
            _, chosen, best = max(answers, key=lambda answer: answer[0])
            if chosen == scale:
                return best
            scale = chosen

    def _search(self, encoded: EncodedPicture, prompt: Prompt, label: str) -> Objects:
        """With little to go by in this picture, a section's first answer gives further examples."""
        query, parts = self._query(encoded, prompt, label), []
        for section in encoded.sections():
            found = query.answer(section)
            if (prompt.labels == label).sum() < _ENOUGH_BOXES:
                richer = query.with_found_examples(found, prompt.boxes, section)
                found = found if richer is query else richer.answer(section)
            parts.append(found[section.owns(found.points)])
        found = Objects.concatenate(parts)
        found = replace(found, labels=np.full(len(found), label))
        return found.with_data(scale=np.full(len(found), encoded.picture.scale))

    def _query(self, encoded: EncodedPicture, prompt: Prompt, label: str) -> LabelQuery:
        """Every example of another label serves as a counter-example."""
        usual = choose_scale(prompt.boxes_of(label), encoded.picture.image.size, self._counting)
        shown = [encoded.example(box) for box in prompt.boxes]
        for crop in prompt.saved.crops:
            shown.append(self._encode_crop(crop, crop_scale(crop, usual, self._counting)))
        return LabelQuery(self._engine, shown, prompt.all_labels == label)

    def _without_blanks(self, image: Raster, prompt: Prompt) -> tuple[Prompt, Warnings]:
        """An example of bare ground would match all the ground. A counter-example does no harm."""
        blank = np.array([is_blank(image, box) for box in prompt.boxes], dtype=bool)
        blank &= np.isin(prompt.labels, prompt.sought)
        bare = [crop for crop in prompt.saved.crops if crop.label and self._is_blank_crop(crop)]
        usable = prompt[~blank].with_crops(crop for crop in prompt.saved.crops if crop not in bare)
        return usable, tuple(
            CountWarning("blank_example", f"a box of {label} shows nothing, so it was not used")
            for label in dict.fromkeys([*prompt.labels[blank], *(crop.label for crop in bare)])
        )

    def _too_small(self, prompt: Prompt) -> Warnings:
        """Even at the greatest enlargement, the examples are under the sizes that it knows best."""
        least = self._counting.example_side / MAX_ENLARGEMENT / 1.5
        text = f"are under {least:.0f} pixels across, too small to count well"
        return tuple(
            CountWarning("too_small", f"the examples of {label} {text}")
            for label in prompt.sought
            if np.median(sides(prompt.boxes_of(label))) < least
        )


def _sureness(found: Objects) -> float:
    """Near 1 where the scores are all near 0 or 1."""
    return float(np.square(found.scores).sum() / (found.scores.sum() + 1))
