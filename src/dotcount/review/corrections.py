"""Adding, deleting, moving and relabelling dots."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from dotcount.core.geometry import Array, contains, in_box, sizes
from dotcount.core.labels import Box, Point
from dotcount.core.regions import Regions
from dotcount.models.pairing import pair
from dotcount.review.dots import Dots
from dotcount.review.matching import reach_of
from dotcount.review.pins import ExampleBox, Outline, Pin, places

_DRIFT = 0.25
"""The share of an object's size by which a recount may have moved a dot since it was clicked."""


def add(dots: Dots, point: Point, label: int) -> Dots:
    """Add a dot, in the place of one that was deleted or left out there, or that fell short."""
    pins, at, shown = list(dots.pins), np.array([point]), set(dots.pinned)
    deleted = [pin for pin in pins if pin.label is None]
    cut = [p for p in pins if dots.edges != "include" and p.label is not None and p not in shown]
    if found := pair(at, places(deleted), _DRIFT * dots.side):
        pins.remove(old := deleted[found[0]])
        new = old.flipped(label)._replace(x=point[0], y=point[1])
    elif found := pair(at, places(cut), dots.side / 2):
        pins.remove(old := cut[found[0]])
        new = old._replace(x=point[0], y=point[1], label=label, overrules=True)
    else:
        new = Pin(*point, label, _hidden_at(dots, point), overrules=True)
    return _pinned(dots, [*pins, _insisted_on(dots, new)])


def keep(dots: Dots, point: Point, label: int) -> Dots:
    """Confirm that there is an object here, whether or not it has a dot."""
    if not (found := _dots_at(dots, [point])):
        return add(dots, point, label)
    return _replaced(dots, found, found)


def delete(dots: Dots, points: list[Point]) -> Dots:
    """Rule out objects at these places."""
    found = _dots_at(dots, points)
    if not found:
        ruled_out = [Pin(*point, None, _hidden_at(dots, point)) for point in points[:1]]
        return _pinned(dots, [*dots.pins, *ruled_out])
    return _without(dots, found)


def erase(dots: Dots, points: list[Point], outline: Outline) -> Dots:
    """Delete the dots that a lasso held. Unless all were the person's own, the area stays empty."""
    after = delete(dots, points)
    are_own = all(dot.overrules for dot in _dots_at(dots, points))
    return after if are_own else replace(after, erased=(*dots.erased, outline))


def restore(dots: Dots) -> Dots:
    """Take back every deletion."""
    deleted = [pin for pin in dots.pins if pin.label is None]
    return replace(_replaced(dots, deleted, []), erased=())


def draw(dots: Dots, box: Box, label: int | None) -> Dots:
    """Box an example, which outranks all that was said about its place.

    Where erasing has left no dot at all, the box starts afresh.
    """
    are_inside = contains(np.array([box]), places(dots.pins)).ravel()
    inside = [pin for pin, is_inside in zip(dots.pins, are_inside, strict=True) if is_inside]
    centre = np.reshape(box, (2, 2)).mean(axis=0, keepdims=True)
    if label is None:
        dots = _without(dots, [pin for pin in inside if pin.label is not None])
    elif dots.erased and not dots.final:
        dots = restore(dots)
    else:
        deleted = [pin for pin in inside if pin.label is None]
        nearest = pair(centre, places(deleted), _DRIFT * sizes(np.array(box)).max()).values()
        erased = tuple(area for area in dots.erased if Regions.of([], [area]).keeps(centre).all())
        dots = replace(_replaced(dots, [deleted[i] for i in nearest], []), erased=erased)
    example = ExampleBox(box=box, label=label, rules_out=label is None)
    return replace(dots, examples=(*dots.examples, example))


def move(dots: Dots, start: Point, end: Point) -> Dots:
    """Move a dot. The model's stays deleted where it was, so no recount puts it back."""
    found, moved = _dots_at(dots, [start]), []
    for dot in found:
        box = dot.box or dots.box_of(dot.claim)
        box = box and tuple(np.add(box, np.tile(np.subtract(end, dot[:2]), 2)).round(2).tolist())
        pin = Pin(*end, dot.label, _hidden_at(dots, end), box, dot.overrules)
        moved.append(_insisted_on(dots, pin))
        if dots.is_proposed(dot) if dot.overrules else dot.claim is not None:
            moved.append(dot._replace(label=None, overrules=False, lapses=dot.overrules))
    return _replaced(dots, found, moved)


