"""Points come back in the original picture's pixels, whatever resizing and tiling happened."""

import numpy as np
import pytest

from dotcount import Counter
from dotcount.core.geometry import boxes_around
from dotcount.models.caapn.config import CaapnConfig
from dotcount.training.presets import load_preset, with_settings
from helpers.engines import SpotEngine, spots

SIZE = (1013, 677)
POINTS = np.array([(x + y // 20, y) for x in range(40, 960, 97) for y in range(40, 650, 83)])


def counter(preset, **settings):
    settings = {f"counting.{name}": value for name, value in settings.items()}
    config = with_settings(load_preset(preset), settings)
    engine = SpotEngine(config)
    return Counter(config, engine), engine


def assert_found(result, tolerance):
    assert (result.count, result.width, result.height) == (len(POINTS), *SIZE)
    distances = np.linalg.norm(result.points[:, None] - POINTS, axis=2)
    assert distances.min(axis=0).max() < tolerance


@pytest.mark.parametrize("tile_cells", [20, 500])
@pytest.mark.parametrize("scale", [None, 0.43, 1.7])
def test_crowd(scale, tile_cells):
    crowd, _ = counter("crowd", tile_cells=tile_cells, margin_cells=2)
    assert_found(crowd.count(spots(POINTS, SIZE, 7), scale=scale), tolerance=1)


class ShortSighted(SpotEngine):
    """Unsure of every spot in a picture that is over 600 pixels wide."""

    def run(self, graph, **inputs):
        maps = super().run(graph, **inputs)
        if inputs["pixels"].shape[1] > 600:
            maps["logits"] = np.minimum(maps["logits"], -1)
        return maps


@pytest.mark.parametrize("sensitivity", [0.5, 0.9])
def test_a_doubtful_crowd_is_reduced_unless_a_scale_is_given(sensitivity):
    config = with_settings(load_preset("crowd"), {"counting.support": 0})  # Equal scales tie.
    scene = Counter(config, ShortSighted(config)).encode(spots(POINTS, SIZE, 7))
    result = scene.count(sensitivity=sensitivity)
    assert_found(result, tolerance=1)
    assert scene.count(scale=1).scores.max() < config.counting.sure_score < result.scores.min()


class Dazzled(SpotEngine):
    """Sees nothing in a picture that is over 600 pixels wide."""

    def run(self, graph, pixels):
        return super().run(graph, pixels=pixels * (pixels.shape[1] <= 600))


def test_a_picture_in_which_no_head_is_seen_is_reduced():
    config = load_preset("crowd")
    scene = Counter(config, Dazzled(config)).encode(spots(POINTS, SIZE, 7))
    assert (scene.count(scale=1).count, scene.count().count) == (0, len(POINTS))


def test_a_released_models_presence_score_is_dropped_so_doubtful_heads_count():
    stored = load_preset("crowd").model_dump()
    stored["counting"] |= {"support": 0, "presence_score": 0.45}
    config = CaapnConfig.model_validate(stored)
    result = Counter(config, ShortSighted(config)).count(spots(POINTS, SIZE, 7), scale=1)
    assert result.count > 0
    assert result.scores.max() < 0.45


def test_a_sure_crowd_is_looked_at_once():
    crowd, engine = counter("crowd")
    crowd.count(spots(POINTS, SIZE, 7))
    assert engine.encodings == 1


def test_crowd_reduced_to_a_longest_side():
    crowd, _ = counter("crowd", longest_side=500)
    assert_found(crowd.count(spots(POINTS, SIZE, 7)), tolerance=1)


@pytest.mark.parametrize("settings", [{}, {"tile_cells": 20}, {"height": 384}])
@pytest.mark.parametrize("side", [20, 40, 90])
def test_few_shot_points_and_boxes(side, settings):
    objects, _ = counter("objects", **settings)
    result = objects.count(
        spots(POINTS, SIZE, 7), boxes_around(POINTS[43:44], np.full((1, 2), side))
    )
    assert_found(result, tolerance=1)
    inner = result[(result.points > 50).all(axis=1) & (result.points < 600).all(axis=1)]
    np.testing.assert_allclose(inner.boxes, boxes_around(inner.points, np.full(2, side)), atol=0.01)


def test_a_scene_is_encoded_once_for_boxes_of_a_like_size():
    objects, engine = counter("objects", tile_cells=48)
    scene = objects.encode(spots(POINTS[:3], (300, 300), 7))
    scene.count([(20, 20, 62, 62)])
    scene.count([(20, 20, 62, 62), (100, 100, 143, 142)])
    assert engine.encodings == 1
    scene.count([(20, 20, 40, 40)])
    assert engine.encodings == 2


def test_an_object_that_two_labels_find_is_counted_once():
    objects, _ = counter("objects")
    result = objects.count(spots(POINTS, SIZE, 7), {"a": [(0, 0, 40, 40)], "b": [(9, 9, 49, 49)]})
    assert result.counts == {"a": len(POINTS), "b": 0}


def test_a_scene_too_large_to_keep_still_keeps_what_fits(monkeypatch):
    monkeypatch.setattr("dotcount.models.sqlnet.encoding.CACHED_CELLS", 24 * 14 * 13)
    objects, engine = counter("objects", tile_cells=14, margin_cells=2)
    scene = objects.encode(spots(POINTS, SIZE, 7))
    scene.count([(20, 20, 56, 56)])
    tiles, engine.encodings = engine.encodings, 0
    scene.count([(20, 20, 56, 56)])
    assert engine.encodings == tiles - 24 > 0


def test_a_crowd_scene_is_encoded_once_for_any_sensitivity():
    config = load_preset("crowd")
    engine = SpotEngine(config)
    scene = Counter(config, engine).encode(spots([(40, 40), (90, 40)], (200, 100), 4))
    assert [scene.count(sensitivity=s).count for s in (0.5, 0.01)] == [2, 1]
    assert engine.encodings == 1
