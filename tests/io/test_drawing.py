import numpy as np
import pytest
from PIL import Image, ImageColor

from dotcount import Result
from dotcount.core.examples import Examples
from dotcount.io.drawing import PALETTE, mark


@pytest.mark.parametrize("pitch", [8, 60, 1000])
def test_every_point_shows_even_under_the_caption(pitch):
    points = np.mgrid[4:400:pitch, 4:300:pitch].reshape(2, -1).T
    result = Result(points, np.ones(len(points)), None, np.full(len(points), "a"), 400, 300)
    image = Image.new("RGB", (400, 300), "grey")
    marked = np.asarray(mark(image, result, Examples.of()))
    assert (marked[points[:, 1], points[:, 0]] == ImageColor.getrgb(PALETTE[0])).all()
    assert image.getcolors() == [(400 * 300, (128, 128, 128))]
