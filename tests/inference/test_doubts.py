import numpy as np
import pytest
from PIL import Image

from dotcount.inference.counter import Counter
from dotcount.inference.doubts import crowding
from dotcount.training.presets import load_preset
from helpers.engines import SpotEngine, spots


def count(image, **arguments):
    config = load_preset("objects")
    return Counter(config, SpotEngine(config)).count(image, **arguments)


def test_a_dark_picture_is_doubted_but_bright_spots_on_black_are_not():
    image, boxes = spots([(40, 40)], (200, 100), 10), [(30, 30, 50, 50)]
    assert "warnings" not in count(image, boxes=boxes).to_dict()
    (warning,) = count(image.point(lambda value: value // 8), boxes=boxes).to_dict()["warnings"]
    assert "dark" in warning


def test_tiny_examples_are_doubted_by_label():
    boxes = {"egg": [(0, 0, 4, 4)], "fly": [(0, 0, 8, 8)]}
    (warning,) = count(Image.new("RGB", (30, 30), "grey"), boxes=boxes).warnings
    assert "egg are under 6 pixels" in warning


@pytest.mark.parametrize(("heads", "warnings"), [(0, 0), (5, 0), (6, 1)])
def test_a_crowd_that_outgrows_the_anchors_is_doubted(heads, warnings):
    assert len(crowding(np.full((2, 2), heads), load_preset("crowd"))) == warnings
