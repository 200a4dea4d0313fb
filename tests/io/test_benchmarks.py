"""The benchmarks' real label files, in their own layouts, with empty files for pictures."""

import json
import shutil

import numpy as np
import pytest

from dotcount import DotcountError
from dotcount.io.datasets import read_dataset


def write(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)


@pytest.fixture
def check(shared):
    """Compare a set's samples with the known answers for its label files."""
    files = json.loads((shared / "formats/expected.json").read_text())["files"]

    def compare(name, samples):
        own = [images for path, images in files.items() if path.startswith(f"datasets/{name}")]
        expected = {image: facts for images in own for image, facts in images.items()}
        assert {sample.image.name for sample in samples} == set(expected)
        for sample in samples:
            facts, objects = expected[sample.image.name], sample.objects
            assert len(objects) == facts["count"]
            assert objects.points[0] == pytest.approx(facts["first_point"], abs=1e-3)
            if facts["first_box"]:
                assert objects.boxes[0] == pytest.approx(facts["first_box"], abs=1e-3)
                assert (~objects.has_box).sum() == facts.get("without_size", 0)

    return compare


def test_jhu_crowd(shared, tmp_path, check):
    shutil.copytree(
        shared / "formats/datasets/jhu-crowd/test/gt",
        tmp_path / "test/gt",
        copy_function=shutil.copyfile,
    )
    write(tmp_path, {f"test/images/{name}.jpg": "" for name in ("0303", "0515", "0552")})
    dataset = read_dataset(tmp_path)
    check("jhu-crowd", dataset.splits["test"])
    assert dataset.radius == "diagonal"
    write(tmp_path, {"test/image_labels.txt": "0303,15,street,0,0\n0600,2,street,0,0\n"})
    with pytest.raises(DotcountError, match=r"0600\.txt"):
        read_dataset(tmp_path)


def test_nwpu_crowd(shared, tmp_path, check):
    labels = (shared / "formats/datasets/nwpu-crowd/jsons").iterdir()
    write(tmp_path, {f"jsons/{file.name}": file.read_text() for file in labels})
    write(tmp_path, {"images/0543.jpg": "", "images/0552.jpg": "", "test.txt": "3610\n"})
    write(tmp_path, {"train.txt": "0543 1 1\n0552 0 1\n"})
    dataset = read_dataset(tmp_path)
    check("nwpu-crowd/jsons", dataset.splits["train"])
    assert (list(dataset.splits), dataset.radius) == (["train"], "half-diagonal")


def test_ucf_qnrf_keeps_points_outside_the_photo(shared, tmp_path, check):
    write(tmp_path, {"Test/img_0001.jpg": ""})
    shutil.copy(shared / "formats/datasets/ucf-qnrf/img_0001_ann.mat", tmp_path / "Test")
    dataset = read_dataset(tmp_path)
    check("ucf-qnrf", dataset.splits["test"])
    assert dataset.splits["test"][0].objects.points.min() < 0
    assert dataset.radius == "1-100"


def carpk(folder, boxes):
    files = {"ImageSets/test.txt": "lot\n", "Images/lot.png": "", "Annotations/lot.txt": boxes}
    write(folder / "CARPK_devkit/data", files)
    return folder


@pytest.mark.parametrize("boxes", ["1 2 11 22 1\n5 5 9 9 1", "\r\n1,2,11,22,1\r\n5\t5\t9\t9\t1 \n"])
@pytest.mark.parametrize("below", [".", "CARPK_devkit", "CARPK_devkit/data"])
def test_carpk(tmp_path, boxes, below):
    (sample,) = read_dataset(carpk(tmp_path, boxes) / below).splits["test"]
    np.testing.assert_equal(sample.objects.boxes, [[1, 2, 11, 22], [5, 5, 9, 9]])


@pytest.mark.parametrize("line", ["1 2 3", "1 2 3 x 1", "1 2 3 nan 1", "1,5 2 3 4 1"])
def test_a_line_that_is_not_a_box_is_named(tmp_path, line):
    with pytest.raises(DotcountError, match=r"lot\.txt, line 2: .*x1 y1 x2 y2 class"):
        read_dataset(carpk(tmp_path, f"1 2 3 4 1\n{line}"))
