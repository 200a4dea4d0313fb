import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from dotcount.models.sqlnet.scales import MAX_ENLARGEMENT, scales_to_retry

SAVED = np.array([100.0])


def scales_tried(usual, side):
    tried = [usual]
    while further := scales_to_retry(tried[-1], usual, np.array([side]), SAVED):
        tried += further
    return tried


@pytest.mark.parametrize(
    ("usual", "side", "tried"),
    [
        (0.25, 80, [0.25]),
        (0.25, 50, [0.25, 0.5]),
        (0.25, 25, [0.25, 0.5, 1]),
        (0.25, 200, [0.25, 0.125]),
        (0.25, 400, [0.25, 0.125, 0.0625]),
        (1, 25, [1, 2]),
        (MAX_ENLARGEMENT, 25, [MAX_ENLARGEMENT]),
    ],
)
def test_the_search_follows_the_size_of_what_is_found(usual, side, tried):
    assert scales_tried(usual, side) == tried


def test_with_nothing_found_it_looks_both_ways_once():
    assert scales_to_retry(1, 1, np.empty(0), SAVED) == [0.5, 2]
    assert scales_to_retry(2, 1, np.empty(0), SAVED) == []


@given(st.integers(-10, 4), st.floats(1, 10_000))
def test_the_search_ends_within_two_steps_and_repeats_no_scale(half_octaves, side):
    tried = scales_tried(2 ** (half_octaves / 2), side)
    assert len(set(tried)) == len(tried) <= 3
    assert max(tried) <= MAX_ENLARGEMENT
