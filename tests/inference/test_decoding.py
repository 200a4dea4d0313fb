import numpy as np
import pytest
from scipy.special import logit

from dotcount.inference.crowd import select_heads
from dotcount.inference.merging import Detections, merge
from dotcount.training.presets import load_preset, with_settings


@pytest.mark.parametrize(
    ("selection", "scores"), [("paper", [0.9, 0.5]), ("global", [0.9, 0.6, 0.5])]
)
def test_crowd_selection(selection, scores):
    """Cells of 0.4, 0.4 and 2.1 heads round to 2 one by one, and to 3 together."""
    config = with_settings(load_preset("crowd"), {"counting.selection": selection})
    chances = np.full((1, 3, 13), 0.99)  # On the levels that are not chosen.
    chances[0, :2, 0] = 0.6, 0.3
    chances[0, 2, 1:5] = 0.2, 0.9, 0.5, 0.1
    maps = {
        "counts": np.array([[0.4, 0.4, 2.1]]),
        "logits": logit(chances),
        "offsets": np.ones((1, 3, 13, 2)),
    }
    points, selected = select_heads(maps, config)
    assert selected.tolist() == pytest.approx(scores)
    assert points[0].tolist() == [33, 1]


def test_merging_adds_up_a_split_score_and_keeps_thin_neighbours_apart():
    points = np.array([[10.0, 50], [10, 58], [18, 50]])
    merged = merge(Detections(points, np.tile([8.0, 80], (3, 1)), np.array([0.3, 0.1, 0.2])), 0.3)
    np.testing.assert_allclose(merged.points, [[10, 52], [18, 50]])
    np.testing.assert_allclose(merged.scores, [0.4, 0.2])
