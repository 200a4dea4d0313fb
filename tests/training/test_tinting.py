import numpy as np
import pytest

from dotcount.core.objects import Objects
from dotcount.training.sqlnet.tinting import Tint
from dotcount.training.sqlnet.views import View
from helpers import scenes

BLUER = Tint(np.array([-60.0, 0, 90]))


def view_of(*colours):
    image, boxes = scenes.scatter({("disc", colour): 12 for colour in colours})
    boxes = np.concatenate(list(boxes.values()))
    return View(image, Objects.from_boxes(boxes, ["disc"] * len(boxes)), ("disc",))


@pytest.mark.parametrize("seed", range(3))
def test_the_objects_that_are_tinted_and_no_others_become_another_kind(seed):
    before = view_of("red")
    after = BLUER.split(before, np.random.default_rng(seed))
    change = np.asarray(after.image, int) - np.asarray(before.image)
    columns, rows = after.objects.points.astype(int).T
    is_other = after.objects.labels != "disc"
    assert 0 < is_other.sum() < 12
    np.testing.assert_array_equal(change[rows, columns], is_other[:, None] * BLUER.step)
    assert set(after.countable) == set(after.objects.labels)
    left, top = after.objects.boxes[:, :2].astype(int).T
    assert not change[top, left].any()


def test_a_kind_that_comes_in_many_colours_is_not_split_by_one():
    view = view_of("red", "green", "blue")
    assert BLUER.split(view, np.random.default_rng(0)) is view