def relabel(dots: Dots, points: list[Point], label: int) -> Dots:
    """Give dots another label."""
    found = [dot for dot in _dots_at(dots, points) if dot.label != label]
    return _replaced(dots, found, [dot._replace(label=label) for dot in found])


def accept(dots: Dots, claims: list[int], label: int | None) -> Dots:
    """Give proposals a label or, with none, delete them. Those that were ruled on stay so."""
    rows = [claim for claim in dict.fromkeys(claims) if dots.undecided[claim]]
    pins = (
        Pin(x, y, label, row, overrules=(label is None) == bool(dots.passing[row]))
        for row, (x, y) in zip(rows, dots.proposals.objects.points[rows].tolist(), strict=True)
    )
    return _pinned(dots, [*dots.pins, *pins])


def see(dots: Dots, cell: int) -> Dots:
    """Pin the dots of a cell as they are."""
    after = _pin_where(dots, lambda points: dots.cells(points) == cell)
    return replace(after, fixed_grid=dots.grid, seen=tuple(sorted({*dots.seen, cell})))


def check_plot(dots: Dots, box: Box) -> Dots:
    """Pin the dots of a plot as they are."""
    after = _pin_where(dots, lambda points: in_box(points, box))
    return replace(after, plots=(*dots.plots, box))


def _pin_where(dots: Dots, holds: Callable[[Array], Array]) -> Dots:
    """With the dots that a wider region or another edge rule would show."""
    whole = replace(dots, regions=Regions(), edges="include")
    unpinned = whole.final[len(whole.pinned) :]
    inside = np.flatnonzero(holds(places(unpinned)))
    return _pinned(dots, [*dots.pins, *(unpinned[index] for index in inside)])


def _insisted_on(dots: Dots, pin: Pin) -> Pin:
    """The model's box may be too large, so a person's dot outranks the edge rule."""
    is_cut = dots.edges != "include" and not dots.keeps([pin]).all()
    return pin._replace(is_uncut=True) if is_cut else pin


def _dots_at(dots: Dots, points: list[Point]) -> list[Pin]:
    """The likely misses compete, so that an answer about one does not fall on its neighbour."""
    hidden = dots.proposals.objects.points[dots.undecided & ~dots.passing]
    pairs = pair(np.array(points), np.concatenate([places(dots.final), hidden]), _DRIFT * dots.side)
    return [dots.final[index] for index in pairs.values() if index < len(dots.final)]


def _hidden_at(dots: Dots, point: Point) -> int | None:
    hidden = np.flatnonzero(dots.unclaimed & ~(dots.passing & dots.undecided))
    points, reach = dots.proposals.objects.points[hidden], reach_of(dots.proposals)[hidden]
    found = pair(np.array([point]), points, reach)
    return int(hidden[found[0]]) if found else None


def _without(dots: Dots, gone: list[Pin]) -> Dots:
    """The model's dots leave a mark. A person's own leaves none, unless the model's would show."""
    marks = [
        dot._replace(label=None, overrules=True, lapses=dot.overrules, is_uncut=False)
        for dot in gone
        if not dot.overrules or dots.is_proposed(dot)
    ]
    return _replaced(dots, gone, marks)


def _replaced(dots: Dots, old: list[Pin], new: list[Pin]) -> Dots:
    pins = list(dots.pins)
    gone = dict.fromkeys(old)  # Of two dots in one place, only one goes.
    kept = [pin for pin in pins if gone.pop(pin, True)]
    return _pinned(dots, kept + new)


def _pinned(dots: Dots, pins: list[Pin]) -> Dots:
    """A pin keeps its proposal's box for good."""
    pins = [p if p.box or p.claim is None else p._replace(box=dots.box_of(p.claim)) for p in pins]
    return replace(dots, pins=tuple(pins))
