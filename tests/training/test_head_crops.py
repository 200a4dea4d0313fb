"""Crops for heads of any size and cameras of any quality."""

import numpy as np
import pytest
import torch

from dotcount.core.datasets import Sample
from dotcount.core.geometry import boxes_around, sides
from dotcount.core.objects import Objects
from dotcount.models.caapn.config import CaapnLoss
from dotcount.training.augment import degrade
from dotcount.training.caapn.count_loss import part_map
from dotcount.training.caapn.crops import CropSampler
from dotcount.training.caapn.locating_loss import head_slack, locating_loss
from dotcount.training.presets import load_preset, with_settings
from dotcount.training.sources import Sources
from helpers.engines import spots

HEADS = np.array([(200.0, 300), (500, 500), (900, 700)])


def crops(folder, settings, count=12):
    spots(HEADS, (1100, 1000), 30).save(path := folder / "three.bmp")
    heads = Objects.from_boxes(boxes_around(HEADS, np.full(2, 60)), "person")
    plain = {"data.colour_jitter": 0, "data.focus_share": 1}
    config = with_settings(load_preset("crowd"), plain | settings)
    sources = Sources({"near": [Sample(path, heads, ("person",))]})
    sampler = CropSampler(config, sources, np.random.default_rng(0))
    return [sampler.draw() for _ in range(count)]


@pytest.mark.parametrize(("mosaic_share", "most"), [(0, 80), (1, 40)])
def test_heads_are_scaled_into_the_range_and_keep_their_dots(tmp_path, mosaic_share, most):
    found = crops(tmp_path, {"data.head_sides": [16, 80], "data.mosaic_share": mosaic_share})
    drawn = np.concatenate([sides(crop.heads.boxes) for crop in found])
    assert 16 <= drawn.min() < 22 < 0.8 * most < drawn.max() <= most
    for image, heads, _ in found:
        assert len(heads) >= (4 if mosaic_share else 1)
        assert min(image.getpixel(tuple(point))[0] for point in heads.points.astype(int)) > 200
        assert not (np.asarray(image) == (124, 116, 104)).all(axis=2).any()


def test_a_poor_camera_changes_the_pixels_and_moves_no_head(tmp_path):
    (plain,), (spoiled,) = (crops(tmp_path, {"data.camera_share": s}, 1) for s in (0, 1))
    assert plain.image.tobytes() != spoiled.image.tobytes()
    assert plain.heads.points.tolist() == spoiled.heads.points.tolist()
    for seed in range(20):
        grey = np.asarray(degrade(spots([(40, 24)], (64, 64), 8), np.random.default_rng(seed)))
        rows, columns = np.nonzero(grey.mean(axis=2) > grey.mean(axis=2).max() / 2)
        assert (columns.mean(), rows.mean()) == pytest.approx((39.5, 23.5), abs=1)


def test_a_large_head_may_be_marked_farther_off():
    boxes = np.array([[0, 0, 8, 8], [0, 0, 62, 62], [np.nan] * 4])
    heads = Objects.of(np.zeros((3, 2)), boxes)
    assert head_slack(heads, 20).tolist() == [1, 3, 1]
    assert head_slack(heads, None).tolist() == [1, 1, 1]
    arguments = torch.zeros(1), torch.tensor([[12.0, 0]]), np.zeros((1, 2)), CaapnLoss()
    assert locating_loss(*arguments, np.array([3.0])).distance.item() == 4 / 16
    parts = part_map(np.array([[10.0, 10], [58, 10]]), 2, 5, detail=4, sigma=np.array([1.0, 4]))
    assert [parts[:, :2].sum(), parts[:, 2:].sum()] == pytest.approx([1, 1])
    assert parts[:, :2].max() > 3 * parts[:, 2:].max()
