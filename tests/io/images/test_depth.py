import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_array_equal

from dotcount.io.images import raster, read_image
from helpers.pictures import PIXELS


def blob(ground, peak, dtype):
    values = np.full((12, 12), ground, dtype)
    values[4:8, 4:8] = peak
    return values


@pytest.mark.parametrize(
    ("dtype", "white"),
    [
        *((dtype, 255) for dtype in ("u2", "i2", "i4", "i8", "f4")),
        *((dtype, 1) for dtype in ("f4", "f8")),
        ("u2", 4095),
        (">u2", 65535),
        ("u4", 2**32 - 1),
    ],
)
def test_a_well_exposed_picture_is_its_eight_bit_twin(dtype, white):
    twin = PIXELS // 2 + 60
    values = twin / 255 * white
    assert_array_equal(read_image((values if white == 1 else values.round()).astype(dtype)), twin)


@given(st.floats(-1e6, 1e6), st.floats(1e-3, 1e6))
def test_no_range_comes_out_black_white_or_flat(ground, contrast):
    shown = np.asarray(read_image(blob(ground, ground + contrast, float)), int)
    assert shown.max() >= 128
    assert shown.max() - shown.min() >= 31


@pytest.mark.parametrize(
    "values", [blob(100, 400, "u2"), blob(-90, 70, "i1"), blob(0, 1.02, "f2"), blob(0, 1, bool)]
)
def test_other_ranges_are_stretched(values):
    assert read_image(values).getextrema()[0] == (0, 255)


@pytest.mark.parametrize("fault", [65535, np.nan, np.inf, -np.inf])
def test_one_faulty_pixel_does_not_set_the_range(fault):
    values = blob(100, 400, float)
    values[1, 1] = fault
    assert_array_equal(np.asarray(read_image(values))[2:, :, 0], blob(0, 255, "u1")[2:])


def test_blocks_share_one_range(monkeypatch):
    monkeypatch.setattr(raster, "BLOCK", 3)
    assert_array_equal(np.asarray(read_image(blob(7, 9, "u2")))[..., 0], blob(0, 255, "u1"))
