import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from dotcount import DotcountError
from dotcount.core.errors import UsageError
from dotcount.core.regions import Regions
from dotcount.core.shapes import Circle, as_shape

GRID = np.mgrid[0:20, 0:20].reshape(2, -1).T.astype(float)
NOTCHED = [(0, 0), (10, 0), (10, 10), (5, 10), (5, 5), (0, 5)]


def kept(*arguments):
    return Regions.of(*arguments).keeps(GRID).sum()


def test_each_shape_holds_its_area():
    assert kept() == 400
    assert kept([(2, 3, 12, 8)]) == 50
    assert kept([(10, 10, 2)]) == 13
    assert kept([NOTCHED]) == kept([np.ravel(NOTCHED)]) == 75


@pytest.mark.parametrize("outline", [(2, 3, 12, 8), np.array([10, 10, 2]), NOTCHED])
def test_one_outline_needs_no_list_round_it(outline):
    assert kept(outline) == kept([outline]) == kept({"a": outline}) == kept({"a": [outline]})


def test_a_point_in_two_regions_counts_in_both_and_once_in_all():
    regions = Regions.of({"a": (0, 0, 10, 10), "b": [(5, 0, 15, 10), (0, 19, 1, 20)]})
    assert {name: mask.sum() for name, mask in regions.members(GRID).items()} == {
        "a": 100,
        "b": 101,
    }
    assert regions.keeps(GRID).sum() == 151


def test_areas_are_left_out():
    assert kept(None, [(0, 0, 5, 5)]) == 375
    assert kept([(0, 0, 10, 10)], [(0, 0, 5, 5)]) == 75


@given(st.integers(0, 20), st.integers(0, 20))
def test_neighbours_share_no_point_and_lose_none(top, bottom):
    left = as_shape([(-1, 0), (top, 0), (bottom, 20), (-1, 20)])
    right = as_shape([(top, 0), (21, 0), (21, 20), (bottom, 20)])
    assert (left.contains(GRID) ^ right.contains(GRID)).all()


def test_regions_without_a_name_are_numbered_past_the_names_in_use():
    regions = Regions.from_pairs([("", (1, 1, 1)), ("1", (2, 2, 2)), ("", "dish")], [])
    assert list(regions.named) == ["2", "1", "dish"]
    assert Regions.of(*regions.as_arguments()) == regions
    assert regions.placed((20, 20), lambda: Circle(9, 9, 9)).named["dish"] == (Circle(9, 9, 9),)


@pytest.mark.parametrize(
    "regions",
    [
        [(1, 2)],
        [(5, 5, 1, 9)],
        [(1, 1, 0)],
        [(0, 0, 1, 1, 2, 2)],
        [(1, np.nan, 3)],
        "plate",
        7,
        {"": (1, 1, 1)},
        {"a": []},
    ],
)
def test_what_is_no_region_is_refused(regions):
    with pytest.raises(UsageError, match="region"):
        Regions.of(regions)


def test_a_region_that_misses_the_picture_is_no_count_of_zero():
    with pytest.raises(DotcountError, match="'far' lies outside the picture"):
        Regions.of({"far": (30, 0, 40, 10)}).placed((20, 20), None)
