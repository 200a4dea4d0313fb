"""The boxes that show a few-shot model what to count."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Self

import numpy as np

from dotcount.core.annotations import DEFAULT_LABEL
from dotcount.core.errors import DotcountError, UsageError
from dotcount.core.geometry import Array, Size, clip_boxes, sizes
from dotcount.core.saved_examples import MIN_SIDE, SavedExamples

Boxes = Sequence[Sequence[float]] | Array
LabelledBoxes = Boxes | Mapping[str, Boxes]

_COUNTER_EXAMPLE = ""


@dataclass(frozen=True, eq=False)
class Examples:
    """Labelled examples and counter-examples: boxes in this picture, and crops from others."""

    boxes: Array
    """[n, 4]"""
    labels: Array
    """[n] strings. A counter-example has the empty one."""
    saved: SavedExamples = field(default_factory=SavedExamples)

    @classmethod
    def of(
        cls,
        boxes: LabelledBoxes | None = None,
        not_boxes: Boxes | None = None,
        saved: SavedExamples | None = None,
    ) -> Self:
        """Check boxes as a user gives them: a list, or a list for each label."""
        groups = dict(boxes) if isinstance(boxes, Mapping) else {DEFAULT_LABEL: boxes}
        if not all(isinstance(label, str) and label.strip() for label in groups):
            raise UsageError("a label is empty or is not text; give each label a name")
        arrays = {label: _as_boxes(group) for label, group in groups.items()}
        arrays[_COUNTER_EXAMPLE] = _as_boxes(not_boxes)
        labels = np.repeat(list(arrays), [len(array) for array in arrays.values()])
        return cls(np.concatenate(list(arrays.values())), labels, saved or SavedExamples())

    def boxes_of(self, label: str) -> Array:
        """A label's boxes in this picture or, if it has none, those of its crops."""
        here = self.boxes[self.labels == label]
        return (
            here if len(here) else np.array([c.box for c in self.saved.crops if c.label == label])
        )

    @property
    def all_labels(self) -> Array:
        """The labels of the boxes, then those of the crops."""
        return np.array([*self.labels, *(crop.label for crop in self.saved.crops)], dtype=str)

    @property
    def sought(self) -> tuple[str, ...]:
        """The labels to count, in the order given."""
        return tuple(label for label in dict.fromkeys(self.all_labels.tolist()) if label)

    def or_else(self, defaults: SavedExamples | None) -> Self:
        """Add `defaults` if these name nothing to count."""
        if self.sought or defaults is None:
            return self
        crops = self.saved.crops + defaults.crops
        return replace(self, saved=self.saved.model_copy(update={"crops": crops}))

    def as_arguments(self) -> dict[str, Any]:
        """The reverse of `of`, under the names that `Counter.count` takes."""
        groups = {label: self.boxes[self.labels == label] for label in self.sought}
        unwanted = self.boxes[self.labels == _COUNTER_EXAMPLE]
        return {"boxes": groups, "not_boxes": unwanted, "examples": self.saved}

    def within(self, size: Size) -> Self:
        """Cut the boxes off at the picture's edges, and refuse one that misses it."""
        clipped = clip_boxes(self.boxes, size)
        for box in self.boxes[(sizes(clipped) < MIN_SIDE).any(axis=1)]:
            raise DotcountError(
                f"the box {_spell(box)} lies outside the picture, which is {size[0]}x{size[1]}; "
                "give x1,y1,x2,y2 in pixels from its top-left corner"
            )
        return replace(self, boxes=clipped)

    def __getitem__(self, index: Array) -> Self:
        """Some of the boxes, with all of the crops."""
        return replace(self, boxes=self.boxes[index], labels=self.labels[index])

    def __len__(self) -> int:
        return len(self.boxes) + len(self.saved.crops)


def _as_boxes(boxes: Boxes | None) -> Array:
    malformed = UsageError(
        "a box is not four numbers; give a list of boxes, such as [(x1, y1, x2, y2)]"
    )
    try:
        array = np.array([] if boxes is None else boxes, dtype=float)
    except (TypeError, ValueError):
        raise malformed from None
    if array.shape == (0,):
        return np.empty((0, 4))
    if array.shape[1:] != (4,) or not np.isfinite(array).all():
        raise malformed
    for box in array[(sizes(array) < MIN_SIDE).any(axis=1)]:
        raise UsageError(
            f"the box {_spell(box)} is empty or under {MIN_SIDE} pixels across; give x1,y1,x2,y2 "
            "in pixels: the top-left corner, then the bottom-right one"
        )
    return array


def _spell(box: Array) -> str:
    return ",".join(f"{value:g}" for value in box)
