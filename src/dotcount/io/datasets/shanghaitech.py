"""ShanghaiTech, Part A or B: a MATLAB file of head positions for each photo."""

import io
from pathlib import Path

from scipy.io import loadmat

from dotcount.core.annotations import Annotations, Dataset, Sample
from dotcount.core.errors import DotcountError
from dotcount.core.files import read_bytes
from dotcount.io.folders import list_images

EXPECTED = "one part of ShanghaiTech, such as part_A (train_data/images, test_data/images)"
RADIUS = 8.0
_LABEL = "person"
_TEST_PHOTO_IN_PART_A_TRAINING = "IMG_121"  # The same photo as the test split's IMG_98.


def recognises(path: Path) -> bool:
    """Whether `path` is one part of the set."""
    return bool(_split_folders(path))


def read(path: Path) -> Dataset:
    """Read the splits that are present."""
    name = path.resolve().name
    splits = {}
    for split, folder in _split_folders(path).items():
        images = list_images(folder / "images")
        if split == "train" and name.lower().startswith("part_a"):
            images = [image for image in images if image.stem != _TEST_PHOTO_IN_PART_A_TRAINING]
        labels = next(folder.glob("ground[-_]truth"), folder / "ground-truth")
        splits[split] = [
            Sample(image, _read_heads(labels / f"GT_{image.stem}.mat"), (_LABEL,))
            for image in images
        ]
    return Dataset(name, splits, RADIUS)


def _split_folders(path: Path) -> dict[str, Path]:
    folders = {split: path / f"{split}_data" for split in ("train", "test")}
    return {split: folder for split, folder in folders.items() if (folder / "images").is_dir()}


def _read_heads(path: Path) -> Annotations:
    content = io.BytesIO(read_bytes(path))
    try:
        return Annotations.from_points(
            loadmat(content)["image_info"][0, 0]["location"][0, 0], _LABEL
        )
    except Exception as error:  # SciPy has no one error for a damaged file.
        raise DotcountError(
            f"{path}: holds no image_info.location; restore ShanghaiTech's own label file"
        ) from error
