"""The model folders of each release still give the points that it recorded, in fp32.

They are too large to keep twice, so `released.json` names their files' blobs in git's history.
"""

import json
import subprocess
from pathlib import Path

import numpy as np
import pytest

import dotcount
from dotcount.counting import demo
from dotcount.evaluation.metrics.localization import true_positives
from dotcount.io.images import read_image

FIXTURES = Path(__file__).parent / "fixtures"
CROWD_PHOTO = "data/ShanghaiTech/part_A/test_data/images/IMG_17.jpg"


def restore(blobs, folder):
    for name, blob in blobs.items():
        try:
            content = subprocess.check_output(["git", "cat-file", "blob", blob], cwd=FIXTURES)
        except (OSError, subprocess.CalledProcessError):
            pytest.skip("needs a clone with the whole history")
        (folder / name).parent.mkdir(exist_ok=True)
        (folder / name).write_bytes(content)


@pytest.mark.slow
@pytest.mark.parametrize("name", ["crowd", "objects"])
@pytest.mark.parametrize(
    "file", sorted(FIXTURES.glob("*/released.json")), ids=lambda file: file.parent.name
)
def test_a_released_model_gives_its_recorded_points(file, name, tmp_path, request):
    record = json.loads(file.read_text())[name]
    restore(record["blobs"], tmp_path)
    photo = demo.PHOTO if name == "objects" else request.getfixturevalue("shared") / CROWD_PHOTO
    image, points = read_image(photo).crop(record["window"]), np.array(record["points"])
    exact, rounded = (
        dotcount.load(tmp_path, device="cpu", precision=precision).count(image, record["boxes"])
        for precision in ("fp32", "auto")
    )
    assert exact.count == true_positives(exact.points, points, 0.05) == len(points)
    # Each processor rounds int8 in its own way.
    assert true_positives(rounded.points, points, 4) >= 0.9 * max(rounded.count, len(points))
