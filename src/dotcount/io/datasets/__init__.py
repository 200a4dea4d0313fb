"""Labelled sets, recognised from their folders. Each layout has one module."""

from pathlib import Path

from dotcount.core.annotations import Dataset
from dotcount.core.errors import DotcountError
from dotcount.io.datasets import carpk, coco, fsc147, jhu_crowd, nwpu_crowd, shanghaitech, ucf_qnrf

_LAYOUTS = (shanghaitech, ucf_qnrf, jhu_crowd, nwpu_crowd, carpk, fsc147, coco)


def read_dataset(path: Path) -> Dataset:
    """Read the set at `path`, whichever layout it has."""
    if not path.exists():
        raise DotcountError(f"{path}: no such folder; check the path")
    for layout in _LAYOUTS:
        if layout.recognises(path):
            dataset: Dataset = layout.read(path)
            _check_pictures(dataset, path)
            return dataset
    expected = "; or ".join(layout.EXPECTED for layout in _LAYOUTS)
    raise DotcountError(f"{path}: not a labelled set that dotcount knows; expected {expected}")


def _check_pictures(dataset: Dataset, path: Path) -> None:
    images = [sample.image for samples in dataset.splits.values() for sample in samples]
    if not images:
        raise DotcountError(f"{path}: lists no pictures; add some, or check the path")
    if missing := [image for image in images if not image.is_file()]:
        raise DotcountError(
            f"{missing[0]}: labelled but not there ({len(missing)} of {len(images)} pictures "
            "are missing); restore the pictures or remove their labels"
        )
