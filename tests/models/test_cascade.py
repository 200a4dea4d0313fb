"""Which of a crowd model's two networks answers, with stand-ins for both."""

from types import SimpleNamespace
from unittest.mock import Mock

import numpy as np
import pytest
from PIL import Image

from dotcount.core.geometry import cell_corners
from dotcount.core.objects import Objects
from dotcount.core.prompt import Prompt
from dotcount.core.proposals import Proposals
from dotcount.counting.selection import select
from dotcount.models.caapn.cascade import Cascade
from dotcount.models.caapn.variants import Variant
from helpers.engines import spots

SMALL, LARGE = Image.new("RGB", (640, 480)), (3200, 2400)
GRID = cell_corners(15, 20, 30).reshape(-1, 2) + 20.0


def proposals(image, points, score):
    heads = Objects.of(np.reshape(points, (-1, 2)), None, "person", np.full(len(points), score))
    return Proposals(heads.with_data(needs=np.zeros(len(heads))), image.size, ("person",), False)


def finding(points, score=0.8, turns=0):
    def look(image, *_):
        is_window = max(image.size) <= 256
        return Variant(1, turns), proposals(image, [] if is_window else points, score)

    return SimpleNamespace(look=Mock(wraps=look))


def count(quick, near, image=SMALL):
    return select(Cascade(quick, lambda: near).propose(image, Prompt.of(), {}))


def test_a_plain_crowd_does_not_load_the_near_network():
    cascade = Cascade(finding(GRID[:40]), pytest.fail)
    assert select(cascade.propose(SMALL, Prompt.of(), {})).count == 40


@pytest.mark.parametrize(
    ("heads", "score", "people", "expected"),
    [
        pytest.param(0, 0.8, 1, 1, id="a lone person"),
        pytest.param(31, 0.7, 4, 4, id="a spotted dress"),
        pytest.param(300, 0.56, 0, 0, id="a heap of things"),
        pytest.param(15, 0.7, 30, 30, id="soft footage"),
        pytest.param(300, 0.55, 150, 300, id="too dense for the near network"),
        pytest.param(100, 0.55, 200, 200, id="too blurred for the quick one"),
    ],
)
def test_the_count(heads, score, people, expected):
    assert count(finding(GRID[:heads], score), finding(GRID[:people])).count == expected


def test_the_near_network_says_who_is_there_and_the_quick_one_where():
    result = count(finding([(105, 100), (112, 100), (500, 50)]), finding([(100, 100), (300, 300)]))
    assert result.points.tolist() == [[105, 100], [300, 300]]


@pytest.mark.parametrize(("heads", "turns"), [(2, 0), (20, 3)])
def test_only_a_group_tells_the_near_network_which_way_is_up(heads, turns):
    count(finding(GRID[:heads], turns=3), near := finding([]))
    assert near.look.call_args_list[0].args[-1] == turns


@pytest.mark.parametrize(
    ("size", "asked", "scale"),
    [
        ((1280, 960), None, 0.5),
        ((64, 48), None, 2),
        ((64, 48), 4, 4),
        ((640, 480), 0.5, 0.5),
        ((6400, 4800), 1, 0.1),
        ((640, 480), 4, 2),
    ],
)
def test_the_near_network_takes_a_given_scale_as_far_as_it_can_afford(size, asked, scale):
    near, image = finding([]), SimpleNamespace(size=size)
    Cascade(finding([]), lambda: near).propose(image, Prompt.of(scale=asked), {})
    assert near.look.call_args.args[1] == pytest.approx(scale)


def near_sighted(image):
    """Finds one person in the whole picture, and in a window any white spot."""
    if image.size == LARGE:
        return proposals(image, [(2000, 2000)], 0.9)
    white = np.argwhere(np.asarray(image)[..., 0] > 128)[:, ::-1]
    return proposals(image, [white.mean(axis=0)] if len(white) else [], 0.9)


@pytest.mark.parametrize(("real", "expected"), [(3, 4), (2, 4), (1, 1), (0, 1)])
def test_far_heads_in_a_large_picture_count_if_most_are_borne_out_close_up(real, expected):
    far = [(30, 30), (1000, 400), (3180, 900)]
    near = SimpleNamespace(look=lambda image, *_: (Variant(1), near_sighted(image)))
    assert count(finding([*far, (2010, 2000)]), near, spots(far[:real], LARGE, 5)).count == expected


@pytest.mark.parametrize("heads", [3, 300])
def test_doubtful_heads_that_show_only_close_up_are_not_lost(heads):
    def look(image, *_):
        return Variant(1), proposals(image, [] if image is SMALL else GRID / 2, 0.9)

    assert count(finding(GRID[:heads], 0.55), SimpleNamespace(look=look)).count == heads


def test_a_crowd_that_the_quick_network_mostly_misses_is_doubted():
    assert count(finding(GRID[:50], 0.55), finding(GRID)).warning_codes == ("indistinct",)


def test_without_its_backbone_the_quick_network_answers_with_a_warning():
    result = count(finding(GRID[:3]), None)
    assert (result.count, result.warning_codes) == (3, ("no_backbone",))
