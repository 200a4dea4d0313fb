"""The verifier and the found examples of a few-shot model, apart from any training."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import ImageDraw

from dotcount import Counter, UsageError
from dotcount.core.geometry import boxes_around, even_ranks, weighted_ranks
from dotcount.models.sqlnet.config import SqlnetCounting
from dotcount.models.sqlnet.descriptors import TONES, describe_boxes
from dotcount.models.sqlnet.lineup import NEIGHBOURS, PEERS, Lineup
from dotcount.models.sqlnet.sampling import cells_at, colour_map, mean_at
from dotcount.models.sqlnet.scales import choose_scale
from dotcount.training.fine_tuning import fine_tuning_config
from dotcount.training.presets import load_preset, with_settings
from helpers.engines import SpotEngine, spots

POINTS = np.array([(x, y) for x in range(40, 400, 60) for y in range(40, 220, 60)])
BOXES = boxes_around(POINTS, np.full(2, 36))


def verifying():
    return with_settings(load_preset("objects"), {"counting.verify": True})


class DoubtingTheRight(SpotEngine):
    def run(self, graph, **inputs):
        if graph != "verifier":
            return super().run(graph, **inputs)
        self.lineup = Lineup(**inputs)
        return {"logits": np.where(self.lineup.places[:, 0] > 200, -20.0, 20.0)}


def counter(config):
    return Counter(config, DoubtingTheRight(config))


def test_a_high_sensitivity_brings_back_what_the_verifier_rejects():
    scene = counter(verifying()).encode(spots(POINTS, (420, 240), 12))
    assert scene.count(BOXES[:1]).count == len(POINTS) / 2
    assert scene.count(BOXES[:1], sensitivity=0.8).count == len(POINTS)


def test_the_verifier_is_not_asked_where_the_head_is_sure_of_nothing():
    class Unsure(DoubtingTheRight):
        def run(self, graph, **inputs):
            maps = super().run(graph, **inputs)
            return maps | {"logits": maps["logits"].clip(max=-2)} if graph == "head" else maps

    scene = Counter(config := verifying(), Unsure(config)).encode(spots(POINTS, (420, 240), 12))
    assert scene.count(BOXES[:1]).count == 0
    assert scene.count(BOXES[:1], sensitivity=0.9).count == len(POINTS)


def test_a_fine_tuned_model_neither_asks_the_verifier_nor_needs_its_graph():
    config = fine_tuning_config(verifying())
    assert counter(config).count(spots(POINTS, (420, 240), 12), BOXES[:1]).count == len(POINTS)
    assert (config.graphs, verifying().graphs[2:]) == (("encoder", "head"), ("verifier",))


def test_a_network_without_a_verifier_cannot_be_told_to_verify():
    with pytest.raises(UsageError, match="verifier_width"):
        with_settings(verifying(), {"network.verifier_width": 0})


def test_a_lineup_is_in_the_networks_pixels_and_says_how_much_of_a_box_shows():
    engine = DoubtingTheRight(config := verifying())
    image = spots([(200, 200), (600, 18)], (840, 480), 16)
    Counter(config, engine).count(image, [[164, 164, 236, 236]])
    places = sorted(engine.lineup.places.tolist())
    np.testing.assert_allclose(places, [[100, 100, 36, 36, 1], [300, 9, 36, 36, 0.75]], atol=0.01)
    assert (engine.lineup.sizes.tolist(), engine.lineup.signs.tolist()) == ([[36, 36]], [1])


def test_a_lineup_has_the_surest_candidates_and_some_examples_of_each_sign(monkeypatch):
    monkeypatch.setattr("dotcount.models.sqlnet.query._MOST_VERIFIED", 5)
    monkeypatch.setattr("dotcount.models.sqlnet.query._MOST_OF_A_SIGN", 3)
    engine = DoubtingTheRight(config := verifying())
    result = Counter(config, engine).count(
        spots(POINTS, (420, 240), 12), BOXES[:8], not_boxes=BOXES[-2:]
    )
    assert engine.lineup.signs.tolist() == [1, 1, 1, -1, -1]
    assert len(engine.lineup.places) == 5
    assert result.count >= len(POINTS) - 2 - 5


@pytest.mark.parametrize(
    ("side", "scale"), [(4, 4), (13, 2), (18, 2**0.5), (25, 1), (36, 1), (72, 0.5)]
)
def test_large_examples_are_reduced_to_one_size_and_small_ones_enlarged_to_a_lesser(side, scale):
    counting = load_preset("objects").counting
    assert choose_scale(np.array([[0, 0, side, side]]), (500, 500), counting) == scale


@given(st.integers(0, 1000), st.integers(1, 80))
def test_peers_and_neighbours_do_not_depend_on_the_candidates_order(seed, number):
    rng = np.random.default_rng(seed)
    places, scores = rng.uniform(1, 99, (number, 5)), rng.uniform(0.02, 1, (number, 2))
    order, examples = rng.permutation(number), [np.ones(1)] * 3
    one = Lineup.of(examples, places, places, scores)
    other = Lineup.of(examples, places, places[order], scores[order])
    np.testing.assert_array_equal(order[other.peers], one.peers)
    np.testing.assert_array_equal(order[other.neighbours], one.neighbours[order])
    assert len({*one.peers}) == min(number, PEERS)
    others = (one.neighbours != np.arange(number)[:, None]).sum(axis=1)
    assert {*others} == {min(number - 1, NEIGHBOURS)}


@given(st.integers(0, 1000))
def test_the_sparse_mean_is_the_mean_of_the_cells_also_past_the_edge(seed):
    rng = np.random.default_rng(seed)
    cells, places = rng.normal(size=(5, 7, 3)), rng.uniform(-1, 1, (9, 2))
    boxes = boxes_around(rng.uniform(-2, 9, (4, 2)), rng.uniform(0.1, 6, (4, 2)))
    expected = cells_at(cells, boxes, places).mean(axis=1)
    np.testing.assert_allclose(mean_at(cells, boxes, places), expected, atol=1e-5)


def test_the_colour_of_a_thin_mark_shows_more_in_the_darkest_tone_than_in_the_mean():
    image = spots([(30, 30), (90, 30)], (120, 60), 20)
    for x, ink in (30, "darkred"), (90, "black"):
        ImageDraw.Draw(image).rectangle((x - 2, 10, x + 1, 49), ink)
    boxes = boxes_around(np.array([(30, 30), (90, 30)]), np.full(2, 40))
    described = describe_boxes(boxes, [(60, np.ones((1, 2, 1)))], colour_map(np.asarray(image)))
    red, black = described[:, -3 * TONES :].reshape(2, TONES, 3)
    _, body, ring, darkest, lightest, _ = np.linalg.norm(red - black, axis=1)
    assert darkest > 4 * body > 0
    assert ring == lightest == 0


def test_the_setting_of_version_1s_colour_rule_is_dropped_and_other_strangers_refused():
    stored = {"tile_cells": 48, "found_examples": 4}
    old = SqlnetCounting.model_validate(stored | {"kind_channels": 384})
    assert old == SqlnetCounting(**stored)
    with pytest.raises(ValueError, match="found_objects"):
        SqlnetCounting.model_validate(stored | {"found_objects": 4})


class Listening(SpotEngine):
    def run(self, graph, **inputs):
        if graph == "head":
            self.shown = [*getattr(self, "shown", []), len(inputs["signs"])]
        return super().run(graph, **inputs)


@pytest.mark.parametrize(
    ("objects", "boxes", "shown"), [(18, 1, [1, 9]), (3, 1, [1, 3]), (1, 1, [1]), (18, 2, [2])]
)
def test_a_lone_box_is_joined_by_other_objects_that_it_found(objects, boxes, shown):
    config = load_preset("objects")
    engine = Listening(config)
    result = Counter(config, engine).count(spots(POINTS[:objects], (420, 240), 12), BOXES[:boxes])
    assert (result.count, engine.shown) == (objects, shown)


def test_doubtful_finds_are_seldom_taken_for_examples():
    class DoubtingTheLowest(SpotEngine):
        def run(self, graph, **inputs):
            if graph != "head":
                return super().run(graph, **inputs)
            maps, self.sizes = super().run(graph, **inputs), inputs["sizes"]
            is_lowest = np.arange(len(maps["logits"]))[:, None, None] > 9
            logits = np.where(is_lowest, maps["logits"].clip(max=-0.7), maps["logits"])
            extents = np.where(is_lowest[..., None], 20, maps["extents"])
            return maps | {"logits": logits, "extents": extents}

    engine = DoubtingTheLowest(config := load_preset("objects"))
    Counter(config, engine).count(spots(POINTS, (420, 240), 12), BOXES[:1])
    assert engine.sizes[:, 0].tolist() == [36] * 9  # By rank alone, three would be 20.


@given(st.lists(st.floats(0.09, 1), max_size=40), st.integers(0, 12))
def test_weighted_ranks_are_distinct_and_miss_nothing_that_outweighs_a_part(weights, most):
    weights = np.array(weights)
    ranks = weighted_ranks(weights, most).tolist()
    assert ranks == sorted({*ranks} & {*range(len(weights))})
    assert len(ranks) <= most
    heavy = np.flatnonzero(weights * min(most, len(weights)) > 1.001 * weights.sum())
    assert {*heavy} <= {*ranks}
    evenly = weighted_ranks(np.ones(len(weights)), most)
    np.testing.assert_array_equal(evenly, even_ranks(len(weights), most))
