import io

import numpy as np
import pytest
from PIL import Image

from dotcount import DotcountError
from dotcount.io.folders import list_images
from dotcount.io.images import read_header, read_image

PIXELS = np.random.default_rng(0).integers(0, 256, (20, 30, 3), np.uint8)


def encoded(image, form="PNG", **options):
    file = io.BytesIO()
    image.save(file, form, **options)
    return file.getvalue()


def test_every_kind_of_source_gives_the_same_picture(tmp_path):
    image, path = Image.fromarray(PIXELS), tmp_path / "grüne Äpfel.JPG"
    path.write_bytes(encoded(image))
    for source in (
        path,
        str(path),
        encoded(image),
        image,
        PIXELS,
        PIXELS / 255,
        PIXELS.astype(int),
        PIXELS.transpose(2, 0, 1),
    ):
        np.testing.assert_array_equal(read_image(source), PIXELS)


def test_exif_orientation_is_applied():
    exif = Image.Exif()
    exif[0x0112] = 6
    stored = encoded(Image.fromarray(np.rot90(PIXELS)), exif=exif)
    np.testing.assert_array_equal(read_image(stored), PIXELS)
    np.testing.assert_array_equal(read_image(Image.open(io.BytesIO(stored))), PIXELS)


def test_twelve_bits_are_stretched_not_clipped():
    deep = Image.fromarray(np.array([[0, 2048, 4095]], np.uint16))
    assert np.asarray(read_image(encoded(deep)))[0, :, 0].tolist() == [0, 128, 255]


def test_what_is_transparent_stays_hidden():
    assert read_image(Image.new("RGBA", (1, 1), (255, 0, 0, 0))).getpixel((0, 0)) == (255, 255, 255)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (None, "no such file"),
        (b"", "not a picture"),
        (b"x,y\n1,2\n", "not a picture"),
        (encoded(Image.fromarray(PIXELS), "JPEG")[:-200], "truncated"),
        (
            encoded(
                Image.new("L", (2, 2)),
                "TIFF",
                save_all=True,
                append_images=[Image.new("L", (2, 2))],
            ),
            "several pages",
        ),
    ],
    ids=["missing", "empty", "text", "truncated", "stack"],
)
def test_a_bad_file_is_named_with_the_cause(tmp_path, content, cause):
    path = tmp_path / "bad.jpg"
    if content is not None:
        path.write_bytes(content)
    with pytest.raises(DotcountError, match=f"bad.jpg: .*{cause}"):
        read_image(path)


@pytest.mark.parametrize(
    "source", [np.zeros(5), np.zeros((0, 4)), np.zeros((9, 9, 7)), None, Image.new("RGB", (0, 0))]
)
def test_what_is_no_picture_is_refused(source):
    with pytest.raises(DotcountError, match="not a picture"):
        read_image(source)


def test_folders_are_listed_in_natural_order_without_hidden_files(tmp_path):
    (tmp_path / "sub").mkdir()
    for name in ("a10.png", "A2.JPG", "._a1.jpg", "notes.txt", "sub/b.tif"):
        (tmp_path / name).touch()
    assert [path.name for path in list_images(tmp_path)] == ["A2.JPG", "a10.png", "b.tif"]


def test_floats_a_little_above_one_do_not_turn_black():
    assert np.asarray(read_image(np.array([[0, 0.255, 1.02]])))[0, :, 0].tolist() == [0, 64, 255]


@pytest.mark.parametrize("form", ["JPEG", "PNG", "TIFF", "WEBP"])
def test_a_header_gives_the_size_that_a_viewer_shows(tmp_path, form):
    exif = Image.Exif()
    exif[0x0112] = 6
    Image.fromarray(PIXELS).save(tmp_path / "a", form, exif=exif)
    header = read_header(tmp_path / "a")
    assert (header.size, header.orientation) == ((20, 30), 6)
