"""A picture's dots: the model's proposals, overruled by a person's pins."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np

from dotcount.core.edges import Edges, counted
from dotcount.core.error_model import Signals
from dotcount.core.examples import NEUTRAL_SENSITIVITY
from dotcount.core.geometry import Array, in_box, sides
from dotcount.core.labels import Box
from dotcount.core.measuring import Measuring
from dotcount.core.objects import Objects
from dotcount.core.proposals import Proposals
from dotcount.core.regions import Regions
from dotcount.core.result import Result
from dotcount.counting.doubts.signals import signals_of
from dotcount.counting.selection import passing, select
from dotcount.models.pairing import pair
from dotcount.review.doubt import expected_mistakes
from dotcount.review.matching import reach_of
from dotcount.review.pins import ExampleBox, Outline, Pin, places

_OBJECTS_ACROSS_A_CELL = (12, 8)
_ASSUMED_SIDE = 40


class Tally(NamedTuple):
    """A count and its corrections. `final` is `automatic + added - deleted`."""

    automatic: int
    added: int
    deleted: int
    final: int
    by_label: dict[int, int]
    by_region: dict[str, int]
    doubt: float
    """The number of mistakes to expect among the proposals that nobody has ruled on."""
    signals: Signals
    """Among the same proposals."""


@dataclass(frozen=True, eq=False)
class Dots:
    """One picture's proposals, with all that a person has said about them."""

    proposals: Proposals
    labels: Mapping[int, str]
    """The name of each number that a pin or an example may have."""
    sensitivity: float = NEUTRAL_SENSITIVITY
    regions: Regions = field(default_factory=Regions)
    pins: tuple[Pin, ...] = ()
    examples: tuple[ExampleBox, ...] = ()
    seen: tuple[int, ...] = ()
    """The sweep's cells, numbered along the rows. They hold pins alone, whatever is proposed."""
    fixed_grid: tuple[int, int] | None = None
    """The sweep's columns and rows, once a cell is seen."""
    erased: tuple[Outline, ...] = ()
    """Areas in which no proposal counts, whatever the sensitivity."""
    plots: tuple[Box, ...] = ()
    """Those that are checked. Like seen cells, they hold pins alone."""
    edges: Edges = "include"

    @cached_property
    def numbers(self) -> Array:
        """The number of each proposal's label."""
        matches = [self.proposals.objects.labels == name for name in self.labels.values()]
        return np.select(matches, list(self.labels), -1)

    @cached_property
    def passing(self) -> Array:
        """Which proposals the model counts."""
        return passing(self.proposals, self.sensitivity)

    @cached_property
    def unclaimed(self) -> Array:
        """Which proposals no pin stands in for."""
        free = np.ones(len(self.proposals.objects), bool)
        free[[pin.claim for pin in self.pins if pin.claim is not None]] = False
        return free

    @cached_property
    def undecided(self) -> Array:
        """Which proposals are left to the sensitivity."""
        points = self.proposals.objects.points
        unseen = ~np.isin(self.cells(points), self.seen) if self.seen else True
        not_these = [e.box for e in self.examples if e.rules_out]
        allowed = Regions.of([], [*self.erased, *not_these]).keeps(points)
        for box in self.plots:
            allowed &= ~in_box(points, box)
        counts = counted(self.proposals.objects, self.proposals.size, self.regions, self.edges)
        return self.unclaimed & unseen & allowed & counts

    def keeps(self, pins: Sequence[Pin]) -> Array:
        """Which pins lie in the regions, by the edge rule."""
        objects = Objects.of(places(pins), None if self.edges == "include" else self._boxes(pins))
        return counted(objects, self.proposals.size, self.regions, self.edges)

    def is_proposed(self, pin: Pin) -> bool:
        """Whether the model counts the proposal that a pin stands in for."""
        return pin.claim is not None and bool(self.passing[pin.claim])

    @cached_property
    def undecided_proposals(self) -> Proposals:
        return replace(self.proposals, objects=self.proposals.objects[self.undecided])

    @cached_property
    def pinned(self) -> list[Pin]:
        """The person's dots that count."""
        pins = [pin for pin in self.pins if pin.label is not None]
        return [pins[index] for index in np.flatnonzero(self.keeps(pins))]

    @cached_property
    def final(self) -> list[Pin]:
        """Every dot that counts: the person's, and then the model's as they would be pinned."""
        shown = np.flatnonzero(self.undecided & self.passing)
        points, labels = self.proposals.objects.points[shown], self.numbers[shown]
        return [*self.pinned, *map(Pin, *points.T.tolist(), labels.tolist(), shown.tolist())]

    @cached_property
    def result(self) -> Result:
        """The `final` dots as a result. Those that a person has ruled on have no score."""
        found = select(
            self.undecided_proposals, self.sensitivity, self.regions, Measuring(self.edges)
        )
        labels = [self.labels[pin.label or 0] for pin in self.pinned]
        pinned = Objects.of(places(self.pinned), self._boxes(self.pinned), np.array(labels))
        objects = Objects.concatenate([pinned, found.objects])
        has_boxes = bool(objects.has_box.any()) if len(objects) else found.has_boxes
        return replace(found, objects=objects, has_boxes=has_boxes)

    @property
    def uncorrected(self) -> Self:
        """Without the additions and the deletions: the dots of the tally's `automatic`."""

        def undone(pin: Pin) -> Pin:
            own = -1 if pin.claim is None else int(self.numbers[pin.claim])
            label = own if own in self.labels else next(iter(self.labels))
            return pin.flipped(label if pin.label is None else None) if pin.overrules else pin

        return replace(self, pins=tuple(map(undone, self.pins)))

    @property
    def sought(self) -> tuple[str, ...]:
        """The labels that were looked for here. One that came later has objects with no dot."""
        used = {*self.numbers.tolist(), *(pin.label for pin in self.pins)}
        return tuple(name for number, name in self.labels.items() if number in used)

    @cached_property
    def tally(self) -> Tally:
        added = sum(pin.overrules for pin in self.pinned)
        gone = [pin for pin in self.pins if pin.label is None and pin.overrules]
        deleted = int(self.keeps(gone).sum())
        members = self.result.members if self.regions.named else {}
        left = self.undecided_proposals
        return Tally(
            automatic=len(self.final) - added + deleted,
            added=added,
            deleted=deleted,
            final=len(self.final),
            by_label=Counter(dot.label or 0 for dot in self.final),
            by_region={name: int(inside.sum()) for name, inside in members.items()},
            doubt=round(expected_mistakes(left, self.sensitivity), 1),
            signals=signals_of(left.objects, self.sensitivity),
        )

    @cached_property
    def side(self) -> float:
        """The usual object's size in pixels, by the model or else by the examples."""
        drawn = [example.box for example in self.examples if example.label is not None]
        if self.passing.any():
            return float(2 * np.median(reach_of(self.proposals)[self.passing]))
        return float(np.median(sides(np.array(drawn)))) if drawn else _ASSUMED_SIDE

    @cached_property
    def grid(self) -> tuple[int, int]:
        """The sweep's columns and rows. A cell is as much as the eye can check at once."""
        cell = np.multiply(_OBJECTS_ACROSS_A_CELL, max(self.side, 16))
        columns, rows = np.ceil(self.proposals.size / cell).astype(int).tolist()
        return self.fixed_grid or (columns, rows)

    def cells(self, points: Array) -> Array:
        """The number of the cell that holds each point."""
        grid = np.array(self.grid)
        column, row = np.clip(points * grid // self.proposals.size, 0, grid - 1).T
        return (row * grid[0] + column).astype(int)

    def box_of(self, claim: int | None) -> Box | None:
        """The box of a proposal, if it has one."""
        if claim is None or not self.proposals.has_boxes:
            return None
        return tuple(self.proposals.objects.boxes[claim].round(2).tolist())

    def _boxes(self, pins: Sequence[Pin]) -> Array:
        is_ruled = self.edges != "include"
        boxes = (None if p.is_uncut and is_ruled else p.box or self.box_of(p.claim) for p in pins)
        return np.reshape([box or (np.nan,) * 4 for box in boxes], (-1, 4))

    def carried_to(self, proposals: Proposals, sensitivity: float) -> Self:
        """The dots after a recount, in which each pin claims the new proposal for its own object.

        The model's untouched dots compete too, so that a pin does not swallow a neighbour.
        """
        untouched = self.proposals.objects.points[self.unclaimed & self.passing]
        points, claims = np.concatenate([places(self.pins), untouched]), dict[int, int]()
        counted, reach = passing(proposals, sensitivity), reach_of(proposals)
        for offered in map(np.flatnonzero, (counted, ~counted)):
            left = np.setdiff1d(range(len(points)), list(claims)).astype(int)
            pairs = pair(points[left], proposals.objects.points[offered], reach[offered])
            claims |= {int(left[one]): int(offered[other]) for one, other in pairs.items()}
        pins = tuple(pin._replace(claim=claims.get(index)) for index, pin in enumerate(self.pins))
        after = replace(self, proposals=proposals, sensitivity=sensitivity)
        return replace(after, pins=tuple(p for p in pins if not p.lapses or after.is_proposed(p)))

    def weighed_anew(self) -> Self:
        """For another model, to which a pin is a correction only where the two disagree."""
        pins = (p._replace(overrules=(p.label is None) == self.is_proposed(p)) for p in self.pins)
        return replace(self, pins=tuple(pins))
