from math import exp, log

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

from dotcount.models.caapn.config import CaapnLoss
from dotcount.nets.build import new_network
from dotcount.training.caapn import count_loss
from dotcount.training.caapn.anchors import learn_anchors
from dotcount.training.caapn.locating_loss import focal_losses, locating_loss
from dotcount.training.caapn.rearrangement import assign
from dotcount.training.caapn.task import CaapnTask
from dotcount.training.point_maps import density_map, point_map
from dotcount.training.presets import load_preset, with_settings
from dotcount.training.sources import Sources
from helpers import TINY


def test_the_point_map_counts_heads_by_cell_and_blurring_keeps_their_number():
    heads = np.array([[1, 1], [15.9, 2], [16, 20]])
    assert point_map(heads, rows=2, columns=3, side=16).tolist() == [[2, 0, 0], [0, 1, 0]]
    blurred = density_map(heads, rows=2, columns=3, side=16, sigma=8)
    assert blurred.sum() == pytest.approx(3)
    assert blurred.max() < 2


def test_the_cascade_forgives_a_head_in_the_next_cell():
    """On the left a head is misplaced within its 2x2 region; on the right one is missed."""
    predicted = torch.tensor([[[1.0, 0, 0, 0], [0, 0, 0, 0]]])
    true = torch.tensor([[[0.0, 1, 1, 0], [0, 0, 0, 0]]])
    left, right = 1 / (1 + exp(1)), exp(1) / (1 + exp(1))
    expected = 2 / 8 * (2 * left + 1 * right) + 4 / 8 * (0 + 1)
    assert count_loss.cascade_loss(predicted, true, levels=2).item() == pytest.approx(expected)


def test_the_rounding_term_pulls_towards_the_nearest_whole_number():
    predicted = torch.tensor([0.25, 1.75], requires_grad=True)
    loss = count_loss.rounding_loss(predicted)
    loss.backward()
    assert (loss.item(), predicted.grad.tolist()) == (0.25, [0.5, -0.5])


def test_the_poisson_term():
    loss = count_loss.poisson_loss(torch.tensor([[0.5, 1.0]]), torch.tensor([[0.0, 2.0]]))
    assert loss.item() == pytest.approx(0.5 + 2 * log(2) - 1, abs=1e-5)


def test_each_crop_has_its_own_weight_in_the_poisson_term():
    predicted = torch.tensor([1.0, 10.0]).view(2, 1, 1, 1).expand(2, 3, 2, 1)
    loss = count_loss.poisson_loss(predicted, torch.zeros(2, 3, 2, 1), torch.tensor([4.0, 0.5]))
    assert loss.item() == pytest.approx((4 + 5) / 2)


def test_a_sparse_crop_weighs_more_and_its_weight_is_not_trained():
    counts = torch.tensor([0.0, 0.25, 1.12], requires_grad=True).view(3, 1, 1).expand(3, 2, 2)
    weights = count_loss.crop_weights(counts, 0.5, 0.04)
    assert weights.tolist() == pytest.approx([(0.29 / 0.04) ** 0.5, 1, 0.5])
    assert not weights.requires_grad
    assert count_loss.crop_weights(counts, 0, 0.04).tolist() == [1, 1, 1]


def test_the_parts_of_a_cell_go_row_by_row_and_blurring_keeps_their_number():
    heads = np.array([[9.0, 1], [17, 15]])
    sharp = count_loss.part_map(heads, rows=1, columns=2, detail=2, sigma=0)
    assert sharp.tolist() == [[[0, 1, 0, 0], [0, 0, 1, 0]]]
    assert count_loss.part_map(heads, 1, 2, detail=4, sigma=3).sum() == pytest.approx(2)


def test_the_focal_loss():
    positive, negative = focal_losses(torch.tensor(log(4)), alpha=0.25, gamma=2)  # A score of 0.8
    assert positive.item() == pytest.approx(0.25 * 0.2**2 * -log(0.8))
    assert negative.item() == pytest.approx(0.75 * 0.8**2 * -log(0.2))


