import numpy as np
import pytest
from PIL import Image, ImageColor
from scipy import ndimage

from dotcount import Result
from dotcount.core.examples import Examples
from dotcount.io.drawing import PALETTE, mark, resize_for_marks


@pytest.mark.parametrize("count", [10, 1000, 10_000])
def test_dots_stay_apart_and_only_the_count_lies_over_any(count):
    side = round(count**0.5)
    points = (np.mgrid[:side, :side].reshape(2, -1).T + 0.5) / side * (400, 300)
    result = Result(points, np.ones(len(points)), None, np.full(len(points), "a"), 400, 300)
    image = Image.new("RGB", (400, 300), "grey")
    marked = mark(resize_for_marks(image, count), result, Examples.of())
    _, dots = ndimage.label((np.asarray(marked) == ImageColor.getrgb(PALETTE[0])).all(axis=2))
    assert 0.98 * len(points) <= dots <= len(points)
    assert image.getcolors() == [(400 * 300, (128, 128, 128))]
