"""A picture that is read by window looks exactly as it would if it were read whole."""

import io
import os
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
import tifffile
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from PIL import Image

from dotcount import DotcountError
from dotcount.core.reading import Reading
from dotcount.io.images import in_memory, raster, read_image, read_picture, tiff_pages
from helpers.pictures import STORED, geo_tags, tiff

SCENE = np.random.default_rng(0).integers(0, 256, (53, 71, 3), np.uint8)
RAMP = np.linspace(0.2, 1, 71)[:, None]
DEEP = (300 + SCENE * RAMP).astype(np.uint16)
"""No window has the range of the whole."""
ALPHA = np.broadcast_to(np.where(RAMP > 0.5, 255, RAMP > 0.3), (53, 71, 1)).astype(np.uint8)
FIRST = DEEP.transpose(2, 0, 1)
TILES = {"tile": (16, 32)}


def by_window(source, **options):
    """Read a small file as if it were large."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(tiff_pages, "_LEAST_WINDOWED", 0)
        patch.setattr(raster, "BLOCK", 24)
        picture = read_picture(source, Reading(**options))
    assert isinstance(picture.image, raster.WindowedImage)
    return picture


def in_small_windows(image):
    return raster.assemble(image.size, image.read, side=23)


LAYOUTS = {
    "8 bits": (SCENE, {}),
    "JPEG": (SCENE, {"compression": "jpeg"}),
    "16 bits": (DEEP, {"compression": "lzw", "predictor": True, "byteorder": ">"}),
    "floats": (np.where(ALPHA, DEEP / 7, np.nan).astype("f4"), {"photometric": "rgb"}),
    "grey": (DEEP[..., 0], {"bigtiff": True, "compression": "zstd"}),
    "1 bit": (SCENE[..., 0] > 128, {}),
    "inverted": (DEEP[..., 0], {"photometric": "miniswhite"}),
    "palette": (SCENE[..., 0], {"colormap": SCENE.ravel()[:768].reshape(3, -1) * np.uint16(257)}),
    "CMYK": (np.dstack([DEEP, DEEP[::-1, :, 0]]), {"photometric": "separated"}),
    "separate": (FIRST, {"photometric": "rgb", "planarconfig": "separate"}),
    "OME": (FIRST, {"ome": True, "photometric": "minisblack", "metadata": {"axes": "CYX"}}),
    "alpha": (np.dstack([DEEP, ALPHA]), {}),
    "premultiplied": (np.dstack([DEEP, ALPHA * np.uint16(257)]), {"extrasamples": ["assocalpha"]}),
    "infrared": (np.dstack([DEEP, ALPHA]), {"photometric": "rgb", "extrasamples": [0]}),
    "no data": (np.where(ALPHA, DEEP, 9).astype("u2"), {"extratags": [(42113, "s", 0, "9")]}),
}


@pytest.mark.parametrize("layout", LAYOUTS)
def test_each_layout_has_one_stretch_and_the_same_warnings(layout, tmp_path):
    values, options = LAYOUTS[layout]
    tifffile.imwrite(path := tmp_path / "mosaic.tif", values, **TILES, **options)
    whole, windowed = read_picture(path, Reading()), by_window(path)
    assert isinstance(whole.image, Image.Image)
    assert_array_equal(in_small_windows(windowed.image), whole.image)
    assert windowed.warnings == whole.warnings


@pytest.mark.parametrize("orientation", STORED)
def test_each_orientation_is_upright_and_on_the_map(orientation):
    tags = [(274, "H", 1, orientation), *geo_tags()]
    content = tiff(STORED[orientation](SCENE), extratags=tags, **TILES)
    whole, windowed = read_picture(content, Reading()), by_window(content)
    assert_array_equal(in_small_windows(windowed.image), SCENE)
    assert_array_equal(windowed.georeference.matrix, whole.georeference.matrix)


def test_a_page_and_its_channels_are_chosen():
    stack = np.stack([FIRST[:, ::-1], SCENE.transpose(2, 0, 1) * np.uint16(16)])
    content = tiff(stack, ome=True, photometric="minisblack", metadata={"axes": "ZCYX"}, **TILES)
    image = by_window(content, page=1, channels=(3, 2, 1)).image
    assert_array_equal(in_small_windows(image), SCENE[..., ::-1])


@pytest.mark.parametrize("mask_layout", [TILES, {"rowsperstrip": 5}])
def test_a_mask_hides_what_it_covers(mask_layout):
    file = io.BytesIO()
    with tifffile.TiffWriter(file) as writer:
        writer.write(SCENE, metadata=None, **TILES)
        writer.write(ALPHA[..., 0] > 0, subfiletype=4, photometric="mask", **mask_layout)
    image = by_window(file.getvalue()).image
    assert_array_equal(in_small_windows(image), np.where(ALPHA, SCENE, 255))


@given(
    st.tuples(st.integers(1, 90), st.integers(1, 90)),
    st.tuples(st.floats(0, 30), st.floats(0, 20), st.floats(31, 71), st.floats(21, 53)),
    st.sampled_from([Image.Resampling.BILINEAR, Image.Resampling.BICUBIC, None]),
)
def test_resizing_in_blocks_is_resizing(size, box, resample):
    image = Image.fromarray(SCENE // 2 + 64)  # Pillow clips between its passes, in either order.
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(raster, "BLOCK", 24)
        resized = raster.WindowedImage(image.size, image.crop).resize(size, resample, box)
    assert_allclose(np.asarray(resized, int), image.resize(size, resample, box), atol=2)


def test_a_thumbnail_never_reads_much_more_than_a_block():
    areas = []

    def read(window):
        areas.append((window[2] - window[0]) * (window[3] - window[1]))
        return Image.new("L", (window[2] - window[0], window[3] - window[1]))

    raster.WindowedImage((9000, 5000), read).resize((180, 100), Image.Resampling.NEAREST)
    assert max(areas) < 1.5 * raster.BLOCK**2


def test_only_a_limit_that_was_asked_for_refuses_a_picture_that_is_read_by_window():
    """A sparse file of 3,600 megapixels, with one tile."""
    tiles = [np.full((2048, 2048), 200, np.uint8), *[None] * 899]
    options = {"shape": (60_000, 60_000), "dtype": "u1", "tile": (2048, 2048)}
    content = tiff(iter(tiles), compression="zstd", **options)
    image = read_picture(content, Reading()).image
    corner = image.resize((2, 1), box=(2047, 0, 2049, 1))
    assert (image.size, np.asarray(corner)[0, :, 0].tolist()) == ((60_000, 60_000), [200, 0])
    with pytest.raises(DotcountError, match="over the limit of 2000 megapixels"):
        read_picture(content, Reading(max_megapixels=2000))
    with pytest.raises(DotcountError, match="over the limit of 2000 megapixels"):
        read_image(content)


def test_threads_can_share_it_from_any_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    tifffile.imwrite("mosaic.tif", SCENE, compression="zlib", **TILES)
    image = by_window("mosaic.tif").image
    monkeypatch.chdir(tmp_path.parent)
    with ThreadPoolExecutor(4) as pool:
        assert_array_equal(list(pool.map(in_small_windows, [image] * 4)), [SCENE] * 4)


def damage_the_last_tile(path):
    before = path.stat()
    path.write_bytes(path.read_bytes()[:-40] + bytes(40))
    os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))


@pytest.mark.parametrize(
    ("mishap", "cause"),
    [
        (lambda path: path.unlink(), "no such file"),
        (lambda path: path.write_bytes(tiff(SCENE)), "has changed"),
        (damage_the_last_tile, "cannot be read"),
    ],
)
def test_a_window_that_cannot_be_read_names_the_file(tmp_path, mishap, cause):
    tifffile.imwrite(path := tmp_path / "mosaic.tif", SCENE, compression="zlib", **TILES)
    image = by_window(path).image
    mishap(path)
    with pytest.raises(DotcountError, match=f"mosaic.tif: {cause}"):
        in_memory(image)


def test_a_file_cut_short_is_refused_at_once():
    with pytest.raises(DotcountError, match="truncated"):
        by_window(tiff(SCENE, **TILES)[:-100])