@pytest.mark.parametrize(
    ("settings", "pixels"), [({}, 5 + 50), ({"rearrangement": False}, 5), ({"proxy_reach": 49}, 5)]
)
def test_a_sure_but_distant_proposal_is_pulled_in_and_stays_a_negative(settings, pixels):
    logits, points = torch.tensor([0.0, log(4)]), torch.tensor([[3.0, 4], [30, 40]])
    loss = locating_loss(logits, points, np.zeros((1, 2)), CaapnLoss(distance=1, **settings))
    assert loss.distance.item() == pytest.approx(pixels / 16)
    assert loss.classification.item() == pytest.approx(0.25 * 0.25 * log(2) + 0.75 * 0.64 * log(5))
    assert loss.agreement == 0


@pytest.mark.parametrize(("cost", "pixels"), [("focal", 16), ("score", 0)])
def test_the_focal_cost_prefers_a_sure_proposal_more_than_p2pnets_does(cost, pixels):
    """Scores of 0.5 and 0.99 differ by 0.49, their focal costs by 3.3, their distances by 1."""
    logits, points = torch.tensor([0.0, log(99)]), torch.tensor([[0.0, 0], [16, 0]])
    config = CaapnLoss(match_cost=cost, rearrangement=False)
    assert locating_loss(logits, points, np.zeros((1, 2)), config).distance.item() == pixels / 16


@given(st.integers(0, 12), st.integers(1, 20), st.integers(0, 1000))
def test_procedure_1_leaves_no_selected_proposal_without_a_target(targets, proposals, seed):
    rng = np.random.default_rng(seed)
    scores = rng.random(proposals)
    pairs = assign(scores, -scores, 5 * rng.random((targets, proposals)))
    matched, selected = set(pairs.matched), set(np.argsort(-scores)[: min(targets, proposals)])
    assert len(matched) == len(set(pairs.matched_targets)) == min(targets, proposals)
    assert set(pairs.proxies) == selected - matched
    neglected = {
        t for p, t in zip(pairs.matched, pairs.matched_targets, strict=True) if p not in selected
    }
    assert sorted(pairs.proxy_targets) == sorted(neglected)
    if matched:
        assert pairs.agreement == pytest.approx(len(matched & selected) / len(matched | selected))


def test_anchors_settle_where_heads_sit_within_their_cells():
    places = np.array([(2, 3), (13, 2), (3, 12), (12, 14)])
    points = np.concatenate([places + 16 * cell for cell in range(20)])
    np.testing.assert_allclose(learn_anchors(points, [1, 4]), [places.mean(axis=0), *places])


def test_only_backgrounds_pay_the_background_loss(tmp_path):
    Image.new("RGB", (400, 400), "green").save(tmp_path / "lawn.png")
    settings = TINY["crowd"] | {"loss.background": 8, "data.background_share": 1}
    config = with_settings(load_preset("crowd"), settings)
    sources = Sources({}, backgrounds=[tmp_path / "lawn.png"])
    task = CaapnTask(new_network(config).eval(), config, sources, seed=0)
    batch = task.batch(0)
    assert batch.backgrounds == list(range(config.schedule.batch_size))

    terms = task.losses(batch).terms
    # Where nobody is, the Poisson deviance is the predicted count.
    false = terms["poisson"] / config.loss.poisson + terms["classification"]
    assert terms["background"].item() == pytest.approx(8 * false.item(), rel=1e-3)
    assert task.losses(batch._replace(backgrounds=[])).terms["background"] == 0


@pytest.mark.parametrize("size", [(1, 1), (40, 700), (400, 400)])
def test_a_background_fills_its_crop_as_a_crowd_does(tmp_path, size):
    Image.new("RGB", size, "blue").save(tmp_path / "sky.png")
    plain = {"data.background_share": 1, "data.colour_jitter": 0, "data.grey_share": 0}
    config = with_settings(load_preset("crowd"), TINY["crowd"] | plain | {"data.crop": 256})
    sources = Sources({}, backgrounds=[tmp_path / "sky.png"])
    task = CaapnTask(new_network(config), config, sources, seed=0)
    for index in range(3):
        assert (task.batch(index).pixels.numpy() == (0, 0, 255)).all()
