import numpy as np
import pytest
from numpy.testing import assert_allclose
from PIL import Image
from PIL.TiffImagePlugin import IFDRational

from dotcount.core.reading import Reading
from dotcount.io.images import open_picture, read_picture
from helpers.pictures import PIXELS, STORED, camera_tags, encoded, geo_tags, tiff


def capture(exif, form="JPEG"):
    with open_picture(encoded(Image.fromarray(PIXELS), form, exif=exif.tobytes())) as file:
        return file.capture().to_dict()


def place(tags, array=PIXELS):
    return read_picture(tiff(array, extratags=tags), Reading()).georeference


@pytest.mark.parametrize("form", ["JPEG", "PNG", "WEBP", "TIFF"])
def test_a_photo_gives_its_time_and_position(form):
    expected = {"taken": "2024-05-17 09:30:00", "latitude": -33.86, "longitude": -70.5}
    assert capture(camera_tags(), form) == expected
    assert capture(Image.Exif(), form) == {}


@pytest.mark.parametrize("angle", [(0, 0, 0), (IFDRational(0, 0),) * 3, (400, 0, 0)])
def test_a_camera_without_a_clock_or_a_fix_gives_neither(angle):
    assert capture(camera_tags("0000:00:00 00:00:00", angle, angle)) == {}


@pytest.mark.parametrize(("pixel_is_point", "tied"), [(False, (2, 4)), (True, (2.5, 4.5))])
def test_the_tie_point_is_a_corner_or_a_centre(pixel_is_point, tied):
    found = place(geo_tags(pixel_is_point=pixel_is_point))
    points = np.array([tied, np.add(tied, (10, 2))])
    assert found.to_map(points).tolist() == [[500_000, 4_000_000], [500_005, 3_999_999]]
    assert found.epsg == 32617


def test_a_turned_map_with_a_system_of_its_own():
    matrix = (0, 2, 0, 100, 3, 0, 0, 200, 0, 0, 0, 0, 0, 0, 0, 1)
    found = place([(34264, "d", 16, matrix), geo_tags(epsg=32767)[-1]])
    assert (found.to_map(np.array([[1, 10]])).tolist(), found.epsg) == ([[120, 203]], None)
    assert place([]) is None


@pytest.mark.parametrize("orientation", STORED)
def test_a_pixel_keeps_its_place_on_the_map_however_it_is_shown(orientation):
    shown = np.zeros((20, 30), np.uint8)
    shown[3, 7] = 255
    stored = STORED[orientation](shown)
    turned = place([*geo_tags(), (274, "H", 1, orientation)], stored)
    expected = place(geo_tags(), stored).to_map(np.argwhere(stored)[:, ::-1] + 0.5)
    assert_allclose(turned.to_map(np.array([[7.5, 3.5]])), expected, rtol=0, atol=1e-6)
